"""Examples' character spans as tags on units: the start of every method's slot training."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Ints
from meant.core.dataset import Example, Span
from meant.core.progress import log
from meant.core.text import canonical, counted
from meant.fitting.job import Job
from meant.runtime.slots.offsets import Offsets
from meant.runtime.slots.tags import Kind, TagSet, write_tags
from meant.runtime.slots.units import Units

_MOST_INSIDE_WORDS = 0.03  # past this share of spans, the language joins its slots to other letters
_FEWEST_INSIDE_WORDS = 3
_SHOWN = 3


class Mark(NamedTuple):
    """A span on a text's `canonical` form."""

    start: int
    end: int
    kind: int
    value: str | None = None


@dataclass(frozen=True)
class Marked:
    read: str
    """The text in `canonical` form."""
    intents: tuple[int, ...]
    marks: tuple[Mark, ...]
    """In order, and never overlapping."""
    place: str = ""


@dataclass
class Annotation:
    rows: list[Marked]
    """One for each of the job's examples, in order. Every mark starts and ends with a unit."""
    tags: TagSet
    by_letter: bool


def annotate(job: Job) -> Annotation:
    """Warns of each kind of span that cannot be learned as it was given."""
    examples = job.data.examples
    kinds = sorted({_kind(span) for example in examples for span in example.slots}, key=repr)
    numbers = {kind: number for number, kind in enumerate(kinds)}
    columns = {intent: column for column, intent in enumerate(job.intents)}
    rows = [_marked(example, numbers, columns) for example in examples]

    spanned = [row for row in rows if row.marks]
    by_letter = False
    fitted, inside = _on_units(spanned, by_letter)
    if len(inside) > max(_FEWEST_INSIDE_WORDS - 1, _MOST_INSIDE_WORDS * sum(len(row.marks) for row in rows)):
        finer, still_inside = _on_units(spanned, by_letter=True)
        if len(still_inside) < len(inside) / 2:
            by_letter, fitted, inside = True, finer, still_inside
    _report(inside, "inside a word or number")

    overlaps: list[str] = []
    separate = (_without_overlaps(row, kinds, overlaps) for row in fitted)
    rows = [next(separate) if row.marks else row for row in rows]
    _report(overlaps, "under another")
    return Annotation(rows, _tag_set(rows, kinds, len(job.intents)), by_letter)


def unit_tags(rows: Sequence[Marked], units: Units) -> Ints:
    """Each unit's tag. `units` are those of the rows' texts."""
    tags = np.zeros(len(units), np.intp)
    for owner, row in enumerate(rows):
        for mark in row.marks:
            write_tags(tags, *units.covering(owner, mark.start, mark.end), mark.kind)
    return tags


def _kind(span: Span) -> Kind:
    return Kind(span.name, span.entity, span.role, span.group)


def _marked(example: Example, numbers: dict[Kind, int], columns: dict[str, int]) -> Marked:
    read, marks = canonical(example.text), []
    offsets = Offsets(example.text, read)
    for span in example.slots:
        start, end = offsets.in_read(span.start, span.end)
        start, end = start + read.startswith(" ", start), end - read.endswith(" ", 0, end)
        if start < end:
            marks.append(Mark(start, end, numbers[_kind(span)], span.value))
        else:
            log.warning(
                "%s: the span %r holds only white space, and is not learned.", example.place, span.name
            )
    return Marked(read, tuple(columns[intent] for intent in example.intents), tuple(marks), example.place)


def _on_units(rows: Sequence[Marked], by_letter: bool) -> tuple[list[Marked], list[str]]:
    """Widens marks to whole units, with a message for each that grew."""
    units = Units([row.read for row in rows], by_letter)

    def widened(owner: int, mark: Mark) -> Mark:
        first, after = units.covering(owner, mark.start, mark.end)
        return Mark(units.starts[first], units.ends[after - 1], mark.kind, mark.value)

    fitted, messages = [], []
    for owner, row in enumerate(rows):
        marks = tuple(widened(owner, mark) for mark in row.marks)
        fitted.append(row if marks == row.marks else replace(row, marks=marks))
        messages += [
            f"{row.place}: the span {reprlib.repr(row.read[old.start : old.end])} starts or ends inside a "
            f"word or number, and is learned as {reprlib.repr(row.read[new.start : new.end])}."
            for old, new in zip(row.marks, marks, strict=True)
            if old != new
        ]
    return fitted, messages


def _without_overlaps(row: Marked, kinds: Sequence[Kind], messages: list[str]) -> Marked:
    """Of overlapping marks the longest stays, and of equally long ones the first given."""
    holders: list[Mark | None] = [None] * len(row.read)
    kept = []
    for mark in sorted(row.marks, key=lambda mark: mark.start - mark.end):
        if (winner := next(filter(None, holders[mark.start : mark.end]), None)) is None:
            holders[mark.start : mark.end] = [mark] * (mark.end - mark.start)
            kept.append(mark)
        elif winner[:3] != mark[:3]:
            learned, lost = (
                f"{kinds[each.kind].name!r} ({reprlib.repr(row.read[each.start : each.end])})"
                for each in (winner, mark)
            )
            messages.append(f"{row.place}: the spans {learned} and {lost} overlap. The first is learned.")
    return replace(row, marks=tuple(sorted(kept)))


def _report(messages: Sequence[str], where: str) -> None:
    for message in messages[:_SHOWN]:
        log.warning("%s", message)
    if len(messages) > _SHOWN:
        log.warning("%s %s in all.", counted(len(messages), "span"), where)


def _tag_set(rows: Sequence[Marked], kinds: list[Kind], intent_count: int) -> TagSet:
    of_intent = np.zeros((intent_count, len(kinds)), bool)
    of_none = np.zeros(len(kinds), bool)
    for row in rows:
        for mark in row.marks:
            of_none[mark.kind] |= not row.intents
            for intent in row.intents:
                of_intent[intent, mark.kind] = True
    # A slot that only out-of-scope examples have is no intent's own.
    of_intent[:, of_none & ~of_intent.any(axis=0)] = True
    return TagSet(kinds, of_intent)
