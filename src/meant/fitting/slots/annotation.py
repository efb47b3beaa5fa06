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
from meant.fitting.slots.value_kinds import is_english, value_kinds, value_locale
from meant.runtime.slots.offsets import Offsets
from meant.runtime.slots.tags import Label, TagSet, write_tags
from meant.runtime.slots.units import Units

_MOST_INSIDE_WORDS = 0.03  # past this share of spans, the language joins its slots to other letters
_FEWEST_INSIDE_WORDS = 3
_ENOUGH_CONTEXTS = 30
_SHOWN = 3


class Mark(NamedTuple):
    """A span on a text's `canonical` form."""

    start: int
    end: int
    label: int
    value: str | None = None


@dataclass(frozen=True)
class Marked:
    text: str
    """The text in `canonical` form."""
    intents: tuple[int, ...]
    marks: tuple[Mark, ...]
    """In order, and never overlapping."""
    place: str = ""
    expected: tuple[int, ...] | None = None
    """The labels that the bot had asked for, where the example says."""

    @property
    def is_bare(self) -> bool:
        """Whether it is little more than one value, as a reply to a question is."""
        if len(self.marks) != 1:
            return False
        return (self.text[: self.marks[0].start] + self.text[self.marks[0].end :]).count(" ") < 2


@dataclass
class Annotation:
    rows: list[Marked]
    """One for each of the job's examples, in order. Every mark starts and ends with a unit."""
    tags: TagSet
    by_letter: bool
    kinds: list[str | None]
    """Each label's built-in kind of value, if it has one."""
    locale: str | None
    is_english: bool


def annotate(job: Job) -> Annotation:
    """Warns of each kind of span that cannot be learned as it was given."""
    examples = job.data.examples
    labels = sorted({_label(span) for example in examples for span in example.slots}, key=repr)
    numbers = {label: number for number, label in enumerate(labels)}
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
    separate = (_without_overlaps(row, labels, overlaps) for row in fitted)
    rows = [next(separate) if row.marks else row for row in rows]
    _report(overlaps, "under another")
    locale = value_locale(job.data)
    kinds = value_kinds(job.data, locale)
    return Annotation(
        rows,
        _tag_set(rows, labels, len(job.intents)),
        by_letter,
        [kinds.get(label.name) for label in labels],
        locale,
        locale.lower().startswith("en") if locale else is_english([row.text for row in rows]),
    )


def unit_tags(rows: Sequence[Marked], units: Units) -> Ints:
    """Each unit's tag. `units` are those of the rows' texts."""
    tags = np.zeros(len(units), np.intp)
    for owner, row in enumerate(rows):
        for mark in row.marks:
            write_tags(tags, *units.covering(owner, mark.start, mark.end), mark.label)
    return tags


def _label(span: Span) -> Label:
    return Label(span.name, span.entity, span.role, span.group)


def _marked(example: Example, numbers: dict[Label, int], columns: dict[str, int]) -> Marked:
    normalized, marks = canonical(example.text), []
    offsets = Offsets(example.text, normalized)
    for span in example.slots:
        start, end = offsets.in_read(span.start, span.end)
        start, end = start + normalized.startswith(" ", start), end - normalized.endswith(" ", 0, end)
        if start < end:
            marks.append(Mark(start, end, numbers[_label(span)], span.value))
        else:
            log.warning(
                "%s: the span %r holds only white space, and is not learned.", example.place, span.name
            )
    asked = example.context.expected_slots
    expected = None if asked is None else tuple(at for label, at in numbers.items() if label.name in asked)
    intents = tuple(columns[intent] for intent in example.intents)
    return Marked(normalized, intents, tuple(marks), example.place, expected)


def _on_units(rows: Sequence[Marked], by_letter: bool) -> tuple[list[Marked], list[str]]:
    """Widens marks to whole units, with a message for each that grew."""
    units = Units([row.text for row in rows], by_letter)

    def widened(owner: int, mark: Mark) -> Mark:
        first, after = units.covering(owner, mark.start, mark.end)
        return Mark(units.starts[first], units.ends[after - 1], mark.label, mark.value)

    fitted, messages = [], []
    for owner, row in enumerate(rows):
        marks = tuple(widened(owner, mark) for mark in row.marks)
        fitted.append(row if marks == row.marks else replace(row, marks=marks))
        messages += [
            f"{row.place}: the span {reprlib.repr(row.text[old.start : old.end])} starts or ends inside a "
            f"word or number, and is learned as {reprlib.repr(row.text[new.start : new.end])}."
            for old, new in zip(row.marks, marks, strict=True)
            if old != new
        ]
    return fitted, messages


def _without_overlaps(row: Marked, labels: Sequence[Label], messages: list[str]) -> Marked:
    """Of overlapping marks the longest stays, and of equally long ones the first given."""
    holders: list[Mark | None] = [None] * len(row.text)
    kept = []
    for mark in sorted(row.marks, key=lambda mark: mark.start - mark.end):
        if (winner := next(filter(None, holders[mark.start : mark.end]), None)) is None:
            holders[mark.start : mark.end] = [mark] * (mark.end - mark.start)
            kept.append(mark)
        elif winner[:3] != mark[:3]:
            learned, lost = (
                f"{labels[each.label].name!r} ({reprlib.repr(row.text[each.start : each.end])})"
                for each in (winner, mark)
            )
            messages.append(f"{row.place}: the spans {learned} and {lost} overlap. The first is learned.")
    return replace(row, marks=tuple(sorted(kept)))


def _report(messages: Sequence[str], where: str) -> None:
    for message in messages[:_SHOWN]:
        log.warning("%s", message)
    if len(messages) > _SHOWN:
        log.warning("%s %s in all.", counted(len(messages), "span"), where)


def _tag_set(rows: Sequence[Marked], labels: list[Label], intent_count: int) -> TagSet:
    of_intent = np.zeros((intent_count, len(labels)), bool)
    of_none = np.zeros(len(labels), bool)
    for row in rows:
        for mark in row.marks:
            of_none[mark.label] |= not row.intents
            for intent in row.intents:
                of_intent[intent, mark.label] = True
    # A slot that only out-of-scope examples have is no intent's own. Nor is any that they have, in
    # multi-label data, where intents describe a text and do not own its slots.
    is_multi_label = any(row.intents[1:] for row in rows)
    of_intent[:, of_none & (is_multi_label | ~of_intent.any(axis=0))] = True
    if sum(bool(row.expected) for row in rows) >= _ENOUGH_CONTEXTS:
        return TagSet(labels, of_intent, bonus=1.0)  # the examples show how often a reply answers
    return TagSet(labels, of_intent)
