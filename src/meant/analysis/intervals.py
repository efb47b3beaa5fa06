"""95% intervals on a test set. Repeats of a text are one piece of evidence, not several."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse, stats

from meant.analysis.evaluation import Pair, found_intents
from meant.core.arrays import Bools, Floats, Ints
from meant.core.text import repeat_key

Interval = tuple[float, float]

SIGNIFICANCE = 0.05

_DRAWS = 1_000
_TAILS = [0.025, 0.975]


def share_interval(share: float | None, pairs: Sequence[Pair]) -> Interval | None:
    """Wilson's interval for a share of these rows."""
    if share is None or not pairs:
        return None
    texts = max(_text_numbers(pairs)) + 1
    low, high = stats.binomtest(round(share * texts), texts).proportion_ci(method="wilson")
    return min(float(low), share), max(float(high), share)


def macro_f1_interval(macro_f1: float, pairs: Sequence[Pair], seed: int) -> Interval | None:
    """By the Bayesian bootstrap, which loses no rare intent, but can say nothing if every answer is right."""
    nulls = [None] if any(not example.intents for example, _ in pairs) else []
    gold = [set(example.intents or nulls) for example, _ in pairs]
    found = [set(found_intents(prediction) or nulls) for _, prediction in pairs]
    numbers = {name: number for number, name in enumerate(sorted(set().union(*gold, *found), key=str))}

    def marks(sets: Sequence[set[str | None]]) -> sparse.csr_array:
        cells = np.array([(numbers[name], row) for row, names in enumerate(sets) for name in names], int)
        return sparse.csr_array((np.ones(len(cells)), cells.reshape(-1, 2).T), (len(numbers), len(pairs)))

    right, either = marks([a & b for a, b in zip(gold, found, strict=True)]), marks(gold) + marks(found)
    figures = np.array([np.mean(2 * (right @ each) / (either @ each)) for each in _row_weights(pairs, seed)])
    # F1 on a few rows an intent shifts under reweighting, so only the spread is taken from the draws.
    low, high = np.quantile(figures - np.median(figures) + macro_f1, _TAILS).clip(0, 1)
    return (float(low), float(high)) if high - low > 1e-9 else None


def clearly_worse(right: Bools, best_right: Bools, pairs: Sequence[Pair]) -> bool:
    return sign_test(best_right.astype(int) - right, pairs) < SIGNIFICANCE


def sign_test(differences: Ints, pairs: Sequence[Pair]) -> float:
    """The two-sided p-value that the rows' differences are chance. For 0 or ±1, McNemar's exact test."""
    by_text = np.bincount(_text_numbers(pairs), differences) if pairs else np.zeros(0)
    differing = int(np.count_nonzero(by_text))
    return float(stats.binomtest(int((by_text > 0).sum()), differing).pvalue) if differing else 1.0


def _text_numbers(pairs: Sequence[Pair]) -> list[int]:
    numbers: dict[str, int] = {}
    return [numbers.setdefault(repeat_key(example.text), len(numbers)) for example, _ in pairs]


def _row_weights(pairs: Sequence[Pair], seed: int) -> Iterator[Floats]:
    random, texts = np.random.default_rng(seed), np.array(_text_numbers(pairs))
    return (random.exponential(size=len(texts))[texts] for _ in range(_DRAWS))
