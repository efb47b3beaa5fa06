"""Batches with parts hidden at random, so that the slot network depends on no single feature."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from meant.core.arrays import Bools, Floats, Ints
from meant.fitting.slots.samples import STATE_STEP, Samples
from meant.runtime.slots.features import COLUMNS, IN_VALUE, NEXT, PAIR, PREVIOUS, SEEN, SHAPE, WORD

_STATE_DROPOUT = 0.3
_UNKNOWN_WORDS = 0.33
_BLANK_WORDS = 0.05
_COMMON_WORD_USES = 50  # such a word is hidden half as often as a new one
_UNCASED_TEXTS = 0.2
_UNLISTED_TEXTS = 0.33
_INTENTLESS_TEXTS = 0.2
_CONTEXT_FREE_TEXTS = 0.15
_VALUELESS_TEXTS = 0.15
_ASKED_TEXTS = 0.25
_MASKS = 4096


class Masks:
    """A pool of dropout masks. Drawing fresh ones would take longer than the network does."""

    def __init__(self, width: int, dropout: float, kept: np.generic, random: np.random.Generator) -> None:
        self._pool = (random.random((_MASKS, width), np.float32) >= dropout) * np.array(kept)
        self._random = random

    def draw(self, count: int) -> NDArray[Any]:
        return self._pool.take(self._random.integers(_MASKS, size=count), axis=0)


class Batch(NamedTuple):
    lengths: Ints
    firsts: Ints
    """Each text's first unit."""
    owners: Ints
    tags: Ints
    intents: Bools
    expected: Bools
    states: Floats
    features: Ints
    """Those in use, sorted. The first is always 0, which is no feature."""
    uses: sparse.csr_array
    """Units by `features`."""
    has_context: Bools
    """A column: False for a unit that must be tagged from its own features alone."""


class Collator:
    """Builds batches, with feature dropout."""

    def __init__(self, samples: Samples, random: np.random.Generator) -> None:
        self._samples, self._random = samples, random
        self._masks = Masks(samples.states.shape[1], _STATE_DROPOUT, np.int8(1), random)
        words = samples.features[:, WORD]
        self._commonness = 1 + (words > 0) * np.bincount(words)[words] / _COMMON_WORD_USES

    def collate(self, texts: Ints) -> Batch:
        samples = self._samples
        lengths = samples.bounds[texts + 1] - samples.bounds[texts]
        firsts = lengths.cumsum() - lengths
        owners = np.arange(len(texts)).repeat(lengths)
        units = np.arange(len(owners)) + (samples.bounds[texts] - firsts)[owners]
        shares = _UNCASED_TEXTS, _UNLISTED_TEXTS, _VALUELESS_TEXTS, _CONTEXT_FREE_TEXTS, _INTENTLESS_TEXTS
        chosen = self._random.random((len(shares), len(texts))) < np.array(shares)[:, None]
        (uncased, unlisted, valueless, context_free), intentless = chosen[:-1, owners], chosen[-1]
        chance = self._random.random(len(units)) * self._commonness[units]

        places = samples.features[units]
        places[uncased, SHAPE] = samples.uncased_shapes[units[uncased]]
        places[unlisted, SEEN:IN_VALUE] = 0
        places[valueless, IN_VALUE:] = 0
        _forget_words(places, chance < _UNKNOWN_WORDS)
        features, columns = np.unique(np.append(0, places), return_inverse=True)
        cells = np.ones(places.size, np.float32), columns[1:], np.arange(0, places.size + 1, COLUMNS)
        uses = sparse.csr_array(cells, (len(units), len(features)))

        kept = samples.states.take(units, axis=0) * self._masks.draw(len(units))
        kept[context_free | (chance < _BLANK_WORDS)] = 0
        states = kept.astype(np.float32)
        states *= STATE_STEP / (1 - _STATE_DROPOUT)
        intents = samples.intents[texts] & ~intentless[:, None]
        tags, expected, has_context = samples.tags[units], self._expected(texts), ~context_free[:, None]
        return Batch(lengths, firsts, owners, tags, intents, expected, states, features, uses, has_context)

    def _expected(self, texts: Ints) -> Bools:
        """Some texts without a context get a random one: a user may ignore the bot's question."""
        expected = self._samples.expected[texts]
        asked = np.flatnonzero(
            self._samples.lacks_context[texts] & (self._random.random(len(texts)) < _ASKED_TEXTS)
        )
        expected[asked, self._random.integers(expected.shape[1], size=len(asked))] = True
        return expected


def _forget_words(places: Ints, unknown: Bools) -> None:
    """Takes away every feature that a word which no example has would lack."""
    before, after = np.roll(unknown, -1), np.roll(unknown, 1)
    places[unknown, :SHAPE] = 0
    places[unknown | before, PAIR] = 0
    places[before, NEXT] = 0
    places[after, PREVIOUS] = 0
