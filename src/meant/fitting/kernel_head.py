"""The head of `fast`: kernel ridge regression, plus the cosine to each intent's centroid."""

import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.quantize import Range
from meant.fitting.encoders.writer import GraphWriter
from meant.fitting.ridge import MOST_EXACT_ROWS, Kernel, Points, Solution, solve_exactly, solve_on_centres
from meant.fitting.rows import Rows, spread_over_intents
from meant.runtime.heads import GraphHead
from meant.runtime.part import File

_SHARPNESS = 2.5
_RIDGE = 0.1
_NGRAM_WEIGHTS = (0.3, 0.8)  # the second suits noisy text, and words that the encoder does not know
_CENTROID_WEIGHT = 0.45
_THIN_INTENT_BOOST = 1.4
_CENTRES = 6000
_TESTED_ROWS = 4000


def choose_kernel(rows: Rows, points: Points, baseline: float) -> Kernel:
    """Leans on n-grams more only where that wins clearly, row by row."""
    usual, wordier = (Kernel(_SHARPNESS / (1 - baseline), weight, _RIDGE) for weight in _NGRAM_WEIGHTS)
    targets = rows.targets.toarray()

    def right(kernel: Kernel) -> Floats:
        scores = solve_exactly(kernel, points, targets, rows.looseness).held_out
        return targets[np.arange(len(rows)), scores[:, :-1].argmax(axis=1)][rows.testable]

    gains = right(wordier) - right(usual)
    return wordier if gains.sum() > np.linalg.norm(gains) else usual


def solve(kernel: Kernel, rows: Rows, points: Points, seed: int) -> Solution:
    if len(rows) <= MOST_EXACT_ROWS:
        return solve_exactly(kernel, points, rows.targets.toarray(), rows.looseness)
    centres = spread_over_intents(rows, seed)[: max(_CENTRES, 2 * rows.targets.shape[1])]
    others = np.random.default_rng(seed).permutation(np.setdiff1d(np.arange(len(rows)), centres))
    tested = others[: min(_TESTED_ROWS, len(rows) // 10)]
    return solve_on_centres(kernel, points, rows.targets, rows.looseness, centres, tested)


class Centroids:
    """The cosine to an intent's mean vector steadies the ridge where examples are few."""

    def __init__(self, rows: Rows, vectors: Floats, baseline: float) -> None:
        trusted = rows.targets / rows.looseness[:, None]
        self.sums = (trusted.T @ vectors).astype(np.float32)
        self._baseline = np.float32(baseline)
        # The ridge gives an intent with few rows less than its due, so its centroid counts for more.
        thinness = 1 / np.maximum(trusted.sum(axis=0)[:-1], 1)
        weights = _CENTROID_WEIGHT * (1 + _THIN_INTENT_BOOST * np.maximum(thinness - np.median(thinness), 0))
        self._weights = (np.append(weights, 0) / (1 - baseline)).astype(
            np.float32
        )  # out of scope has no centre

    def layer(self) -> Affine:
        return Affine(unit_rows(self.sums) * self._weights[:, None], -self._baseline * self._weights)

    def held_out(self, vectors: Floats, targets: Floats) -> Floats:
        """The scores of training rows against the centroids that the other rows make."""
        products = vectors @ self.sums.T
        lengths = (self.sums**2).sum(axis=1) - 2 * targets * products + targets**2
        return ((products - targets) / np.sqrt(np.maximum(lengths, 1e-4)) - self._baseline) * self._weights


def build_head(centres: Floats, weights: Floats, sharpness: float, centroids: Centroids) -> GraphHead:
    """Centres are in int8: one text's time goes on reading them from memory."""
    writer = GraphWriter()
    seen = Range(centres.min(axis=0), centres.max(axis=0), centres.mean(axis=0))
    likeness = Affine(centres * np.float32(sharpness), np.full(len(centres), -sharpness, np.float32))
    (exponents,) = writer.linears("vectors", [likeness], seen)
    (linear,) = writer.linears("vectors", [centroids.layer()])
    writer.node("Add", writer.node("MatMul", writer.node("Exp", exponents), weights), linear, output="scores")
    return GraphHead(File(".onnx", writer.finish("vectors", ["scores"], ["texts"])))
