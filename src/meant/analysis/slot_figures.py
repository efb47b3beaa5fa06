"""How well a model finds slots and their values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from meant.core.dataset import Example, Span
from meant.core.metrics import Tally, share, tally
from meant.core.prediction import Prediction, Slot

_MOMENTS = ("value", "from", "to")


class SpanKey(NamedTuple):
    """What must match for a slot to be right."""

    name: str
    start: int
    end: int
    role: str | None


@dataclass(frozen=True)
class ShownSpan:
    name: str
    start: int
    end: int
    text: str
    role: str | None = None
    parsed: Mapping[str, Any] | None = None

    def __str__(self) -> str:
        return f'{self.name}{f" ({self.role})" if self.role else ""}: "{self.text}"'


@dataclass(frozen=True)
class SlotMistake:
    kind: str
    """`missed`, `extra`, `wrong-span`, `wrong-name` (or role), or `wrong-value`."""
    text: str
    expected: ShownSpan | None
    found: ShownSpan | None
    place: str


@dataclass(frozen=True)
class SlotFigures:
    """On exact spans with the right name."""

    precision: float
    recall: float
    f1: float
    sentence_accuracy: float
    """The best intent and every slot are right."""
    per_slot: dict[str, Tally]
    value_accuracy: float | None
    """Of the spans that give a `parsed`: the share where a slot of that name was found with that value."""
    mistakes: list[SlotMistake]
    """All of them, in the order of the rows."""


def slot_figures(pairs: Sequence[tuple[Example, Prediction]], intents_right: Sequence[bool]) -> SlotFigures:
    keys = [(span_keys(example.slots), span_keys(prediction.slots)) for example, prediction in pairs]
    total, per_slot = tally(keys)
    whole = sum(right and gold == found for right, (gold, found) in zip(intents_right, keys, strict=True))
    values = share(
        has_value(span, prediction) for example, prediction in pairs for span in example.slots if span.parsed
    )
    mistakes = [mistake for pair in pairs for mistake in slot_mistakes(*pair)]
    return SlotFigures(
        total.precision, total.recall, total.f1, whole / len(pairs), per_slot, values, mistakes
    )


def span_keys(slots: Sequence[Span | Slot]) -> set[tuple[Any, ...]]:
    return set(map(_key, slots))


def slot_mistakes(example: Example, prediction: Prediction) -> Iterator[SlotMistake]:
    """Pairs each span that was not found with a wrong one that overlaps it, if there is one."""

    def mistake(kind: str, expected: Span | None, found: Slot | None) -> SlotMistake:
        one, other = (shown_span(each, example.text) if each else None for each in (expected, found))
        return SlotMistake(kind, example.text, one, other, example.place)

    by_key, gold = {_key(slot): slot for slot in prediction.slots}, span_keys(example.slots)
    wrong = [slot for key, slot in by_key.items() if key not in gold]
    for span in example.slots:
        if same := by_key.get(_key(span)):
            if span.parsed and not has_value(span, prediction):
                yield mistake("wrong-value", span, same)
        elif overlapping := [slot for slot in wrong if _overlap(slot, span)]:
            slot = max(overlapping, key=lambda each: each.name == span.name)
            wrong.remove(slot)
            is_same_place = (slot.start, slot.end) == (span.start, span.end)
            yield mistake(
                "wrong-name" if is_same_place or slot.name != span.name else "wrong-span", span, slot
            )
        else:
            yield mistake("missed", span, None)
    yield from (mistake("extra", None, slot) for slot in wrong)


def shown_span(span: Span | Slot, text: str) -> ShownSpan:
    return ShownSpan(span.name, span.start, span.end, text[span.start : span.end], span.role, span.parsed)


def has_value(span: Span, prediction: Prediction) -> bool:
    """The edges may differ: "at 5" and "5" are the same time. Only the keys that the span gives count."""
    wanted = {key: value for key, value in (span.parsed or {}).items() if key != "others"}
    return any(
        slot.parsed and all(_same(key, value, slot.parsed.get(key)) for key, value in wanted.items())
        for slot in prediction.slots
        if slot.name == span.name and _overlap(slot, span)
    )


def _same(key: str, wanted: Any, found: Any) -> bool:
    """Numbers and moments are compared as such. A moment with no offset is a local time."""
    if isinstance(wanted, int | float) and isinstance(found, int | float):
        return math.isclose(wanted, found)
    if wanted == found or key not in _MOMENTS:
        return wanted == found
    try:
        one, other = datetime.fromisoformat(wanted), datetime.fromisoformat(found)
    except (TypeError, ValueError):
        return False
    return one == (other if one.tzinfo else other.replace(tzinfo=None))


def _key(slot: Span | Slot) -> SpanKey:
    return SpanKey(slot.name, slot.start, slot.end, slot.role)


def _overlap(one: Span | Slot, other: Span | Slot) -> bool:
    return one.start < other.end and other.start < one.end
