import pytest
import torch

import meant
from benchmarks.simulation import SETTINGS, best_rule, judge_stops, train_on_stories
from meant.core.errors import UsageError
from meant.fitting.validation.trial import all_rows
from meant.neural.jumper.network import TorchNetwork
from meant.neural.jumper.objective import JumperObjective, Lesson
from meant.neural.jumper.settings import JumperSettings

SMALL = {"widths": 2, "filters": 32, "learning_rate": 0.01, "epochs": 20}


def test_value_iteration_gives_the_known_rules():
    assert best_rule(0.98) == (2, pytest.approx(0.8104, abs=1e-4))
    assert best_rule(0.95) == (1, pytest.approx(0.7143, abs=1e-4))


def test_reinforce_alone_finds_the_best_step_for_the_risk_that_the_text_ends(monkeypatch):
    monkeypatch.setattr("benchmarks.simulation.FILLER", ["the"])  # so few texts would be learned by heart
    monkeypatch.setattr("benchmarks.simulation.CUE_CHANCE", 1)  # the same choice, in texts half as long
    monkeypatch.setattr("meant.neural.jumper.fit.hold_out", all_rows)  # so no patience is added
    settings = SETTINGS | {"batch_size": 50, "epochs": 10, "entropy": 0.05}
    figures = judge_stops(train_on_stories(1500, 0.96, seed=0, settings=settings), 0.96, 300)
    assert figures["best_lead"] == 2
    assert figures["best_step"] > 0.75  # any other lead gives under 0.2, and any fixed step under 0.65
    assert figures["accuracy"] > figures["rule_accuracy"] - 0.025


def test_the_default_training_path_finds_the_best_step_and_measures_itself():
    """Nothing is patched: warm start, held-out rows, patience, and a second training on all rows."""
    sizes = {"widths": 1, "filters": 16, "learning_rate": 0.01, "epochs": 12}
    model = train_on_stories(300, 0.75, seed=0, settings=sizes)
    figures = judge_stops(model, 0.75, 300)
    assert figures["best_lead"] == 1
    assert figures["best_step"] > 0.65
    assert figures["accuracy"] > figures["rule_accuracy"] - 0.06
    assert 30 <= model.summary.estimate.rows <= 75
    assert model.summary.estimate.accuracy == pytest.approx(figures["accuracy"], abs=0.2)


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
