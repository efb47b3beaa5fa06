"""From scores to probabilities."""

from dataclasses import dataclass, field

import numpy as np

from meant.core.arrays import Floats, Ints, sigmoid
from meant.runtime.storage.part import Part


class Calibration(Part):
    def probabilities(self, scores: Floats) -> Floats:
        raise NotImplementedError


def margin_features(logits: Floats) -> Floats:
    """For each row: 1, the log odds of the best intent, and its logit."""
    _, top, _, rest = _against_best(logits)
    return np.array([np.ones_like(top), -np.log(rest), top]).T


def _against_best(logits: Floats) -> tuple[tuple[Ints, Ints], Floats, Floats, Floats]:
    """Where the best intents are, their logits, the other intents' odds against them, and their sum."""
    best = np.arange(len(logits)), logits.argmax(axis=1)
    top = logits[best]
    odds = np.exp(logits - top[:, None])
    odds[best] = 0
    return best, top, odds, odds.sum(axis=1) + 1e-9


@dataclass
class SingleLabel(Calibration, kind="single-label-calibration"):
    """A softmax, whose top probability is then corrected: a margin counts less when all scores are low."""

    scale: float
    margin_weights: Floats = field(default_factory=lambda: np.array([0.0, 1.0, 0.0]))

    def probabilities(self, scores: Floats) -> Floats:
        best, top, odds, rest = _against_best(scores * self.scale)
        bias, for_odds, for_top = self.margin_weights.tolist()
        confidence = sigmoid(bias - for_odds * np.log(rest, dtype=float) + for_top * top)
        probabilities = np.minimum(odds * ((1 - confidence) / rest)[:, None], 0.999 * confidence[:, None])
        probabilities[best] = confidence
        return probabilities


def label_features(scores: Floats) -> Floats:
    """For each row and intent: 1, its score, the row's best score, and whether it is the best."""
    top = scores.max(axis=1, keepdims=True)
    return np.stack(np.broadcast_arrays(np.float32(1), scores, top, scores == top), axis=-1)


@dataclass
class MultiLabel(Calibration, kind="multi-label-calibration"):
    """Each intent's own probability, from its score and the best intent's."""

    weights: Floats

    def probabilities(self, scores: Floats) -> Floats:
        return sigmoid(label_features(scores) @ self.weights)
