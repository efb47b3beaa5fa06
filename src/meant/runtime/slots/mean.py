"""Several scorers of units as one."""

from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Floats
from meant.runtime.slots.tagger import Reading, UnitScorer


@dataclass(eq=False, repr=False)
class MeanScorer(UnitScorer, kind="mean-unit-scorer"):
    scorers: list[UnitScorer]

    def scores(self, reading: Reading) -> Floats:
        return np.mean([scorer.scores(reading) for scorer in self.scorers], axis=0)
