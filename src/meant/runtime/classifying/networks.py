"""The heads and scope rules of fine-tuned models. They read a text's vector as pooled, not at unit length."""

from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Floats, softmax
from meant.runtime.classifying.heads import Head
from meant.runtime.classifying.scope import ScopeRule
from meant.runtime.encoding.encoder import Encoded
from meant.runtime.storage.part import Part


@dataclass(eq=False, repr=False)
class Dense(Part, kind="dense"):
    weights: Floats
    bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        return inputs @ self.weights + self.bias


@dataclass(eq=False, repr=False)
class DenseHead(Head, kind="dense-head"):
    output: Dense
    hidden: Dense | None = None
    """Followed by a ReLU."""

    def scores(self, encoded: Encoded) -> Floats:
        return self.output(np.maximum(self.hidden(encoded.pooled), 0) if self.hidden else encoded.pooled)


@dataclass(eq=False, repr=False)
class AdditiveHead(Head, kind="additive-head"):
    """w · tanh(A (text + label) + a) + b, with each label's part of the sum worked out ahead."""

    mixer: Dense
    labels: Floats
    weights: Floats
    bias: Floats

    def scores(self, encoded: Encoded) -> Floats:
        texts = self.mixer(encoded.pooled)
        return np.stack([np.tanh(text + self.labels) @ self.weights for text in texts]) + self.bias


@dataclass(eq=False, repr=False)
class CentroidHead(Head, kind="centroid-head"):
    """Minus the distance from a text's features to each intent's centroid."""

    hidden: Dense
    centroids: Floats

    def scores(self, encoded: Encoded) -> Floats:
        # Near a centroid the large terms below cancel, which takes double precision.
        features = np.maximum(self.hidden(encoded.pooled), 0).astype(np.float64)
        centroids = self.centroids.astype(np.float64)
        squares = (features**2).sum(axis=1)[:, None] - 2 * features @ centroids.T + (centroids**2).sum(axis=1)
        return -np.sqrt(np.maximum(squares, 0)).astype(np.float32)


@dataclass
class TopProbability(ScopeRule, kind="top-probability"):
    """How far the largest softmax probability is above a half."""

    def scope(self, scores: Floats, further: Floats) -> Floats:
        return softmax(scores).max(axis=1) - 0.5


@dataclass(eq=False, repr=False)
class IntentThresholds(ScopeRule, kind="intent-thresholds"):
    """How far the best intent's score is above that intent's own threshold."""

    thresholds: Floats

    def scope(self, scores: Floats, further: Floats) -> Floats:
        return scores.max(axis=1) - self.thresholds[scores.argmax(axis=1)]
