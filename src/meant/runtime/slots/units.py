"""Cuts texts into the units that get one tag each, and lines the units up with an encoder's tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from meant.core.arrays import Ints
from meant.core.scripts import UNSPACED

if TYPE_CHECKING:
    from tokenizers import Encoding

_NUMBER = r"\d{1,32}(?:[.,]\d{1,32}){0,8}"
_ASCII_UNITS = re.compile(rf" ?(?:[A-Za-z]{{1,64}}|{_NUMBER}|.)").findall
# Korean has spaces, but its particles are written onto the word that a slot holds.
SPACED_LETTER = rf"[\p{{L}}--[{UNSPACED}\p{{Hangul}}]]"


@cache
def _cutter(by_letter: bool) -> Callable[[str], list[str]]:
    import regex

    letter, mark = SPACED_LETTER, r"[\p{M}\u200c\u200d]"
    word = "" if by_letter else f"{letter}[{letter}{mark}]{{0,63}}|"
    return regex.compile(f" ?(?:{word}{_NUMBER}|.{mark}{{0,8}})", regex.V1).findall


def cut(text: str, by_letter: bool = False) -> list[str]:
    """The units of a text in `canonical` form, each with the space before it, so that they join to the text.

    A unit is a run of letters, a number, a symbol, or one character of a script that is written without
    spaces. `by_letter` cuts runs of letters too.
    """
    return _ASCII_UNITS(text) if text.isascii() and not by_letter else _cutter(by_letter)(text)


class Alignment(NamedTuple):
    """For each unit, positions among the tokens of all the texts, laid end to end."""

    first: Ints
    last: Ints
    opens: Ints
    """1 where the unit starts its token. A token of an unspaced script may hold several units."""


@dataclass
class Units:
    """The units of several texts in `canonical` form, laid end to end."""

    texts: Sequence[str]
    by_letter: bool = False

    def __post_init__(self) -> None:
        # Plain Python, here and in `align`: on one short text NumPy's calls cost more than its loops save.
        self.pieces: list[str] = []
        self.starts: list[int] = []
        """Each unit's offset in its own text, without the space before it."""
        self.ends: list[int] = []
        self._bounds = [0]
        for text in self.texts:
            pieces = cut(text, self.by_letter)
            ends = list(accumulate(map(len, pieces)))
            self.pieces += pieces
            self.starts += [start + (text[start] == " ") for start in [0, *ends][:-1]]
            self.ends += ends
            self._bounds.append(len(self.pieces))
        self.bounds: Ints = np.array(self._bounds)
        """Text `i` has the units from `bounds[i]` up to `bounds[i + 1]`."""
        self.lengths: Ints = self.bounds[1:] - self.bounds[:-1]
        self.owners: Ints = np.arange(len(self.texts)).repeat(self.lengths)
        """Each unit's text."""

    def __len__(self) -> int:
        return len(self.pieces)

    def covering(self, owner: int, start: int, end: int) -> tuple[int, int]:
        """The first unit that a span of one text's characters touches, and the one after its last."""
        low, high = self._bounds[owner : owner + 2]
        return bisect_right(self.ends, start, low, high), bisect_left(self.starts, end, low, high)

    def align(self, tokens: Sequence["Encoding"]) -> Alignment:
        """`tokens` are without special ones. A unit that the tokenizer dropped takes a neighbour's token.

        In a text with no token at all, units get the position after the last token of all the texts.
        """
        aligned: list[int] = []
        done, total = 0, sum(map(len, tokens))
        for own, (low, high) in zip(tokens, pairwise(self._bounds), strict=True):
            if not (offsets := own.offsets):
                aligned += (total, total, 1) * (high - low)
                continue
            starts, ends = zip(*offsets, strict=True)
            last, highest = -1, len(offsets) - 1
            for start, end in zip(self.starts[low:high], self.ends[low:high], strict=True):
                first = bisect_right(ends, start, 0, highest)
                opens, last = first != last, bisect_left(starts, end, first + 1) - 1
                aligned += done + first, done + last, opens
            done += len(offsets)
        flat = np.array(aligned, np.intp)
        return Alignment(flat[::3], flat[1::3], flat[2::3])
