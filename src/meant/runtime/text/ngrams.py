"""Hashed word and character n-grams. A model keeps their buckets and weights, never their text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.core.scripts import UNSPACED
from meant.runtime.storage.part import Part

_BUCKET_BITS = 20
BUCKETS = 2 << _BUCKET_BITS
"""Words take the lower half, characters the upper."""

_LONGEST_CHARACTER_GRAM = 4
_MULTIPLIER = np.uint32(0x9E3779B1)
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
words_of = re.compile(f"(?:[^\\W{UNSPACED}]+|[{_MARKS}])+|[^\\s.,]").findall
# Overlapping n-grams could be chained back into a card or phone number.
_LONG_NUMBER = re.compile(r"\d(?:[ -]?\d){6,}")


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


def count_ngrams(texts: Sequence[str]) -> Counts:
    """Texts must be in `canonical` form."""
    lowered = [_LONG_NUMBER.sub("0000000", text).lower() for text in texts]
    keys = np.concatenate([_word_keys(lowered), _character_keys(lowered)])
    keys.sort()
    is_first = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:-1])
    edges = is_first.nonzero()[0]
    keys = keys[edges[:-1]]
    return Counts(keys >> (_BUCKET_BITS + 1), keys & (BUCKETS - 1), edges[1:] - edges[:-1])


def _bucket(hashes: Ints) -> Ints:
    return (hashes * _MULTIPLIER) >> (32 - _BUCKET_BITS)


def _word_keys(texts: Sequence[str]) -> Ints:
    """Words and pairs of words. An empty word opens each text, so that a first word is also a pair."""
    words = [["", *words_of(text)] for text in texts]
    hashes = np.fromiter(map(crc32, map(str.encode, chain.from_iterable(words))), np.uint32)
    bases = np.arange(0, len(texts) * BUCKETS, BUCKETS).repeat([len(each) for each in words])
    pairs = (hashes[:-1] + np.uint32(1)) * _MULTIPLIER + hashes[1:]
    keys = bases[1:] + _bucket(np.array([hashes[1:], pairs]))
    return keys[:, hashes[1:] != 0].ravel()


def _character_keys(texts: Sequence[str]) -> Ints:
    """Runs of 2 to `_LONGEST_CHARACTER_GRAM` characters, with a space at each end of the text."""
    tail = "\0" * (_LONGEST_CHARACTER_GRAM - 1)
    points = np.frombuffer(("".join([f" {text} \0" for text in texts]) + tail).encode("utf-32-le"), np.uint32)
    size = len(points) - len(tail)
    bases = np.arange(BUCKETS // 2, len(texts) * BUCKETS, BUCKETS).repeat([len(text) + 3 for text in texts])
    in_text = points != 0
    hashes, whole, keys = points[:size], in_text[:size], []
    for offset in range(1, _LONGEST_CHARACTER_GRAM):
        hashes = hashes * _MULTIPLIER + points[offset : size + offset]
        whole = whole & in_text[offset : size + offset]
        keys.append((bases + _bucket(hashes))[whole])
    return np.concatenate(keys)


@dataclass(eq=False, repr=False)
class Ngrams(Part, kind="ngrams"):
    """TF-IDF over the buckets that training kept."""

    buckets: Ints
    idf: Floats
    """Each bucket's inverse document frequency, and last that of a bucket that was not kept."""

    @cached_property
    def _columns(self) -> Ints:
        columns = np.full(BUCKETS, len(self.buckets), np.min_scalar_type(len(self.buckets)))
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    def vectorize(self, texts: Sequence[str]) -> SparseRows:
        """Words and characters weigh the same. Unknown n-grams count in the length, and dilute the rest."""
        counted = count_ngrams(texts)
        columns = self._columns[counted.buckets].astype(np.int32)
        values = (1 + np.log(counted.counts, dtype=np.float32)) * self.idf[columns]
        halves = 2 * counted.owners + (counted.buckets >> _BUCKET_BITS)
        values /= np.sqrt(2 * np.bincount(halves, values * values), dtype=np.float32)[halves]
        known = columns < len(self.buckets)
        return SparseRows(
            values[known], columns[known], counted.owners[known].searchsorted(np.arange(len(texts) + 1))
        )
