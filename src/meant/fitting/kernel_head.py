"""The head of `fast`: kernel ridge regression, plus the cosine to each intent's centroid."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, Ints, unit_rows
from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.quantize import Range
from meant.fitting.encoders.writer import GraphWriter
from meant.fitting.held_out import HeldOut, held_out_of
from meant.fitting.ngrams import ngram_matrix, ngram_scorer
from meant.fitting.ridge import MOST_EXACT_ROWS, Kernel, Points, Solution, solve_exactly, solve_on_centres
from meant.fitting.rows import Rows, spread_over_intents
from meant.fitting.twins import twin_leaders
from meant.runtime.calibration import SingleLabel
from meant.runtime.classifier import Classifier
from meant.runtime.encoder import TextEncoder
from meant.runtime.heads import GraphHead
from meant.runtime.ngrams import Ngrams
from meant.runtime.part import File
from meant.runtime.scope import TopScore

USUAL_SCALE = 14.0
"""What turns this head's scores into logits, as a rule."""

_SHARPNESS = 2.5
_RIDGE = 0.1
_USUAL_NGRAM_WEIGHT = 0.3
_HIGHER_NGRAM_WEIGHT = 0.8  # suits noisy text, and words that the encoder does not know
_CENTROID_WEIGHT = 0.45
_THIN_INTENT_BOOST = 1.4
_TRIAL_ROWS = 2000
_LARGEST_GROUP = 0.35
_CENTRES = 6000
_TESTED_ROWS = 4000


class Solved(NamedTuple):
    classifier: Classifier
    """Its calibration is only the usual one."""
    tested: Ints
    """The positions of the `held_out` rows."""
    held_out: HeldOut
    strangers: HeldOut | None
    """Rows as they score when their whole intent is left out."""


class KernelSolver:
    """Solves for any rows, and encodes each text only once."""

    def __init__(self, encoder: TextEncoder, ngrams: Ngrams, seed: int, kernel: Kernel | None = None) -> None:
        self.encoder, self.ngrams, self._seed = encoder, ngrams, seed
        self.kernel = kernel or Kernel(_SHARPNESS / (1 - encoder.baseline), _USUAL_NGRAM_WEIGHT, _RIDGE)
        self._numbers: dict[str, int] = {}
        self._vectors = np.empty((0, encoder.width), np.float32)

    def vectors(self, texts: Sequence[str]) -> Floats:
        if new := [text for text in texts if text not in self._numbers]:
            self._numbers.update(zip(new, count(len(self._vectors))))
            self._vectors = np.concatenate([self._vectors, self.encoder.vectors(new)])
        return self._vectors[[self._numbers[text] for text in texts]]

    def tune(self, rows: Rows) -> None:
        """Leans on n-grams more only where that wins clearly, row by row, on a sample."""
        rows = rows.take(np.random.default_rng(self._seed).permutation(len(rows))[:_TRIAL_ROWS])
        points, targets = self._points(rows), rows.targets.toarray()

        def right(kernel: Kernel) -> Floats:
            scores = solve_exactly(kernel, points, targets, rows.looseness).held_out
            return targets[np.arange(len(rows)), scores[:, :-1].argmax(axis=1)][rows.testable]

        wordier = replace(self.kernel, ngram_weight=_HIGHER_NGRAM_WEIGHT)
        gains = right(wordier) - right(self.kernel)
        if gains.sum() > np.linalg.norm(gains):
            self.kernel = wordier

    def solve(self, rows: Rows, with_strangers: bool = False) -> Solved:
        order = np.argsort(rows.targets.argmax(axis=1), kind="stable")
        twins: list[slice] = []
        if len(rows) <= MOST_EXACT_ROWS:
            leaders = twin_leaders(rows.take(order))
            order = order[np.argsort(leaders, kind="stable")]
            edges = np.flatnonzero(np.diff(np.sort(leaders), prepend=-1, append=-1)).tolist()
            twins = [slice(start, end) for start, end in pairwise(edges) if end - start > 1]
        rows = rows.take(order)
        groups = _intent_groups(rows) if with_strangers else []
        points = self._points(rows)
        solution = self._solution(rows, points, groups, twins)
        centres = points.take(solution.centres)
        centroids = Centroids(rows, points.vectors, self.encoder.baseline)
        ngram_weights = np.float32(self.kernel.ngram_weight) * (centres.ngrams.T @ solution.weights)
        classifier = Classifier(
            intent_count=rows.targets.shape[1] - 1,
            calibration=SingleLabel(USUAL_SCALE),
            scope_rule=TopScore(),
            encoder=self.encoder,
            head=_graph_head(centres.vectors, solution.weights, self.kernel.sharpness, centroids),
            ngrams=ngram_scorer(self.ngrams, ngram_weights),
        )

        def judged(positions: Ints, ridge: Floats, own_intent_known: bool) -> HeldOut:
            fair = rows.testable[positions]
            targets = rows.targets[positions[fair]].toarray()
            columns = ridge[fair] + centroids.held_out(points.vectors[positions[fair]], targets)
            return held_out_of(columns if own_intent_known else np.where(targets > 0, 0, columns), targets)

        strangers = None
        if with_strangers and solution.group_held_out is not None:
            members = np.array([row for group in groups for row in range(group.start, group.stop)], int)
            strangers = judged(members, solution.group_held_out, own_intent_known=False)
        tested = order[solution.tested[rows.testable[solution.tested]]]
        return Solved(
            classifier, tested, judged(solution.tested, solution.held_out, own_intent_known=True), strangers
        )

    def _points(self, rows: Rows) -> Points:
        return Points(self.vectors(rows.texts), ngram_matrix(self.ngrams, rows.texts))

    def _solution(self, rows: Rows, points: Points, groups: list[slice], twins: list[slice]) -> Solution:
        if len(rows) <= MOST_EXACT_ROWS:
            return solve_exactly(self.kernel, points, rows.targets.toarray(), rows.looseness, groups, twins)
        shuffled = np.random.default_rng(self._seed).permutation(np.flatnonzero(rows.testable))
        tested = shuffled[: min(_TESTED_ROWS, len(shuffled) // 5)]
        spread = spread_over_intents(rows, self._seed)
        centres = spread[~np.isin(spread, tested)][: max(_CENTRES, 2 * rows.targets.shape[1])]
        return solve_on_centres(self.kernel, points, rows.targets, rows.looseness, centres, tested)


def _intent_groups(rows: Rows) -> list[slice]:
    """Where each intent lies in rows sorted by intent. Without a very large one, little would be left."""
    bounds = np.searchsorted(rows.targets.argmax(axis=1), np.arange(rows.targets.shape[1])).tolist()
    return [
        slice(start, end) for start, end in pairwise(bounds) if 0 < end - start <= _LARGEST_GROUP * len(rows)
    ]


class Centroids:
    """The cosine to an intent's mean vector steadies the ridge where examples are few."""

    def __init__(self, rows: Rows, vectors: Floats, baseline: float) -> None:
        trusted = rows.targets / rows.looseness[:, None]
        self.sums = (trusted.T @ vectors).astype(np.float32)
        self._baseline = np.float32(baseline)
        # The ridge gives an intent with few rows less than its due, so its centroid counts for more.
        thinness = 1 / np.maximum(trusted.sum(axis=0)[:-1], 1)
        weights = _CENTROID_WEIGHT * (1 + _THIN_INTENT_BOOST * np.maximum(thinness - np.median(thinness), 0))
        self._weights = (np.pad(weights, (0, 1)) / (1 - baseline)).astype(
            np.float32
        )  # out of scope has no centre

    def layer(self) -> Affine:
        return Affine(unit_rows(self.sums) * self._weights[:, None], -self._baseline * self._weights)

    def held_out(self, vectors: Floats, targets: Floats) -> Floats:
        """The scores of training rows against the centroids that the other rows make."""
        products = vectors @ self.sums.T
        lengths = (self.sums**2).sum(axis=1) - 2 * targets * products + targets**2
        return ((products - targets) / np.sqrt(np.maximum(lengths, 1e-4)) - self._baseline) * self._weights


def _graph_head(centres: Floats, weights: Floats, sharpness: float, centroids: Centroids) -> GraphHead:
    """Centres are in int8: one text's time goes on reading them from memory."""
    writer = GraphWriter()
    seen = Range(centres.min(axis=0), centres.max(axis=0), centres.mean(axis=0))
    likeness = Affine(centres * np.float32(sharpness), np.full(len(centres), -sharpness, np.float32))
    (exponents,) = writer.linears("vectors", [likeness], seen)
    (linear,) = writer.linears("vectors", [centroids.layer()])
    writer.node("Add", writer.node("MatMul", writer.node("Exp", exponents), weights), linear, output="scores")
    return GraphHead(File(".onnx", writer.finish("vectors", ["scores"], ["texts"])))
