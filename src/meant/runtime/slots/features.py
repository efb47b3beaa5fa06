"""What the network knows of a unit beside the encoder's states, as hashes: a model keeps no word."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from meant.core.arrays import Ints
from meant.runtime.slots.lexicon import Match
from meant.runtime.slots.phrases import fold, without_numbers
from meant.runtime.slots.units import Alignment, Units
from meant.runtime.slots.value_features import ValueSpan
from meant.runtime.storage.part import Part

WORD, PREFIX, SUFFIX, SHAPE, PAIR, PREVIOUS, NEXT, TOKENS, SEEN, LISTED = range(10)
"""The columns of `unit_features`. LISTED has two, for lists that overlap. A hash of 0 is no feature."""
IN_VALUE, VALUE_KIND = LISTED + 2, LISTED + 3
COLUMNS = VALUE_KIND + 1

LONGEST_PHRASE = 8
_COLUMN_STRIDE = 11  # saved models hold hashes that were made with it
_MULTIPLIER = 0x9E3779B1
_POWERS = np.full((LONGEST_PHRASE, 1), _MULTIPLIER, np.uint32).cumprod(axis=0, dtype=np.uint32)
_WITHIN_PHRASE = np.arange(LONGEST_PHRASE)[:, None]


def _hashed(code: int, column: int) -> int:
    return (code * _COLUMN_STRIDE + column) * _MULTIPLIER % 2**32


_TOKEN_HASHES = np.array([_hashed(code, TOKENS) for code in range(8)], np.uint32).reshape(4, 2)
"""By a unit's tokens after its first, and by whether it opens that one."""


@lru_cache(maxsize=1 << 16)
def _packed(piece: str) -> bytes:
    word = without_numbers(fold(piece))
    if piece[-1].isalpha():
        shape = piece[0].isspace(), piece.istitle(), piece.isupper(), min(len(word), 2)
    else:
        shape = piece[0].isspace(), word[0].isdigit(), word.isdigit(), min(len(word), 12) + 2
    affixes = (crc32(word[:3].encode(), 1), crc32(word[-3:].encode(), 2)) if word[3:] else (0, 0)
    return struct.pack("=4I", crc32(word.encode()), *affixes, crc32(bytes(shape), 3))


def spelling_features(pieces: Sequence[str]) -> Ints:
    """Units by the columns up to SHAPE."""
    return np.frombuffer(b"".join(map(_packed, pieces)), np.uint32).reshape(-1, SHAPE + 1)


def phrase_hashes(words: Ints, units: Units) -> Ints:
    """Sizes by units: the hash of the phrase that starts at a unit, from 1 to LONGEST_PHRASE units long."""
    positions = np.arange(len(words)) + _WITHIN_PHRASE
    hashes = (words.take(positions, mode="clip") * _POWERS).cumsum(axis=0, dtype=np.uint32)
    hashes[positions >= units.bounds[1:][units.owners]] = 0
    return hashes


def positions_in(known: Ints, hashes: Ints) -> Ints:
    """Each hash's place in the sorted `known`, which starts with 0. A hash that is not there gets place 0."""
    places = known.searchsorted(hashes, "right") - 1
    return places * (known[places] == hashes)


@dataclass(eq=False, repr=False)
class Gazetteer(Part, kind="gazetteer"):
    """The phrases that the examples mark as slots."""

    hashes: Ints
    """Sorted, and starting with 0."""
    classes: Ints
    """A number for each phrase's usual slot, and 0 for the first."""

    def find(self, phrases: Ints) -> Ints:
        """The class of each of `phrase_hashes`, or 0."""
        return self.classes[positions_in(self.hashes, phrases)]


def seen_feature(classes: Ints) -> Ints:
    """For each unit, the class of the longest known phrase around it, and its place in that phrase."""
    feature = [0] * classes.shape[1]
    extras, firsts = found = classes.nonzero()  # short phrases come first, and are written over
    for extra, first, number in zip(extras.tolist(), firsts.tolist(), classes[found].tolist(), strict=True):
        for within in range(extra + 1):
            feature[first + within] = _hashed(4 * number + 2 * (within == 0) + (within == extra), SEEN)
    return np.array(feature, np.uint32)


def unit_features(
    units: Units,
    alignment: Alignment,
    matches: Sequence[Sequence[Match]],
    values: Sequence[Sequence[ValueSpan]],
    gazetteer: Gazetteer,
) -> Ints:
    """Units by columns: the hash of each feature."""
    features = np.zeros((len(units), COLUMNS), np.uint32)
    features[:, : SHAPE + 1] = spelling_features(units.pieces)
    phrases = phrase_hashes(features[:, WORD], units)
    features[:, PAIR] = ~phrases[1]
    joined = phrases[1, :-1] != 0
    features[1:, PREVIOUS] = (phrases[0, :-1] + PREVIOUS) * joined
    features[:-1, NEXT] = (phrases[0, 1:] + NEXT) * joined
    features[:, TOKENS] = _TOKEN_HASHES[np.minimum(alignment.last - alignment.first, 3), alignment.opens]
    features[:, SEEN] = seen_feature(gazetteer.find(phrases))
    for unit, column, feature in chain(_listed_features(units, matches), _value_features(units, values)):
        features[unit, column] = feature
    return features


def _value_features(units: Units, values: Sequence[Sequence[ValueSpan]]) -> Iterator[tuple[int, int, int]]:
    for owner, own in enumerate(values):
        for start, end, kind in own:
            first, after = units.covering(owner, start, end)
            for unit in range(first, after):
                place = bytes((unit == first, unit == after - 1))
                yield unit, IN_VALUE, crc32(place, IN_VALUE)
                yield unit, VALUE_KIND, crc32(place + kind.encode(), VALUE_KIND)


def _listed_features(units: Units, matches: Sequence[Sequence[Match]]) -> Iterator[tuple[int, int, int]]:
    taken: dict[int, list[int]] = {}
    for owner, (start, end, entity, _) in ((row, match) for row, own in enumerate(matches) for match in own):
        first, after = units.covering(owner, start, end)
        for unit in range(first, after):
            others = taken.setdefault(unit, [])
            if entity not in others and len(others) < IN_VALUE - LISTED:
                feature = crc32(struct.pack("<I??", entity, unit == first, unit == after - 1), LISTED)
                yield unit, LISTED + len(others), feature
                others.append(entity)
