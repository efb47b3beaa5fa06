import random

import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from meant.analysis.evaluation import summarise
from meant.core.dataset import Example
from meant.core.prediction import Prediction, Ranked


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
