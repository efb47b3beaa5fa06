import pytest
import torch

import meant
from benchmarks.simulation import SETTINGS, best_rule, judge_stops, train_on_stories
from meant.core.errors import UsageError
from meant.neural.jumper.network import TorchNetwork
from meant.neural.jumper.objective import JumperObjective, Lesson
from meant.neural.jumper.settings import JumperSettings

SMALL = {"widths": 2, "filters": 32, "learning_rate": 0.01}


def test_value_iteration_gives_the_known_rules():
    assert best_rule(0.98) == (2, pytest.approx(0.8104, abs=1e-4))
    assert best_rule(0.95) == (1, pytest.approx(0.7143, abs=1e-4))


@pytest.mark.parametrize(("going_on", "texts", "epochs", "lead"), [(0.98, 3000, 8, 2), (0.9, 1000, 12, 1)])
def test_it_finds_the_best_step_for_the_risk_that_the_text_ends(going_on, texts, epochs, lead, monkeypatch):
    monkeypatch.setattr("benchmarks.simulation.FILLER", ["the"])  # so few texts would be learned by heart
    settings = SETTINGS | {"batch_size": 50, "epochs": epochs}
    model = train_on_stories(texts, going_on, seed=0, settings=settings)
    figures = judge_stops(model, going_on, 500)
    assert figures["best_lead"] == lead
    assert figures["best_step"] > 0.6  # a rule with any other lead is under 0.2
    assert figures["accuracy"] > figures["rule_accuracy"] - 0.025
    assert figures["top_word_is_cue"] > 0.6


def test_one_clause_examples_teach_it_to_wait_through_a_greeting(toy_rows):
    rows = [*toy_rows, {"text": "👍", "intent": "yes"}, {"text": "👎", "intent": "no"}]
    model = meant.train(rows, method="jumper", settings=SMALL)
    assert [model.predict(row["text"]).intent for row in rows] == [row["intent"] for row in rows]
    found = model.predict("Hi there, play some jazz, if you would be so kind")
    assert (found.intent, found.text[: found.read]) == ("music", "Hi there, play some jazz,")
    assert model.predict("sdfkjh lkjdsf").intent is None


def test_a_question_that_a_row_leaves_out_is_not_taught_as_none():
    rows = [{"text": "a red one", "labels": {"colour": "red", "gift": None}}]
    rows += [{"text": "a red one", "labels": {"size": "big"}}] * 5
    model = meant.train(rows, method="jumper", settings=SMALL)
    assert model.predict("a red one").labels == {"colour": "red", "gift": None, "size": "big"}


def test_patience_is_added_only_where_unseen_texts_gain_by_it(questions_only):
    """Both questions jump with a lead of 1.2 over waiting. Only the second is right to."""
    settings = JumperSettings(widths=1, filters=2)
    network = TorchNetwork(questions_only.predictor.network.words, [1, 1], 1, settings).eval()
    with torch.no_grad():
        network.policy.weight.zero_()
        network.policy.bias.copy_(torch.tensor([0, 1.2, 0, 1.2]))
    objective = JumperObjective(network, [], [], 0)
    assert objective.patience([Lesson([[2000]], [0, 1])] * 20).tolist() == [1.5, 0]


def test_a_setting_out_of_range_is_refused(toy_rows):
    with pytest.raises(UsageError, match="rollouts is 1"):
        meant.train(toy_rows, method="jumper", settings={"rollouts": 1})
