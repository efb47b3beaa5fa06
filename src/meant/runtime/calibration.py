"""From scores to probabilities."""

from dataclasses import dataclass, field

import numpy as np

from meant.core.arrays import Floats, sigmoid, softmax
from meant.runtime.part import Part


class Calibration(Part):
    def probabilities(self, scores: Floats) -> Floats:
        raise NotImplementedError


def lead_features(logits: Floats) -> Floats:
    """For each row: 1, the log odds of the best intent, and its logit."""
    top = logits.max(axis=1)
    rest = np.exp(logits - top[:, None], dtype=np.float64).sum(axis=1) - 1
    return np.array([np.ones_like(top), -np.log(rest + 1e-9), top]).T


@dataclass
class SingleLabel(Calibration, kind="single-label-calibration"):
    """A softmax, whose top probability is then corrected: a lead counts for less when all scores are low."""

    scale: float
    lead_weights: Floats = field(default_factory=lambda: np.array([0.0, 1.0, 0.0]))

    def probabilities(self, scores: Floats) -> Floats:
        logits = scores * self.scale
        best = np.arange(len(logits)), logits.argmax(axis=1)
        confidence = sigmoid(lead_features(logits) @ self.lead_weights)[:, None]
        ruled_out = logits < logits[best][:, None] - 500
        logits[best] = -1e9
        others = np.where(ruled_out, 0, softmax(logits)) * (1 - confidence)
        probabilities = np.minimum(others, 0.999 * confidence)
        probabilities[best] = confidence[:, 0]
        return probabilities


def label_features(scores: Floats) -> Floats:
    """For each row and intent: 1, its score, the row's best score, and whether it is the best."""
    top = scores.max(axis=1, keepdims=True)
    return np.stack(np.broadcast_arrays(np.float32(1), scores, top, scores == top), axis=-1)


@dataclass
class MultiLabel(Calibration, kind="multi-label-calibration"):
    """Each intent's own probability. Intents share a text's scores, so each is judged beside the best."""

    weights: Floats

    def probabilities(self, scores: Floats) -> Floats:
        return sigmoid(label_features(scores) @ self.weights)
