"""More examples from few: the same sentences with other values, and with their slots in other places."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from meant.core.dataset import Lexicon
from meant.core.text import canonical
from meant.fitting.slots.annotation import Mark, Marked
from meant.fitting.slots.lexicon import type_of
from meant.runtime.slots.phrases import fold
from meant.runtime.slots.tags import Kind
from meant.runtime.slots.units import cut

_MOVED_SHARE = 0.4
_SWAPPED_SHARE = 0.8
_LISTED_SHARE = 0.4
_NEW_DIGITS_SHARE = 0.5
_PUNCTUATED_SHARE = 0.1  # examples often lack a last mark, which would then be taken into the last slot
_CONTINUED_SHARE = 0.15  # or a capital after a full stop would be taken for a name's
_CUE_PURITY = 0.8
_LONGEST_VALUE = 100
_OPENING_UNITS = 4
# To an encoder a pronoun looks like a name, and few examples show that it is none.
_REMARKS = ("He", "She", "They", "It", "We", "You"), ("asked", "can wait", "knows", "said so", "will")
_DIGIT = re.compile("[1-9]")


class _Phrase(NamedTuple):
    """A slot with the word on one side of it: `to Rome`, `東京から`."""

    before: str
    value: str
    after: str
    kind: int

    @property
    def cue(self) -> str:
        return fold((self.before + self.after).strip())


def swapped(
    rows: Sequence[Marked], kinds: Sequence[Kind], lexicon: Lexicon, count: int, seed: int
) -> list[Marked]:
    """Values come from other slots of the same type, and from its lookup.

    Where a word beside a slot tells its kind, the two also take the place of another such pair. Otherwise
    the network learns that the first city of a sentence is the origin, and not that `from` makes it so.
    """
    if count <= 0:
        return []
    dice = random.Random(seed)
    sources = [row for row in rows if row.marks]
    values = _Values(sources, kinds, lexicon, dice)
    phrased = max((_cued(sources, left) for left in (True, False)), key=lambda each: sum(map(_count, each)))
    pools: dict[tuple[int, ...], list[_Phrase]] = {}
    for row, phrases in zip(sources, phrased, strict=True):
        pools.setdefault(row.intents, []).extend(phrase for phrase in phrases if phrase.cue)
    sequels = [each for each in (_openings(rows), _remarks(sources)) if each]

    def variant(row: Marked, phrases: list[_Phrase]) -> Marked:
        read, marks, done, moving = "", [], 0, dice.random() < _MOVED_SHARE
        for mark, own in zip(row.marks, phrases, strict=True):
            phrase = dice.choice(pools[row.intents]) if moving and own.cue else own
            value = values.other(phrase.kind) if dice.random() < _SWAPPED_SHARE else phrase.value
            read += row.read[done : mark.start - len(own.before)] + phrase.before
            marks.append(Mark(len(read), len(read) + len(value), phrase.kind))
            read, done = read + value + phrase.after, mark.end + len(own.after)
        read += row.read[done:]
        if read[-1].isalnum() and (chance := dice.random()) < _PUNCTUATED_SHARE + _CONTINUED_SHARE:
            read += dice.choice(".?!")
            if sequels and chance < _CONTINUED_SHARE:
                read += " " + dice.choice(dice.choice(sequels))
        return replace(row, read=read, marks=tuple(marks))

    return [variant(sources[turn % len(sources)], phrased[turn % len(sources)]) for turn in range(count)]


def _openings(rows: Sequence[Marked]) -> list[str]:
    """The rows' first words, up to a slot, as they would start a sentence."""
    before_slots = (row.read[: row.marks[0].start] if row.marks else row.read for row in rows)
    openings = ("".join(cut(text.rstrip())[:_OPENING_UNITS]) for text in before_slots)
    return [canonical(words[0].upper() + words[1:]) for words in openings if words]


def _remarks(rows: Sequence[Marked]) -> list[str]:
    """Short sentences about a pronoun, unless the examples mark it."""
    values = {fold(row.read[mark.start : mark.end]) for row in rows for mark in row.marks}
    return [f"{pronoun} {rest}" for pronoun, rest in product(*_REMARKS) if fold(pronoun) not in values]


def _count(phrases: list[_Phrase]) -> int:
    return sum(bool(phrase.cue) for phrase in phrases)


def _cued(rows: Sequence[Marked], left: bool) -> list[list[_Phrase]]:
    """Each row's slots, with the word on that side where it nearly always goes with one kind."""
    phrased = [list(_phrases(row, left)) for row in rows]
    keyed = [(row.intents, each) for row, phrases in zip(rows, phrased, strict=True) for each in phrases]
    cues = Counter((intents, each.cue) for intents, each in keyed)
    pairs = Counter((intents, each.cue, each.kind) for intents, each in keyed)
    return [
        [
            each
            if pairs[row.intents, each.cue, each.kind] >= max(2, _CUE_PURITY * cues[row.intents, each.cue])
            else each._replace(before="", after="")
            for each in phrases
        ]
        for row, phrases in zip(rows, phrased, strict=True)
    ]


def _phrases(row: Marked, left: bool) -> Iterator[_Phrase]:
    edges = [0, *(edge for mark in row.marks for edge in mark[:2]), len(row.read)]
    gaps = [row.read[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    for mark, before, after in zip(row.marks, gaps, gaps[1:], strict=False):
        units = cut((before if left else after).rstrip())
        word = "" if not units else units[-1].lstrip() + before[len(before.rstrip()) :] if left else units[0]
        yield _Phrase(word * left, row.read[mark.start : mark.end], word * (not left), mark.kind)


class _Values:
    def __init__(
        self, rows: Sequence[Marked], kinds: Sequence[Kind], lexicon: Lexicon, dice: random.Random
    ) -> None:
        marked: dict[str, set[str]] = {type_of(kind): set() for kind in kinds}
        for row in rows:
            for start, end, kind, _ in row.marks:
                marked[type_of(kinds[kind])].add(row.read[start:end])
        self._marked = {name: sorted(values) for name, values in marked.items()}
        self._listed = {name: _spellings(lexicon, name) for name in lexicon.lookups}
        self._kinds, self._dice = kinds, dice

    def other(self, number: int) -> str:
        kind, dice = self._kinds[number], self._dice
        listed = self._listed.get(kind.name) or self._listed.get(type_of(kind))
        if listed and dice.random() < _LISTED_SHARE and (value := canonical(dice.choice(listed))):
            return value
        value = dice.choice(self._marked[type_of(kind)])
        if not listed and dice.random() < _NEW_DIGITS_SHARE:
            return _DIGIT.sub(lambda _: dice.choice("123456789"), value)
        return value


def _spellings(lexicon: Lexicon, name: str) -> list[str]:
    spellings = (
        each
        for value, others in lexicon.lookups[name].values.items()
        for each in (value, *others, *lexicon.synonyms.get(value, ()))
    )
    return [each for each in spellings if len(each) <= _LONGEST_VALUE]
