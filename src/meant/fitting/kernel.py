"""The head of `fast`: kernel ridge regression, plus each intent's centroid."""


import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.fitting.held_out import SHARES, HeldOut, held_out_of
from meant.fitting.job import Fit, Job
from meant.fitting.labels import label_examples
from meant.fitting.ngrams import fit_ngrams, ngram_matrix
from meant.fitting.ridge import MOST_EXACT_ROWS, Kernel, Points, Solution, solve_exactly, solve_on_centres
from meant.fitting.rows import Rows, nonsense, spread_over_intents, to_rows
from meant.runtime.classifier import Classifier
from meant.runtime.encoder import Encoder
from meant.runtime.heads import KernelHead, LinearHead
from meant.runtime.ngrams import NgramScorer
from meant.runtime.scope import TopScore

_SHARPNESS = 2.5
_RIDGE = 0.1
_NGRAM_WEIGHTS = (0.3, 0.8)  # the second suits noisy text, and words that the encoder does not know
_CENTROID_WEIGHT = 0.35
_TRIAL_ROWS = 2500
_CENTRES = 6000
_TESTED_ROWS = 4000
_USUAL_SCALE = 9.0
_USUAL_SCOPE = np.interp(SHARES, (0, 0.05, 0.2, 0.5, 1), (0.0, 0.15, 0.35, 0.6, 1.2))


def fit_kernel_classifier(job: Job, encoder: Encoder) -> Fit:
    rows = to_rows(job.data.examples, job.intents).plus([*label_examples(job), *nonsense()], job.intents)
    ngrams = fit_ngrams(rows.texts, rows.targets.shape[1])
    points = Points(encoder.vectors(rows.texts), ngram_matrix(ngrams, rows.texts))
    kernel = _choose_kernel(rows, points, encoder.baseline, job.seed)
    solution = _solve(kernel, rows, points, job.seed)
    centres = points.take(solution.centres)

    sums = rows.targets.T @ points.vectors
    held_out = _held_out(solution, rows, points.vectors, sums, encoder.baseline)
    classifier = Classifier(
        intent_count=len(job.intents),
        calibration=held_out.calibration(_USUAL_SCALE),
        scope_rule=TopScore(),
        encoder=encoder,
        head=KernelHead(
            centres.vectors, solution.weights, kernel.sharpness, _centroid_head(sums, encoder.baseline)
        ),
        ngrams=NgramScorer(ngrams, np.float32(kernel.ngram_weight) * (centres.ngrams.T @ solution.weights)),
    )
    return Fit(
        classifier, held_out.decider(usual_scope=_USUAL_SCOPE), held_out.estimate(job.intents), encoder.name
    )


def _choose_kernel(rows: Rows, points: Points, baseline: float, seed: int) -> Kernel:
    """Leans on n-grams more only where that wins clearly, row by row, on a sample."""
    usual, wordier = (Kernel(_SHARPNESS / (1 - baseline), weight, _RIDGE) for weight in _NGRAM_WEIGHTS)
    sample = np.random.default_rng(seed).permutation(len(rows))[:_TRIAL_ROWS]
    trial, targets = rows.take(sample), rows.targets[sample].toarray()

    def right(kernel: Kernel) -> Floats:
        scores = solve_exactly(kernel, points.take(sample), targets, trial.looseness).held_out
        return targets[np.arange(len(sample)), scores[:, :-1].argmax(axis=1)][trial.testable]

    gains = right(wordier) - right(usual)
    return wordier if gains.sum() > np.linalg.norm(gains) else usual


def _solve(kernel: Kernel, rows: Rows, points: Points, seed: int) -> Solution:
    if len(rows) <= MOST_EXACT_ROWS:
        return solve_exactly(kernel, points, rows.targets.toarray(), rows.looseness)
    centres = spread_over_intents(rows, seed)[: max(_CENTRES, 2 * rows.targets.shape[1])]
    others = np.random.default_rng(seed).permutation(np.setdiff1d(np.arange(len(rows)), centres))
    tested = others[: min(_TESTED_ROWS, len(rows) // 10)]
    return solve_on_centres(kernel, points, rows.targets, rows.looseness, centres, tested)


def _centroid_head(sums: Floats, baseline: float) -> LinearHead:
    """The cosine to each intent's mean vector steadies the ridge where examples are few."""
    weights = _centroid_weights(len(sums), baseline)
    return LinearHead(np.ascontiguousarray(unit_rows(sums).T * weights), -np.float32(baseline) * weights)


def _centroid_weights(columns: int, baseline: float) -> Floats:
    weights = np.full(columns, _CENTROID_WEIGHT / (1 - baseline), np.float32)
    weights[-1] = 0  # out-of-scope texts have no common centre
    return weights


def _held_out(solution: Solution, rows: Rows, vectors: Floats, sums: Floats, baseline: float) -> HeldOut:
    fair = rows.testable[solution.tested]
    tested = solution.tested[fair]
    targets = rows.targets[tested].toarray()
    # Each row's cosine to the centroids that the other rows make.
    products = vectors[tested] @ sums.T
    lengths = (sums * sums).sum(axis=1) - 2 * targets * products + targets**2
    cosines = (products - targets) / np.sqrt(np.maximum(lengths, 1e-6))
    columns = solution.held_out[fair] + (cosines - baseline) * _centroid_weights(len(sums), baseline)
    return held_out_of(columns, targets)
