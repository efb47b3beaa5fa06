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
from meant.fitting.kernel.centroids import Centroids
from meant.fitting.kernel.ridge import (
    MOST_EXACT_ROWS,
    Kernel,
    Points,
    Solution,
    solve_exactly,
    solve_on_centres,
)
from meant.fitting.ngrams import ngram_block, ngram_matrix
from meant.fitting.rows import Rows, spread_over_intents
from meant.fitting.validation.grouping import Arranged, arrange
from meant.fitting.validation.held_out import HeldOut, is_clear_gain
from meant.runtime.classifying.blocks import EncoderBlock
from meant.runtime.classifying.calibration import SingleLabel
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.heads import GraphHead
from meant.runtime.classifying.scope import TopScore
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.storage.part import File
from meant.runtime.text.ngrams import Ngrams

USUAL_SCALE = 14.0
"""What turns this head's scores into logits, as a rule."""

_SHARPNESS = 2.5
_RIDGE = 0.1
_USUAL_NGRAM_WEIGHT = 0.3
_HIGHER_NGRAM_WEIGHT = 0.8  # suits noisy text, and words that the encoder does not know
_TRIAL_ROWS = 2000
_CENTRES = 6000
_TESTED_ROWS = 4000
_MOST_WITHHELD = 0.2


class Solved(NamedTuple):
    classifier: Classifier
    """Its calibration is only the usual one."""
    arranged: Arranged
    tested: Ints
    """The positions of the `held_out` rows among the arranged ones."""
    held_out: HeldOut
    strangers: HeldOut | None
    """Rows as they score when their whole intent is left out. Only the exact solve gives them."""

    def tested_rows(self) -> Rows:
        return self.arranged.rows.take(self.tested)


class KernelSolver:
    """Solves for any rows, and encodes each text only once."""

    def __init__(self, encoder: Encoder, ngrams: Ngrams, seed: int) -> None:
        self.encoder, self.ngrams, self._seed = encoder, ngrams, seed
        self.kernel = Kernel(_SHARPNESS / (1 - encoder.baseline), _USUAL_NGRAM_WEIGHT, _RIDGE)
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
        if is_clear_gain(right(wordier) - right(self.kernel)):
            self.kernel = wordier

    def solve(self, rows: Rows) -> Solved:
        arranged, is_exact = arrange(rows), len(rows) <= MOST_EXACT_ROWS
        rows, points = arranged.rows, self._points(arranged.rows)
        solution = (self._exact if is_exact else self._approximate)(arranged, points)
        centres = points.take(solution.centres)
        assert centres.ngrams is not None
        centroids = Centroids(rows, points.vectors, self.encoder.baseline)
        writer = GraphWriter()
        near = kernel_scores(writer, "vectors", centres.vectors, solution.weights, self.kernel.sharpness)
        (central,) = writer.linears("vectors", [centroids.layer()])
        ngram_weights = np.float32(self.kernel.ngram_weight) * (centres.ngrams.T @ solution.weights)
        classifier = Classifier(
            intent_count=rows.targets.shape[1] - 1,
            calibration=SingleLabel(USUAL_SCALE),
            scope_rule=TopScore(),
            blocks=[
                EncoderBlock(self.encoder, finished_head(writer, writer.node("Add", near, central))),
                ngram_block(self.ngrams, ngram_weights),
            ],
        )

        def with_centroids(ridge: Floats, positions: Ints) -> Floats:
            return ridge + centroids.held_out(points.vectors[positions], rows.targets[positions].toarray())

        held_out = arranged.held_out(with_centroids(solution.held_out, solution.tested), solution.tested)
        strangers = None
        if is_exact:
            strangers = arranged.strangers(with_centroids(solution.group_held_out, arranged.members()))
        tested = solution.tested[rows.testable[solution.tested]]
        return Solved(classifier, arranged, tested, held_out, strangers)

    def _points(self, rows: Rows) -> Points:
        ngrams = ngram_matrix(self.ngrams, rows.texts)  # first, since building it takes twice its size
        return Points(self.vectors(rows.texts), ngrams)

    def _exact(self, arranged: Arranged, points: Points) -> Solution:
        rows, twins, intents = arranged
        return solve_exactly(self.kernel, points, rows.targets.toarray(), rows.looseness, intents, twins)

    def _approximate(self, arranged: Arranged, points: Points) -> Solution:
        rows, withheld = arranged.rows, arranged.withheld(_TESTED_ROWS, _MOST_WITHHELD, self._seed)
        tested = np.random.default_rng(self._seed).permutation(withheld)[:_TESTED_ROWS]
        spread = spread_over_intents(rows, self._seed)
        centres = spread[~np.isin(spread, tested)][: max(_CENTRES, 2 * rows.targets.shape[1])]
        return solve_on_centres(self.kernel, points, rows.targets, rows.looseness, centres, tested, withheld)


def kernel_scores(
    writer: GraphWriter, source: str, centres: Floats, weights: Floats, sharpness: float
) -> str:
    """Centres are in int8: one text's time goes on reading them from memory."""
    seen = Range(centres.min(axis=0), centres.max(axis=0), centres.mean(axis=0))
    likeness = Affine(centres * np.float32(sharpness), np.full(len(centres), -sharpness, np.float32))
    (exponents,) = writer.linears(source, [likeness], seen)
    return writer.node("MatMul", writer.node("Exp", exponents), weights)


def finished_head(writer: GraphWriter, scores: str) -> GraphHead:
    return GraphHead(File(".onnx", writer.finish("vectors", [scores], ["texts"])))
