"""The head of `fast`: kernel ridge regression, plus the cosine to each intent's centroid."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.quantize import Range
from meant.fitting.encoders.writer import GraphWriter
from meant.fitting.job import Job
from meant.fitting.kernel.centroids import Centroids
from meant.fitting.kernel.ridge import (
    MAX_EXACT_ROWS,
    Kernel,
    Points,
    Solution,
    solve_exactly,
    solve_on_centres,
)
from meant.fitting.ngrams import ngram_block, ngram_matrix
from meant.fitting.rows import Rows, stratified_order
from meant.fitting.validation.grouping import SortedRows, sort_rows
from meant.fitting.validation.held_out import HeldOut, is_clear_gain
from meant.runtime.classifying.blocks import EncoderBlock
from meant.runtime.classifying.calibration import SingleLabel
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.heads import GraphHead
from meant.runtime.classifying.scope import TopScore
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.storage.part import File
from meant.runtime.text.ngrams import Ngrams

_TRIAL_ROWS = 2000
_CENTRES = 6000
_TESTED_ROWS = 4000
_MAX_VALIDATION_SHARE = 0.2


class Solved(NamedTuple):
    classifier: Classifier
    """Its calibration is only the prior."""
    sorted: SortedRows
    tested: Ints
    """The positions of the `held_out` rows among the sorted ones."""
    held_out: HeldOut
    class_held_out: HeldOut | None
    """Rows as they score when their whole intent is left out. Only the exact solve gives them."""
    centroids: Centroids

    def tested_rows(self) -> Rows:
        return self.sorted.rows.take(self.tested)


class KernelSolver:
    """Solves for any rows, and encodes each text only once."""

    def __init__(self, encoder: Encoder, ngrams: Ngrams, job: Job) -> None:
        self.encoder, self.ngrams, self._seed = encoder, ngrams, job.seed
        hyper = job.hyperparameters
        if job.has_overlapping_intents:
            hyper = replace(hyper, ngram_weights=(hyper.overlapping_ngram_weight,) * 2, centroid_weight=0)
        self._hyper = hyper
        self.kernel = Kernel(hyper.gamma / (1 - encoder.baseline), hyper.ngram_weights[0], hyper.ridge)
        self._numbers: dict[str, int] = {}
        self._vectors = np.empty((0, encoder.width), np.float32)

    def vectors(self, texts: Sequence[str]) -> Floats:
        if new := [text for text in texts if text not in self._numbers]:
            self._numbers.update(zip(new, count(len(self._vectors))))
            self._vectors = np.concatenate([self._vectors, self.encoder.vectors(new)])
        return self._vectors[[self._numbers[text] for text in texts]]

    def tune(self, rows: Rows) -> None:
        """Takes the higher n-gram weight if it wins clearly in leave-one-out scores on a sample."""
        rows = rows.take(np.random.default_rng(self._seed).permutation(len(rows))[:_TRIAL_ROWS])
        if not rows.testable.any() or len(set(self._hyper.ngram_weights)) == 1:
            return
        points, targets = self._points(rows), rows.targets.toarray()

        def right(kernel: Kernel) -> Floats:
            scores = solve_exactly(kernel, points, targets, rows.sample_weight).held_out
            return targets[np.arange(len(rows)), scores[:, :-1].argmax(axis=1)][rows.testable]

        wordier = replace(self.kernel, ngram_weight=self._hyper.ngram_weights[1])
        if is_clear_gain(right(wordier) - right(self.kernel)):
            self.kernel = wordier

    def solve(self, rows: Rows, by_class: bool = True) -> Solved:
        """Fits a classifier. With `by_class` it also scores each row with its whole intent left out."""
        ordered, is_exact = sort_rows(rows), len(rows) <= MAX_EXACT_ROWS
        if not by_class:
            ordered = ordered._replace(classes=[])
        rows, points = ordered.rows, self._points(ordered.rows)
        solution = (self._exact if is_exact else self._approximate)(ordered, points)
        centres = points.take(solution.centres)
        assert centres.ngrams is not None
        centroids = Centroids(rows, points.vectors, self.encoder.baseline, self._hyper)
        writer = GraphWriter()
        near = kernel_scores(writer, "vectors", centres.vectors, solution.weights, self.kernel.gamma)
        (central,) = writer.linears("vectors", [centroids.layer()])
        ngram_weights = np.float32(self.kernel.ngram_weight) * (centres.ngrams.T @ solution.weights)
        classifier = Classifier(
            intent_count=rows.targets.shape[1] - 1,
            calibration=SingleLabel(self._hyper.logit_scale),
            scope_rule=TopScore(),
            blocks=[
                EncoderBlock(self.encoder, finished_head(writer, writer.node("Add", near, central))),
                ngram_block(self.ngrams, ngram_weights),
            ],
        )

        def with_centroids(ridge: Floats, positions: Ints) -> Floats:
            return ridge + centroids.held_out(points.vectors[positions], rows.targets[positions].toarray())

        fair = rows.testable[solution.tested]
        held_out = ordered.held_out(
            with_centroids(solution.held_out[fair], solution.tested[fair]), solution.tested[fair]
        )
        class_held_out = None
        if is_exact and by_class:
            decisions = with_centroids(solution.class_held_out, ordered.class_members())
            class_held_out = ordered.class_held_out(decisions)
        tested = solution.tested[(rows.testable & rows.in_scope)[solution.tested]]
        return Solved(classifier, ordered, tested, held_out, class_held_out, centroids)

    def _points(self, rows: Rows) -> Points:
        ngrams = ngram_matrix(self.ngrams, rows.texts)  # first, since building it takes twice its size
        return Points(self.vectors(rows.texts), ngrams)

    def _exact(self, ordered: SortedRows, points: Points) -> Solution:
        rows, groups, classes = ordered
        return solve_exactly(self.kernel, points, rows.targets.toarray(), rows.sample_weight, classes, groups)

    def _approximate(self, ordered: SortedRows, points: Points) -> Solution:
        rows, withheld = ordered.rows, ordered.validation_set(_TESTED_ROWS, _MAX_VALIDATION_SHARE, self._seed)
        tested = np.random.default_rng(self._seed).permutation(withheld)[:_TESTED_ROWS]
        spread = stratified_order(rows, self._seed)
        centres = spread[~np.isin(spread, tested)][: max(_CENTRES, 2 * rows.targets.shape[1])]
        return solve_on_centres(
            self.kernel, points, rows.targets, rows.sample_weight, centres, tested, withheld
        )


def kernel_scores(writer: GraphWriter, source: str, centres: Floats, weights: Floats, gamma: float) -> str:
    """Writes the RBF kernel and its weights.

    Centres are in int8, since reading them takes most of the time.
    """
    seen = Range(centres.min(axis=0), centres.max(axis=0), centres.mean(axis=0))
    exponent = Affine(centres * np.float32(gamma), np.full(len(centres), -gamma, np.float32))
    (exponents,) = writer.linears(source, [exponent], seen)
    return writer.node("MatMul", writer.node("Exp", exponents), weights)


def finished_head(writer: GraphWriter, scores: str) -> GraphHead:
    return GraphHead(File(".onnx", writer.finish("vectors", [scores], ["texts"])))
