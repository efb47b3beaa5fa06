"""Which of the compared methods to choose, and why."""

from collections.abc import Mapping, Sequence

import numpy as np

from meant.analysis.evaluation import Pair, best_is_right, is_right
from meant.analysis.intervals import clearly_worse
from meant.analysis.result import Result

_NEGLIGIBLE = 0.01
_MUCH_FASTER = 2


def recommend(
    ranked: Sequence[Result], answers: Mapping[str, Sequence[Pair]], closed: bool
) -> tuple[str | None, str]:
    """The most accurate, unless another finds slots and is not clearly worse, or is much faster."""
    if not ranked:
        return None, "Every method failed."
    best, *others = ranked
    if not others:
        return best.method, "It is the only method that finished."
    judge = best_is_right if closed else is_right
    right = {name: np.array([judge(*pair) for pair in pairs]) for name, pairs in answers.items()}
    level = [
        each
        for each in others
        if not clearly_worse(right[each.method], right[best.method], answers[best.method])
    ]
    # On a small test one row is worth several points, and no reason to go without slots.
    first, *rivals = [each for each in (best, *level) if each.slot_f1 is not None] or (best, *level)
    as_good = [
        each for each in rivals if right[first.method].mean() - right[each.method].mean() <= _NEGLIGIBLE
    ]
    quickest = max([first, *as_good], key=lambda each: each.texts_per_second or 0)
    gain = (quickest.texts_per_second or 0) / (first.texts_per_second or 1)
    if gain >= _MUCH_FASTER:
        return quickest.method, f"It is within a point of {first.method}, and {gain:.1f} times as fast."
    if first is not best:
        return (
            first.method,
            f"It also finds slots, and this test cannot tell its accuracy from {best.method}'s.",
        )
    if level:
        names = ", ".join(each.method for each in level)
        return best.method, f"It is the most accurate here, though this test cannot tell it from {names}."
    return best.method, "It is the most accurate, by more than chance would explain."
