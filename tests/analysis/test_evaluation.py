import random

import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

import meant
from meant.analysis.evaluation import summarise
from meant.core.dataset import Example, Span
from meant.core.prediction import Prediction, Ranked, Slot


def pair(gold, answer, best=None, confidence=0.9):
    return Example("text", gold), Prediction(
        "text", answer, confidence, [Ranked(best or answer or "a", confidence)], []
    )


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_scikit_learn(seed):
    draw = random.Random(seed)
    gold, found = (draw.choices(["a", "b", "c", None], k=60) for _ in range(2))
    result = summarise([pair(*each) for each in zip(gold, found, strict=True)])
    gold, found = list(map(str, gold)), list(map(str, found))
    assert result.accuracy == pytest.approx(accuracy_score(gold, found))
    assert result.macro_f1 == pytest.approx(f1_score(gold, found, average="macro"))
    for name, tally in (("None", result.out_of_scope), ("b", result.per_intent["b"])):
        expected = [figure[0] for figure in precision_recall_fscore_support(gold, found, labels=[name])]
        assert [tally.precision, tally.recall, tally.f1, tally.support] == pytest.approx(expected)


def test_figures_worked_out_by_hand():
    result = summarise(
        [
            pair("a", "a", confidence=0.95),
            pair("a", "b", confidence=0.95),
            pair("a", "b", confidence=0.95),
            pair("b", None, "b", 0.4),
            pair(None, None),
            pair(None, "a", confidence=0.75),
        ]
    )
    assert (result.in_scope_accuracy, result.closed_set_accuracy, result.rejected) == (0.25, 0.5, 0.25)
    assert result.calibration_error == pytest.approx((3 * (0.95 - 1 / 3) + 0.75) / 4)
    assert [(each.expected, each.predicted, each.count) for each in result.confusions] == [
        ("a", "b", 2),
        ("b", None, 1),
        (None, "a", 1),
    ]


def slot_figures(text, spans, slots):
    found = [
        Slot(name, start, end, text[start:end], "", 1.0, parsed=parsed) for start, end, name, parsed in slots
    ]
    return summarise(
        [(Example(text, "a", spans), Prediction(text, "a", 1, [Ranked("a", 1)], found))], True
    ).slots


def test_slot_mistakes_pair_the_span_expected_with_the_span_found():
    text = "from Rome to Winston-Salem on monday with Ann"
    spans = Span(5, 9, "from"), Span(13, 26, "to"), Span(30, 36, "day")
    mistakes = slot_figures(
        text, spans, [(5, 9, "to", None), (13, 20, "to", None), (42, 45, "to", None)]
    ).mistakes
    assert [(each.kind, str(each.expected), str(each.found)) for each in mistakes] == [
        ("wrong-name", 'from: "Rome"', 'to: "Rome"'),
        ("wrong-span", 'to: "Winston-Salem"', 'to: "Winston"'),
        ("missed", 'day: "monday"', "None"),
        ("extra", "None", 'to: "Ann"'),
    ]


@pytest.mark.parametrize(
    ("expected", "right"),
    [
        ({"kind": "time", "value": "2027-03-01T16:00:00Z"}, True),
        ({"value": "2027-03-01T17:00", "grain": "hour"}, True),
        ({"kind": "time", "value": "2027-03-01T17:00:00Z"}, False),
        ({"kind": "number", "value": 5}, False),
    ],
)
def test_values_are_compared_by_meaning(expected, right):
    parsed = {"kind": "time", "value": "2027-03-01T17:00:00+01:00", "grain": "hour", "others": []}
    figures = slot_figures("at 5", (Span(0, 4, "when", parsed=expected),), [(0, 4, "when", parsed)])
    assert (figures.f1, figures.value_accuracy) == (1, right)
    assert [each.kind for each in figures.mistakes] == ["wrong-value"] * (not right)


def test_each_example_is_predicted_in_its_context(bank):
    row = {"text": "my card is gone, is the new one on its way", "intent": "block_card"}
    contexts = {"intents": ["block_card"], "expected_slots": ["unknown"]}, {"intents": ["card_delivery"]}
    figures = [meant.evaluate(bank, [row | {"context": each}]).closed_set_accuracy for each in contexts]
    assert figures == [1, 0]


def test_a_value_slot_is_scored_only_where_the_data_marks_it(toy_rows):
    model = meant.train(toy_rows, values=["number", "email"], settings={"cascade": False})
    text = "play 3 songs and tell ann@example.com"
    span = {"start": 5, "end": 6, "name": "number", "parsed": {"kind": "number", "value": 3}}
    assert len(model.predict(text).slots) == 2
    figures = meant.evaluate(model, [{"text": text, "intent": "music", "slots": [span]}]).slots
    assert (figures.f1, figures.value_accuracy, figures.mistakes) == (1, 1, [])
