"""What a new model fixes and breaks, beside an old one on the same rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from meant.analysis.evaluation import (
    NULL_INTENT,
    Pair,
    answer_examples,
    found_intents,
    is_right,
    joined,
    summarise,
)
from meant.analysis.gates import metrics_of
from meant.analysis.intervals import SIGNIFICANCE, sign_test
from meant.analysis.slot_figures import shown_span, slot_mistakes
from meant.core.dataset import Example
from meant.core.prediction import Prediction
from meant.core.text import counted
from meant.runtime.model import Model

Verdict = Literal["better", "worse", "unclear", "same"]

_FEWEST_LOST = 2


@dataclass(frozen=True)
class Change:
    """A row that one of the models has more nearly right than the other. None stands for out of scope."""

    text: str
    expected: str | None
    old: str | None
    new: str | None
    place: str


@dataclass(frozen=True)
class Shift:
    """The rows of one intent, or those that have to do with one slot."""

    name: str | None
    rows: int
    old_right: int
    fixed: int
    broken: int
    p_value: float


@dataclass(frozen=True)
class Difference:
    """The changes in intents, or those in slots."""

    fixed: list[Change]
    broken: list[Change]
    p_value: float
    """The chance of a difference at least this uneven between two models that are equally good."""
    shifts: list[Shift]
    """Each intent or slot with a change, the largest loss first."""

    @property
    def direction(self) -> int:
        """1 for a gain and -1 for a loss that is more than noise, else 0."""
        return int(np.sign(len(self.fixed) - len(self.broken))) if self.p_value < SIGNIFICANCE else 0


@dataclass(frozen=True)
class Changes:
    verdict: Verdict
    """`unclear` where the answers differ by no more than noise would explain."""
    reason: str
    old: dict[str, float]
    new: dict[str, float]
    """Each model's figures, by the names that `fail_under` takes."""
    intents: Difference
    slots: Difference | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def compare_models(old: Model, new: Model, examples: Sequence[Example]) -> Changes:
    after = answer_examples(new, examples, None, False)
    before = answer_examples(old, [example for example, _ in after], None, False, "The old model")
    return compare_answers(before, after, bool(old.summary.slots or new.summary.slots))


def compare_answers(before: Sequence[Pair], after: Sequence[Pair], with_slots: bool) -> Changes:
    """Takes two models' answers to the same rows, in the same order."""
    old, new = summarise(before, with_slots), summarise(after, with_slots)
    intents = _intent_difference(before, after)
    slots = _slot_difference(before, after) if new.slots else None
    return Changes(*_verdict(intents, slots), metrics_of(old), metrics_of(new), intents, slots)


def _intent_difference(before: Sequence[Pair], after: Sequence[Pair]) -> Difference:
    def errors(example: Example, prediction: Prediction) -> Counter[str | None]:
        found: Sequence[str | None] = found_intents(prediction) or (None,)
        return Counter({name: int(name not in found) for name in example.intents or (None,)})

    changes = [
        Change(
            example.text,
            joined(example.intents),
            joined(found_intents(old)),
            joined(found_intents(new)),
            example.place,
        )
        for (example, old), (_, new) in zip(before, after, strict=True)
    ]
    gains = [is_right(*new) - is_right(*old) for old, new in zip(before, after, strict=True)]
    return _difference(
        changes, gains, [errors(*pair) for pair in before], [errors(*pair) for pair in after], after
    )


def _slot_difference(before: Sequence[Pair], after: Sequence[Pair]) -> Difference:
    def errors(example: Example, prediction: Prediction) -> Counter[str | None]:
        counts: Counter[str | None] = Counter(dict.fromkeys((span.name for span in example.slots), 0))
        for mistake in slot_mistakes(example, prediction):
            counts.update(span.name for span in [mistake.expected or mistake.found] if span)
        return counts

    def listed(source: Example | Prediction) -> str:
        return ", ".join(str(shown_span(slot, source.text)) for slot in source.slots) or "no slot"

    old_errors, new_errors = [errors(*pair) for pair in before], [errors(*pair) for pair in after]
    changes = [
        Change(example.text, listed(example), listed(old), listed(new), example.place)
        for (example, old), (_, new) in zip(before, after, strict=True)
    ]
    gains = [old.total() - new.total() for old, new in zip(old_errors, new_errors, strict=True)]
    return _difference(changes, gains, old_errors, new_errors, after)


def _difference(
    changes: Sequence[Change],
    gains: Sequence[int],
    old_errors: Sequence[Counter[str | None]],
    new_errors: Sequence[Counter[str | None]],
    pairs: Sequence[Pair],
) -> Difference:
    """Each row has its errors counted by intent or slot, with a 0 for one that is there and right."""
    rows_of: dict[str | None, list[int]] = {}
    for row, (old, new) in enumerate(zip(old_errors, new_errors, strict=True)):
        for name in dict.fromkeys([*old, *new]):
            rows_of.setdefault(name, []).append(row)

    shifts = []
    for name, rows in rows_of.items():
        own = np.array([old_errors[row][name] - new_errors[row][name] for row in rows])
        if own.any():
            old_right = sum(not old_errors[row][name] for row in rows)
            p_value = sign_test(own, [pairs[row] for row in rows])
            shifts.append(
                Shift(name, len(rows), old_right, int((own > 0).sum()), int((own < 0).sum()), p_value)
            )
    return Difference(
        fixed=[change for change, gain in zip(changes, gains, strict=True) if gain > 0],
        broken=[change for change, gain in zip(changes, gains, strict=True) if gain < 0],
        p_value=sign_test(np.sign(gains), pairs),
        shifts=sorted(shifts, key=lambda shift: (shift.fixed - shift.broken, shift.name or "")),
    )


def _verdict(intents: Difference, slots: Difference | None) -> tuple[Verdict, str]:
    """A clear loss in intents or in slots is never made up for by a gain in the other."""
    parts = {"intents": intents} | ({"slots": slots} if slots else {})
    for part, difference in parts.items():
        if difference.direction < 0:
            return "worse", f"The new model is worse on {part}, by more than noise: {_counts(difference)}."
    for part, difference in parts.items():
        if not difference.direction and (lost := _lost(difference)):
            return "worse", (
                f"The new model is worse on the {part[:-1]} {lost.name or NULL_INTENT}, where it "
                f"fixes {lost.fixed:,} and breaks {lost.broken:,} of {counted(lost.rows, 'row')}."
            )
    for part, difference in parts.items():
        if difference.direction > 0:
            return "better", f"The new model is better on {part}, by more than noise: {_counts(difference)}."
    for part, difference in parts.items():
        if difference.fixed or difference.broken:
            return "unclear", f"The difference may be noise. On {part}, {_counts(difference)}."
    return "same", "The two models are right on the same rows."


def _lost(difference: Difference) -> Shift | None:
    """An intent or slot whose loss is clear by itself (Bonferroni), or that went from all right to none."""
    for shift in difference.shifts:
        is_clear = shift.p_value * len(difference.shifts) < SIGNIFICANCE and shift.broken > shift.fixed
        if is_clear or _FEWEST_LOST <= shift.broken == shift.old_right == shift.rows:
            return shift
    return None


def _counts(difference: Difference) -> str:
    fixed, broken = counted(len(difference.fixed), "row"), len(difference.broken)
    chance = "p < 0.001" if difference.p_value < 0.001 else f"p = {difference.p_value:.2g}"
    return f"it fixes {fixed} and breaks {broken:,} ({chance})"
