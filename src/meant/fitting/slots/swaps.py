"""More examples from few: the same sentences with other values in their slots."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from meant.core.dataset import Lexicon
from meant.core.text import canonical
from meant.fitting.slots.annotation import Mark, Marked
from meant.fitting.slots.lexicon import type_of
from meant.runtime.slots.tags import Kind

_SWAPPED_SHARE = 0.8
_LISTED_SHARE = 0.4
_NEW_DIGITS_SHARE = 0.5
_LONGEST_VALUE = 100
_DIGIT = re.compile("[1-9]")


def swapped(
    rows: Sequence[Marked], kinds: Sequence[Kind], lexicon: Lexicon, count: int, seed: int
) -> list[Marked]:
    """At most `count` new rows. Values come from other slots of the same type, and from its lookup."""
    dice = random.Random(seed)
    marked: dict[str, dict[str, None]] = {}
    for row in rows:
        for start, end, kind, _ in row.marks:
            marked.setdefault(type_of(kinds[kind]), {})[row.read[start:end]] = None
    examples = {name: list(values) for name, values in marked.items()}
    listed = {name: _spellings(lexicon, name) for kind in kinds for name in (kind.name, type_of(kind))}

    def other_value(kind: Kind) -> str:
        known = listed[kind.name] or listed[type_of(kind)]
        if known and dice.random() < _LISTED_SHARE and (value := canonical(dice.choice(known))):
            return value
        value = dice.choice(examples[type_of(kind)])
        if not known and dice.random() < _NEW_DIGITS_SHARE:
            return _DIGIT.sub(lambda _: dice.choice("123456789"), value)
        return value

    def variant(row: Marked) -> Marked:
        read, marks, done = "", [], 0
        for start, end, kind, _ in row.marks:
            read += row.read[done:start]
            value = other_value(kinds[kind]) if dice.random() < _SWAPPED_SHARE else row.read[start:end]
            marks.append(Mark(len(read), len(read) + len(value), kind))
            read, done = read + value, end
        return replace(row, read=read + row.read[done:], marks=tuple(marks))

    sources = [row for row in rows if row.marks]
    return [variant(sources[turn % len(sources)]) for turn in range(count)]


def _spellings(lexicon: Lexicon, name: str) -> list[str]:
    values = lexicon.lookups[name].values if name in lexicon.lookups else {}
    spellings = (
        each
        for value, others in values.items()
        for each in (value, *others, *lexicon.synonyms.get(value, ()))
    )
    return [each for each in spellings if len(each) <= _LONGEST_VALUE]
