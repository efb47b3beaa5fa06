"""Cuts texts into the units that get one tag each, and lines the units up with an encoder's tokens."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from meant.core.arrays import Ints

if TYPE_CHECKING:
    from tokenizers import Encoding

_NUMBER = r"\d{1,32}(?:[.,]\d{1,32}){0,8}"
_ASCII_UNITS = re.compile(rf" ?(?:[A-Za-z]{{1,64}}|{_NUMBER}|.)").findall
# Korean has spaces, but its particles are written onto the word that a slot holds.
_UNSPACED = "Han Hiragana Katakana Hangul Thai Lao Khmer Myanmar Tibetan"


@cache
def _cutter(by_letter: bool) -> Callable[[str], list[str]]:
    import regex

    unspaced = "".join(rf"\p{{{script}}}" for script in _UNSPACED.split())
    letter, mark = rf"[\p{{L}}--[{unspaced}ー]]", r"[\p{M}\u200c\u200d]"
    word = "" if by_letter else f"{letter}[{letter}{mark}]{{0,63}}|"
    return regex.compile(f" ?(?:{word}{_NUMBER}|.{mark}{{0,8}})", regex.V1).findall


def cut(read: str, by_letter: bool = False) -> list[str]:
    """The units of a text in `canonical` form, each with the space before it, so that they join to the text.

    A unit is a run of letters, a number, a symbol, or one character of a script that is written without
    spaces. `by_letter` cuts runs of letters too.
    """
    return _ASCII_UNITS(read) if read.isascii() and not by_letter else _cutter(by_letter)(read)


class Alignment(NamedTuple):
    """For each unit, positions among the tokens of all the texts, laid end to end."""

    first: Ints
    last: Ints
    opens: Ints
    """1 where the unit starts its token. A token of an unspaced script may hold several units."""


@dataclass
class Units:
    """The units of several texts in `canonical` form, laid end to end."""

    read: Sequence[str]
    by_letter: bool = False

    def __post_init__(self) -> None:
        each = [cut(text, self.by_letter) for text in self.read]
        self.pieces = list(chain.from_iterable(each))
        self.lengths: Ints = np.fromiter(map(len, each), np.intp, len(each))
        self.bounds: Ints = _bounds(self.lengths)
        """Text `i` has the units from `bounds[i]` up to `bounds[i + 1]`."""
        self.owners: Ints = np.arange(len(each)).repeat(self.lengths)
        """Each unit's text."""

    def __len__(self) -> int:
        return len(self.pieces)

    @cached_property
    def _edges(self) -> tuple[Ints, Ints, Ints]:
        """Where units start, where they end, and where texts start, in the texts joined together."""
        edges = _bounds(np.fromiter(map(len, self.pieces), np.intp, len(self)))
        points = np.frombuffer("".join(self.read).encode("utf-32-le"), np.uint32)
        return edges[:-1] + (points[edges[:-1]] == ord(" ")), edges[1:], edges[self.bounds[:-1]]

    @cached_property
    def starts(self) -> Ints:
        """Each unit's offset in its own text, without the space before it."""
        return self._edges[0] - self._edges[2][self.owners]

    @cached_property
    def ends(self) -> Ints:
        return self._edges[1] - self._edges[2][self.owners]

    def covering(self, owners: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The first unit that each span of characters touches, and the one after its last."""
        own_starts, own_ends, bases = self._edges
        bases = bases[owners]
        return own_ends.searchsorted(bases + starts, "right"), own_starts.searchsorted(bases + ends)

    def align(self, tokens: Sequence["Encoding"]) -> Alignment:
        """`tokens` are without special ones. A unit that the tokenizer dropped takes a neighbour's token.

        In a text with no token at all, units get the position after the last token of all the texts.
        """
        starts, ends, bases = self._edges
        counts = np.fromiter(map(len, tokens), np.intp, len(tokens))
        bounds = _bounds(counts)
        flat = chain.from_iterable(chain.from_iterable(each.offsets for each in tokens))
        offsets = np.fromiter(flat, np.intp, 2 * bounds[-1]).reshape(-1, 2) + bases.repeat(counts)[:, None]
        highest = bounds[1:][self.owners] - 1
        first = np.minimum(offsets[:, 1].searchsorted(starts, "right"), highest)
        last = np.maximum(np.minimum(offsets[:, 0].searchsorted(ends) - 1, highest), first)
        if not counts.all():
            bare = counts[self.owners] == 0
            first[bare] = last[bare] = bounds[-1]
        opens = np.ones(len(self), np.intp)
        opens[1:] = (first[1:] != last[:-1]) | (first[1:] == bounds[-1])
        return Alignment(first, last, opens)


def _bounds(lengths: Ints) -> Ints:
    bounds = np.zeros(len(lengths) + 1, np.intp)
    lengths.cumsum(out=bounds[1:])
    return bounds
