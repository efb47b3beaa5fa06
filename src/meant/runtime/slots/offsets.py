"""Offsets between a text as it was given and its `canonical` form, which is what a model reads."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from unicodedata import combining, normalize

from meant.core.text import composed, readable

_WORD = re.compile(r"\S+")


class Offsets:
    """Where each character of `normalized`, the `canonical` form of `text`, came from."""

    def __init__(self, text: str, normalized: str) -> None:
        self._starts: Sequence[int] = range(len(normalized))
        self._ends: Sequence[int] = range(1, len(normalized) + 1)
        if text != normalized:
            self._starts, self._ends = _sources(readable(text), normalized)

    def in_text(self, start: int, end: int) -> tuple[int, int]:
        """A span of `normalized`, not empty, as a span of `text`."""
        return self._starts[start], self._ends[end - 1]

    def in_read(self, start: int, end: int) -> tuple[int, int]:
        """The characters of `normalized` that a span of `text` touches. There may be none."""
        return bisect_right(self._ends, start), bisect_left(self._starts, end)


def overlapping(spans: Sequence[tuple[int, int, *tuple[object, ...]]], start: int, end: int) -> range:
    """The places of those `spans` that a span touches. They must be in order, and not overlap."""
    return range(bisect_right(spans, start, key=itemgetter(1)), bisect_left(spans, end, key=itemgetter(0)))


def _sources(text: str, normalized: str) -> tuple[list[int], list[int]]:
    starts: list[int] = []
    ends: list[int] = []
    for word, composed_word in zip(_WORD.finditer(text), normalized.split(), strict=False):
        start, end = word.span()
        if ends:
            starts.append(ends[-1])
            ends.append(start)
        if word[0] == composed_word:
            starts += range(start, end)
            ends += range(start + 1, end + 1)
            continue
        sizes = [(len(cluster), len(composed(cluster))) for cluster in _clusters(word[0])]
        if sum(size for _, size in sizes) != len(composed_word):  # a long run of marks is composed in pieces
            sizes = [(end - start, len(composed_word))]
        for length, size in sizes:
            starts += [start] * size
            start += length
            ends += [start] * size
    return starts, ends


def _clusters(word: str) -> Iterator[str]:
    """The shortest pieces that can be normalised one by one."""
    start = 0
    for position in range(1, len(word)):
        character = word[position]
        if not combining(normalize("NFD", character)[0]):
            piece = word[start:position]
            if composed(piece + character) == composed(piece) + composed(character):
                yield piece
                start = position
    yield word[start:]
