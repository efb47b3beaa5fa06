"""What the network knows of a unit beside the encoder's states, as hashes: a model keeps no word."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np

from meant.core.arrays import Ints
from meant.runtime.part import Part
from meant.runtime.slots.lexicon import Match
from meant.runtime.slots.phrases import fold, without_numbers
from meant.runtime.slots.units import Alignment, Units

WORD, PREFIX, SUFFIX, SHAPE, PAIR, PREVIOUS, NEXT, TOKENS, SEEN, LISTED = range(10)
"""The columns of `unit_features`. LISTED has two, for lists that overlap. A hash of 0 is no feature."""
COLUMNS = LISTED + 2

LONGEST_PHRASE = 8
_MULTIPLIER = np.uint32(0x9E3779B1)
_POWERS = np.full((LONGEST_PHRASE, 1), _MULTIPLIER).cumprod(axis=0, dtype=np.uint32)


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
    positions = np.arange(len(words)) + np.arange(LONGEST_PHRASE)[:, None]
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
    feature = np.zeros(classes.shape[1], np.uint32)
    extras, firsts = classes.nonzero()  # short phrases come first, and are written over
    if not len(firsts):
        return feature
    sizes = extras + 1
    within = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
    places = 2 * (within == 0) + (within == extras.repeat(sizes))
    codes = 4 * classes[extras, firsts].repeat(sizes) + places
    feature[firsts.repeat(sizes) + within] = _hashed(codes, SEEN)
    return feature


def unit_features(
    units: Units, alignment: Alignment, matches: Sequence[Sequence[Match]], gazetteer: Gazetteer
) -> Ints:
    features = np.zeros((len(units), COLUMNS), np.uint32)
    features[:, : SHAPE + 1] = spelling_features(units.pieces)
    phrases = phrase_hashes(features[:, WORD], units)
    features[:, PAIR] = ~phrases[1]
    joined = phrases[1, :-1] != 0
    features[1:, PREVIOUS] = (phrases[0, :-1] + PREVIOUS) * joined
    features[:-1, NEXT] = (phrases[0, 1:] + NEXT) * joined
    features[:, TOKENS] = _hashed(
        2 * np.minimum(alignment.last - alignment.first, 3) + alignment.opens, TOKENS
    )
    features[:, SEEN] = seen_feature(gazetteer.find(phrases))
    for unit, column, feature in _listed_features(units, matches):
        features[unit, column] = feature
    return features


def _listed_features(units: Units, matches: Sequence[Sequence[Match]]) -> Iterator[tuple[int, int, int]]:
    spans = [(owner, *match[:3]) for owner, own in enumerate(matches) for match in own]
    if not spans:
        return
    owners, starts, ends, entities = np.array(spans).T
    firsts, afters = units.covering(owners, starts, ends)
    taken: dict[int, list[int]] = {}
    for first, after, entity in zip(firsts.tolist(), afters.tolist(), entities.tolist(), strict=True):
        for unit in range(first, after):
            others = taken.setdefault(unit, [])
            if entity not in others and len(others) < COLUMNS - LISTED:
                feature = crc32(struct.pack("<I??", entity, unit == first, unit == after - 1), LISTED)
                yield unit, LISTED + len(others), feature
                others.append(entity)


def _hashed(codes: Ints, column: int) -> Ints:
    return (codes * COLUMNS + column).astype(np.uint32) * _MULTIPLIER
