"""Hashed word and character n-grams. A model keeps their buckets and weights, never their text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.core.scripts import MARKS, UNSPACED
from meant.runtime.storage.part import Part

_MULTIPLIER = np.uint32(0x9E3779B1)
_WORD = f"(?:[^\\W{UNSPACED}]+|[{MARKS}])+|[^\\s.,]"
words_of = re.compile(_WORD).findall

# Anyone can try every PIN against the buckets, or chain overlapping n-grams into an address.
_SPACED = f"[^\\s@{UNSPACED}]"
_SIGNS = "_#$%&*!-"
_CODE = rf"[a-z\d{_SIGNS}]"
_MASKS = {
    f"(?<!{_SPACED}){_SPACED}*+@{_SPACED}+": "a@a",
    r"(?:https?://|www\.)[!-~]+": "www.a",
    rf"(?<!{_CODE})(?={_CODE}{{5}})(?=[\d{_SIGNS}]*+[a-z])[a-z{_SIGNS}]*+\d{_CODE}*+": "a0a0",
    r"\d(?:[ .,/-]{0,2}\d){6,}": "0000000",
    r"(?<!\d)(?!0000000)\d(?:[ .,/-]{0,2}\d){2,}": "0000",
}
_MAY_BE_MASKED = re.compile(r"[\d@]|://|www\.")


class Counts(NamedTuple):
    """Each text's distinct buckets, ordered by text."""

    owners: Ints
    buckets: Ints
    counts: Ints


class SparseRows(NamedTuple):
    """Row `i` is `values[bounds[i]:bounds[i + 1]]`, in those `columns`."""

    values: Floats
    columns: Ints
    bounds: Ints


@dataclass(eq=False, repr=False)
class Hasher(Part, kind="ngram-hasher"):
    """The hashing trick over words, pairs of words and runs of characters."""

    bucket_bits: int = 20
    longest_character_gram: int = 4
    word_pattern: str = _WORD
    masks: dict[str, str] = field(default_factory=_MASKS.copy)
    """Regular expressions for addresses, codes and numbers, each with the shape that is hashed instead."""

    @property
    def buckets(self) -> int:
        """Words take the lower half, and characters the upper."""
        return 2 << self.bucket_bits

    @cached_property
    def _words(self) -> re.Pattern[str]:
        return re.compile(self.word_pattern)

    def masked(self, text: str) -> str:
        text = text.lower()
        if _MAY_BE_MASKED.search(text):
            for pattern, shape in self.masks.items():
                text = re.sub(pattern, shape, text)
        return text

    def count(self, texts: Sequence[str]) -> Counts:
        """Counts the n-grams of texts in `canonical` form."""
        masked = [self.masked(text) for text in texts]
        keys = np.concatenate([self._word_keys(masked), self._character_keys(masked)])
        keys.sort()
        is_first = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=is_first[1:-1])
        edges = is_first.nonzero()[0]
        keys = keys[edges[:-1]]
        return Counts(keys >> (self.bucket_bits + 1), keys & (self.buckets - 1), edges[1:] - edges[:-1])

    def _bucket(self, hashes: Ints) -> Ints:
        return (hashes * _MULTIPLIER) >> (32 - self.bucket_bits)

    def _word_keys(self, texts: Sequence[str]) -> Ints:
        """Words and pairs of words. An empty word opens each text, so that a first word is also a pair."""
        words = [["", *self._words.findall(text)] for text in texts]
        hashes = np.fromiter(map(crc32, map(str.encode, chain.from_iterable(words))), np.uint32)
        bases = np.arange(0, len(texts) * self.buckets, self.buckets).repeat([len(each) for each in words])
        pairs = (hashes[:-1] + np.uint32(1)) * _MULTIPLIER + hashes[1:]
        keys = bases[1:] + self._bucket(np.array([hashes[1:], pairs]))
        return keys[:, hashes[1:] != 0].ravel()

    def _character_keys(self, texts: Sequence[str]) -> Ints:
        """Runs of 2 or more characters, with a space at each end of the text."""
        tail = "\0" * (self.longest_character_gram - 1)
        joined = "".join([f" {text} \0" for text in texts]) + tail
        points = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
        size = len(points) - len(tail)
        bases = np.arange(self.buckets // 2, len(texts) * self.buckets, self.buckets)
        bases = bases.repeat([len(text) + 3 for text in texts])
        in_text = points != 0
        hashes, whole, keys = points[:size], in_text[:size], []
        for offset in range(1, self.longest_character_gram):
            hashes = hashes * _MULTIPLIER + points[offset : size + offset]
            whole = whole & in_text[offset : size + offset]
            keys.append((bases + self._bucket(hashes))[whole])
        return np.concatenate(keys)


@dataclass(eq=False, repr=False)
class Ngrams(Part, kind="ngrams"):
    """TF-IDF over the buckets that training kept."""

    hasher: Hasher
    buckets: Ints
    idf: Floats
    """Each bucket's inverse document frequency, and last that of a bucket that was not kept."""

    @cached_property
    def _columns(self) -> Ints:
        columns = np.full(self.hasher.buckets, len(self.buckets), np.min_scalar_type(len(self.buckets)))
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    def vectorize(self, texts: Sequence[str]) -> SparseRows:
        """Words and characters weigh the same. Unknown n-grams count in the length, and dilute the rest."""
        counted = self.hasher.count(texts)
        columns = self._columns[counted.buckets].astype(np.int32)
        values = (1 + np.log(counted.counts, dtype=np.float32)) * self.idf[columns]
        halves = 2 * counted.owners + (counted.buckets >> self.hasher.bucket_bits)
        values /= np.sqrt(2 * np.bincount(halves, values * values), dtype=np.float32)[halves]
        known = columns < len(self.buckets)
        return SparseRows(
            values[known], columns[known], counted.owners[known].searchsorted(np.arange(len(texts) + 1))
        )
