"""The scorer of `fast`: dilated convolutions over frozen token states, hashed features and the intent."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from meant.core.arrays import Bools, Floats, Ints
from meant.runtime.slots.features import Gazetteer, positions_in, unit_features
from meant.runtime.slots.scorers import ScorerInput, UnitScorer, product

_UNITS_AT_ONCE = 512  # what they gather then stays in a core's cache


def neighbours(owners: Ints, dilation: int) -> Ints:
    """For each unit: the one `dilation` before, itself, and the one after; `len(owners)` past its text."""
    positions = np.arange(len(owners))[:, None] + np.array([-dilation, 0, dilation])
    padded = np.full(len(owners) + dilation, -1)  # a negative position wraps round to the padding
    padded[: len(owners)] = owners
    positions[padded[positions] != owners[:, None]] = len(owners)
    return positions


@lru_cache(maxsize=512)
def _single_neighbours(length: int, dilation: int) -> Ints:
    return neighbours(np.zeros(length, np.intp), dilation)


def row_shares(chosen: Bools) -> Floats:
    """Weights that average the embeddings of what each row has."""
    return chosen / np.maximum(chosen.sum(axis=1, keepdims=True, dtype=np.float32), 1)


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
    dilations: list[int]
    kernels: list[Floats]
    """One for each dilation. Each adds to the units' vectors."""
    biases: list[Floats]
    """Of the input, of each kernel, and of the output."""
    output: Floats
    expected: Floats | None = None
    """A row for each label, added where the bot has asked for it."""

    @cached_property
    def _embeddings(self) -> Floats:
        return self.embeddings.astype(np.float32)

    def scores(self, given: ScorerInput) -> Floats:
        units, alignment = given.units, given.alignment
        hashes = unit_features(units, alignment, given.matches, given.values, self.gazetteer)
        features = positions_in(self.known, hashes)
        tokens = given.projected(self.projection)
        of_text = row_shares(given.intents) @ self.intents + self.biases[0]
        if given.expected is not None and self.expected is not None:
            of_text += row_shares(given.expected) @ self.expected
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
        is_single = len(units.texts) == len(parts) == 1
        for dilation, kernel, bias in zip(self.dilations, self.kernels, self.biases[1:-1], strict=True):
            around = (
                _single_neighbours(len(units), dilation) if is_single else neighbours(units.owners, dilation)
            )
            before = hidden.copy()
            for part in parts:
                added = product(before.take(around[part], axis=0).reshape(-1, len(kernel)), kernel)
                added += bias
                hidden[part] += np.maximum(added, 0, out=added)
        return product(hidden[:-1], self.output) + self.biases[-1]
