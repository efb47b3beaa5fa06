"""Offsets between a text as it was given and its `canonical` form, which is what a model reads."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from unicodedata import combining, is_normalized, normalize

from meant.core.text import readable

_WORD = re.compile(r"\S+")


class Offsets:
    """Where each character of `normalized`, the `canonical` form of `text`, came from."""

    def __init__(self, text: str, normalized: str) -> None:
        self._starts: Sequence[int] = range(len(normalized))
        self._ends: Sequence[int] = range(1, len(normalized) + 1)
        if text != normalized:
            self._starts, self._ends = _sources(readable(text))

    def in_text(self, start: int, end: int) -> tuple[int, int]:
        """A span of `normalized`, not empty, as a span of `text`."""
        return self._starts[start], self._ends[end - 1]

    def in_read(self, start: int, end: int) -> tuple[int, int]:
        """The characters of `normalized` that a span of `text` touches. There may be none."""
        return bisect_right(self._ends, start), bisect_left(self._starts, end)


def _sources(text: str) -> tuple[list[int], list[int]]:
    starts: list[int] = []
    ends: list[int] = []
    for word in _WORD.finditer(text):
        start, end = word.span()
        if ends:
            starts.append(ends[-1])
            ends.append(start)
        if is_normalized("NFC", word[0]):
            starts += range(start, end)
            ends += range(start + 1, end + 1)
            continue
        for cluster in _clusters(word[0]):
            size = len(normalize("NFC", cluster))
            starts += [start] * size
            start += len(cluster)
            ends += [start] * size
    return starts, ends


def _clusters(word: str) -> Iterator[str]:
    """The shortest pieces that can be normalised one by one."""
    start = 0
    for position in range(1, len(word)):
        character = word[position]
        if not combining(normalize("NFD", character)[0]):
            piece = word[start:position]
            if normalize("NFC", piece + character) == normalize("NFC", piece) + normalize("NFC", character):
                yield piece
                start = position
    yield word[start:]
