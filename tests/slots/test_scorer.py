"""The slot figures of `evaluate`, against seqeval's."""

import random

import pytest
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

from meant.analysis.evaluation import summarise
from meant.core.dataset import Example, Span
from meant.core.prediction import Prediction, Ranked, Slot

NAMES = ("city", "day", "time")


def tagged(dice, length):
    """Random spans over words of one letter, and their tags."""
    spans, tags = [], []
    while len(tags) < length:
        size, name = min(dice.randint(1, 2), length - len(tags)), dice.choice((None, *NAMES))
        if name:
            spans.append((2 * len(tags), 2 * (len(tags) + size) - 1, name))
        tags += [f"B-{name}", *[f"I-{name}"] * (size - 1)] if name else ["O"] * size
    return spans, tags


@pytest.mark.parametrize("seed", range(3))
def test_slot_figures_agree_with_seqeval(seed):
    dice = random.Random(seed)
    pairs, expected, answered = [], [], []
    for _ in range(200):
        length = dice.randint(1, 7)
        text, (gold, gold_tags) = " ".join("w" * length), tagged(dice, length)
        spans, tags = (gold, gold_tags) if dice.random() < 0.4 else tagged(dice, length)
        slots = [Slot(name, start, end, text[start:end], text[start:end], 1.0) for start, end, name in spans]
        example = Example(text, "go", tuple(Span(*span) for span in gold))
        pairs.append((example, Prediction(text, "go", 1.0, [Ranked("go", 1.0)], slots)))
        expected.append(gold_tags)
        answered.append(tags)

    ours = summarise(pairs, with_slots=True).slots
    theirs = classification_report(expected, answered, output_dict=True, mode="strict", scheme=IOB2)
    for name, figures in (("micro avg", ours), *((name, ours.per_slot[name]) for name in NAMES)):
        wanted = [theirs[name][figure] for figure in ("precision", "recall", "f1-score")]
        assert [figures.precision, figures.recall, figures.f1] == pytest.approx(wanted)
    right = sum(one == other for one, other in zip(expected, answered, strict=True))
    assert ours.sentence_accuracy == right / len(pairs)
