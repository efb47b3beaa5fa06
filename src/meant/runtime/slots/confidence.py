"""From the CRF's probability of a slot to the share of such slots that are right."""

import math
from dataclasses import dataclass

from meant.runtime.storage.part import Part

_EPSILON = 1e-5  # nearer to 0 or 1, float32 probabilities differ from batch to batch


def log_odds(probability: float) -> float:
    kept = min(max(probability, _EPSILON), 1 - _EPSILON)
    return math.log(kept / (1 - kept))


@dataclass(frozen=True)
class SlotCalibration(Part, kind="slot-calibration"):
    """A straight line on the log odds (Platt 1999)."""

    offset: float
    slope: float

    def confidence(self, probability: float) -> float:
        return 0.5 + 0.5 * math.tanh((self.offset + self.slope * log_odds(probability)) / 2)
