"""The scorer of `fast`: a few convolutions over frozen token states, hashed features and the intent."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from meant.core.arrays import Bools, Floats, Ints
from meant.runtime.slots.features import Gazetteer, positions_in, unit_features
from meant.runtime.slots.scorers import Clues, UnitScorer, product

_UNITS_AT_ONCE = 512  # what they gather then stays in a core's cache


def neighbours(owners: Ints, reach: int) -> Ints:
    """For each unit: the one `reach` before, itself, and the one after. Outside its text is `len(owners)`."""
    positions = np.arange(len(owners))[:, None] + np.array([-reach, 0, reach])
    padded = np.full(len(owners) + reach, -1)  # a negative position wraps round to the padding
    padded[: len(owners)] = owners
    positions[padded[positions] != owners[:, None]] = len(owners)
    return positions


@lru_cache(maxsize=512)
def _lone_neighbours(length: int, reach: int) -> Ints:
    return neighbours(np.zeros(length, np.intp), reach)


def intent_shares(intents: Bools) -> Floats:
    return intents / np.maximum(intents.sum(axis=1, keepdims=True, dtype=np.float32), 1)


@dataclass(eq=False, repr=False)
class SlotNetwork(UnitScorer, kind="slot-network"):
    projection: Floats
    """Applied to the sum of the states of a unit's first and last token."""
    known: Ints
    """The hashes of the features, sorted and starting with 0."""
    embeddings: Floats
    """A float16 row for each of `known`."""
    gazetteer: Gazetteer
    intents: Floats
    reaches: list[int]
    kernels: list[Floats]
    """One for each reach. Each adds to the units' vectors."""
    biases: list[Floats]
    """Of the input, of each kernel, and of the output."""
    output: Floats

    @cached_property
    def _embeddings(self) -> Floats:
        return self.embeddings.astype(np.float32)

    def scores(self, clues: Clues) -> Floats:
        units, alignment = clues.units, clues.alignment
        features = positions_in(self.known, unit_features(units, alignment, clues.matches, self.gazetteer))
        tokens = clues.projected(self.projection)
        of_text = intent_shares(clues.intents) @ self.intents + self.biases[0]
        parts = [
            slice(at, min(at + _UNITS_AT_ONCE, len(units))) for at in range(0, len(units), _UNITS_AT_ONCE)
        ]

        hidden = np.zeros((len(units) + 1, tokens.shape[1]), np.float32)
        for part in parts:
            summed = self._embeddings.take(features[part].T, axis=0).sum(axis=0)
            summed += tokens.take(alignment.first[part], axis=0)
            summed += tokens.take(alignment.last[part], axis=0)
            summed += of_text.take(units.owners[part], axis=0)
            np.maximum(summed, 0, out=hidden[part])
        is_lone = len(units.read) == len(parts) == 1
        for reach, kernel, bias in zip(self.reaches, self.kernels, self.biases[1:-1], strict=True):
            around = _lone_neighbours(len(units), reach) if is_lone else neighbours(units.owners, reach)
            before = hidden.copy()
            for part in parts:
                added = product(before.take(around[part], axis=0).reshape(-1, len(kernel)), kernel)
                added += bias
                hidden[part] += np.maximum(added, 0, out=added)
        return product(hidden[:-1], self.output) + self.biases[-1]
