"""Figures from gold and predicted answers."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Label = TypeVar("Label", bound=Hashable)

_BINS = 10


@dataclass(frozen=True)
class Tally:
    precision: float
    recall: float
    f1: float
    support: int
    """How many there are in the gold data."""

    @staticmethod
    def of(right: int, predicted: int, gold: int) -> "Tally":
        return Tally(
            right / max(predicted, 1), right / max(gold, 1), 2 * right / max(predicted + gold, 1), gold
        )


@dataclass(frozen=True)
class Bin:
    confidence: float
    accuracy: float
    count: int


def tally(
    pairs: Iterable[tuple[AbstractSet[tuple[Label, ...]], AbstractSet[tuple[Label, ...]]]],
) -> tuple[Tally, dict[Label, Tally]]:
    """The micro average and each label's figures, from pairs of gold and predicted sets.

    An item starts with its label, and is right only if all of it matches.
    """
    right: Counter[Label] = Counter()
    predicted: Counter[Label] = Counter()
    gold: Counter[Label] = Counter()
    for expected, found in pairs:
        for counter, items in ((gold, expected), (predicted, found), (right, expected & found)):
            for item in items:
                counter[item[0]] += 1
    each = {
        label: Tally.of(right[label], predicted[label], gold[label])
        for label in sorted(gold | predicted, key=str)
    }
    return Tally.of(right.total(), predicted.total(), gold.total()), each


def share(outcomes: Iterable[float]) -> float | None:
    values = list(outcomes)
    return sum(values) / len(values) if values else None


def reliability(confidences: Sequence[float], right: Sequence[bool]) -> list[Bin]:
    """The filled ones of ten equal bins of confidence."""
    shown, outcomes = np.asarray(confidences), np.asarray(right)
    bins = np.minimum(shown * _BINS, _BINS - 1).astype(int)
    members = (bins == number for number in np.unique(bins))
    return [Bin(float(shown[rows].mean()), float(outcomes[rows].mean()), int(rows.sum())) for rows in members]


def calibration_error(bins: Sequence[Bin]) -> float | None:
    rows = sum(each.count for each in bins)
    return sum(abs(each.confidence - each.accuracy) * each.count for each in bins) / rows if rows else None
