"""The contract of a scorer of units, and the two plain ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Bools, Floats
from meant.runtime.slots.lexicon import Match
from meant.runtime.slots.units import Alignment, Units
from meant.runtime.slots.value_features import ValueSpan
from meant.runtime.storage.part import Part

_FEW_ROWS = 64
_UNTHREADED = 500_000  # OpenBLAS keeps a product of up to so many multiplications on its caller's thread


def product(rows: Floats, weights: Floats) -> Floats:
    """`rows @ weights`. A few rows are multiplied in slices, since waking a thread would take longer."""
    if not 0 < len(rows) <= _FEW_ROWS:
        return rows @ weights
    step = max(_UNTHREADED // (len(rows) * weights.shape[1]), 1)
    total = rows[:, :step] @ weights[:step]
    for start in range(step, len(weights), step):
        total += rows[:, start : start + step] @ weights[start : start + step]
    return total


@dataclass
class ScorerInput:
    """What a scorer may look at."""

    units: Units
    alignment: Alignment
    states: Sequence[Floats]
    """Each text's token states in the tagger's layers."""
    intents: Bools
    """Texts by intents: the best one, and any other at 0.5 or more."""
    expected: Bools | None
    """Texts by labels: the slots that the bot has asked for."""
    matches: Sequence[Sequence[Match]]
    values: Sequence[Sequence[ValueSpan]]

    def projected(self, weights: Floats) -> Floats:
        """Every token's state times `weights`, as `alignment` numbers them, and then a row of zeros."""
        projected = np.zeros((sum(map(len, self.states)) + 1, weights.shape[1]), np.float32)
        done, waiting, size = 0, [], 0
        for position, states in enumerate(self.states, 1):
            waiting.append(states)
            size += len(states)
            if size >= 256 or position == len(self.states):  # few enough to be copied within the cache
                joined = np.concatenate(waiting) if waiting[1:] else states
                projected[done : done + size] = product(joined, weights)
                done, waiting, size = done + size, [], 0
        return projected


class UnitScorer(Part):
    def scores(self, given: ScorerInput) -> Floats:
        """Units by tags, as logits."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class LinearScorer(UnitScorer, kind="linear-unit-scorer"):
    """A linear layer on the state of each unit's first token."""

    weights: Floats
    """State width by tags."""
    bias: Floats

    def scores(self, given: ScorerInput) -> Floats:
        return given.projected(self.weights)[given.alignment.first] + self.bias


@dataclass(eq=False, repr=False)
class MeanScorer(UnitScorer, kind="mean-unit-scorer"):
    scorers: list[UnitScorer]

    def scores(self, given: ScorerInput) -> Floats:
        return np.mean([scorer.scores(given) for scorer in self.scorers], axis=0)
