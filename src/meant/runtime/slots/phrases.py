"""Finds the spellings of lookups and synonyms among a text's words, in time that no list's length affects."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple, Self
from unicodedata import normalize
from zlib import crc32

import numpy as np

from meant.core.arrays import Ints
from meant.core.text import canonical
from meant.runtime.slots.units import cut
from meant.runtime.storage.part import File, Part

_ACCENTS = re.compile("[\u0300-\u036f]")
_NUMBER = re.compile(r"\d[\d.,]+\d")
_SHORTEST_MISTYPED_WORD = 3
_SHORTEST_MISTYPED_PHRASE = 5


@lru_cache(maxsize=1 << 16)
def fold(unit: str) -> str:
    """A unit without its space, case or accents."""
    word = unit.lstrip().casefold()
    if word.isascii():
        return word
    return normalize("NFC", _ACCENTS.sub("", normalize("NFKD", word))).replace(" ", "") or word


def key_of(spelling: str) -> str:
    """Equal for spellings that match the same texts."""
    return " ".join(map(fold, cut(canonical(spelling))))


def digest(key: str) -> int:
    """What a model keeps of a phrase from the examples."""
    return crc32(without_numbers(key).encode())


def without_numbers(key: str) -> str:
    """All numbers of a length, from three digits, become one: a PIN could be found from its hash."""
    return _NUMBER.sub(lambda number: "0" * len(number[0]), key)


class Meaning(NamedTuple):
    entity: int
    """Its place in the lexicon, or -1 for a synonym under any slot."""
    value: str
    listed: bool
    """Whether it is from a lookup."""
    spelling: str
    """As the user wrote it, where case matters. Else empty."""


class Hit(NamedTuple):
    first: int
    after: int
    key: str
    mistyped: bool


@dataclass(eq=False, repr=False)
class Phrases(Part, kind="phrases"):
    table: File
    """JSON: each key's meanings, and the distinct words of the keys."""
    near_hashes: Ints
    """Sorted: of each word, whole and less each one letter. Two words one typo apart share a hash."""
    near_words: Ints

    @classmethod
    def of(cls, meanings: dict[str, list[Meaning]]) -> Self:
        long_enough = (key for key in meanings if len(key) >= _SHORTEST_MISTYPED_PHRASE)
        words = sorted({word for key in long_enough for word in key.split() if _can_be_mistyped(word)})
        hashes, owners = _near(words)
        order = hashes.argsort(kind="stable")
        table = json.dumps({"meanings": meanings, "words": words}).encode()
        return cls(File(".json", table), hashes[order], owners[order].astype(np.int32))

    @cached_property
    def _opened(self) -> tuple[dict[str, list[list[object]]], list[str], set[str]]:
        table = json.loads(self.table.data)
        beginnings = {
            beginning
            for key in table["meanings"]
            for beginning in (accumulate(key.split(), "{} {}".format) if " " in key else (key,))
        }
        return table["meanings"], table["words"], beginnings

    def meanings(self, key: str) -> list[Meaning]:
        return [Meaning._make(each) for each in self._opened[0].get(key, ())]

    def corrections(self, words: Iterable[str]) -> dict[str, list[str]]:
        """The lists' words that are one typo from each of these."""
        typed = [word for word in set(words) if _can_be_mistyped(word)]
        found: dict[str, list[str]] = {}
        if typed and len(self.near_hashes):
            hashes, owners = _near(typed)
            lows, highs = (
                self.near_hashes.searchsorted(hashes),
                self.near_hashes.searchsorted(hashes, "right"),
            )
            for index in (lows < highs).nonzero()[0].tolist():
                word = typed[owners[index]]
                near = (
                    self._opened[1][each] for each in self.near_words[lows[index] : highs[index]].tolist()
                )
                found.setdefault(word, []).extend(each for each in near if _one_typo_apart(word, each))
        return {word: sorted(set(near)) for word, near in found.items() if near}

    def hits(self, words: Sequence[str], corrections: dict[str, list[str]]) -> Iterator[Hit]:
        """Every run of `fold`ed words that is a key, as it stands or with one word corrected."""
        beginnings = self._opened[2]
        for first, word in enumerate(words):
            if word in beginnings or word in corrections:
                yield from self._hits_from(first, words, corrections)

    def _hits_from(
        self, first: int, words: Sequence[str], corrections: dict[str, list[str]]
    ) -> Iterator[Hit]:
        meanings, _, beginnings = self._opened
        open_ends = [("", False)]
        for position in range(first, len(words)):
            word = words[position]
            grown = [(start + word, mistyped) for start, mistyped in open_ends]
            if word in corrections and not open_ends[0][1]:
                grown += [(open_ends[0][0] + other, True) for other in corrections[word]]
            for key, mistyped in grown:
                if key in meanings and (not mistyped or len(key) >= _SHORTEST_MISTYPED_PHRASE):
                    yield Hit(first, position + 1, key, mistyped)
            if not (open_ends := [(key + " ", mistyped) for key, mistyped in grown if key in beginnings]):
                return


def _can_be_mistyped(word: str) -> bool:
    return len(word) >= _SHORTEST_MISTYPED_WORD and word[0].isalpha()


def _near(words: Sequence[str]) -> tuple[Ints, Ints]:
    forms = (word[:gap] + word[gap + 1 :] for word in words for gap in range(len(word) + 1))
    hashes = np.fromiter(map(crc32, map(str.encode, forms)), np.uint32)
    return hashes, np.arange(len(words)).repeat([len(word) + 1 for word in words])


def _one_typo_apart(one: str, other: str) -> bool:
    """A letter is missing, added, replaced, or swapped with the next."""
    same = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if same is None:
        return abs(len(one) - len(other)) == 1
    one, other = one[same:], other[same:]
    swapped = one[:2] == other[1::-1] and one[2:] == other[2:]
    return swapped or one[1:] in (other, other[1:]) or one == other[1:]
