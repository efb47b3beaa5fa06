"""Logistic regression on n-grams or on sentence vectors."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from meant.core.arrays import Floats
from meant.core.errors import UsageError
from meant.fitting.held_out import HeldOut, held_out_of, held_out_on
from meant.fitting.job import Fit, Job
from meant.fitting.ngrams import fit_ngrams, ngram_matrix, ngram_scorer
from meant.fitting.rows import Rows, folds, nonsense, to_rows
from meant.runtime.calibration import SingleLabel
from meant.runtime.classifier import Classifier
from meant.runtime.encoder import Encoder
from meant.runtime.heads import LinearHead
from meant.runtime.scope import TopScore

_FOLDS = 5
_ENOUGH_HELD_OUT = 1000


@dataclass(frozen=True)
class LogisticSettings:
    c: float = 30.0
    """The inverse of the penalty on the weights."""

    def __post_init__(self) -> None:
        if self.c == 0:
            raise UsageError("The setting c is 0. Give a number above 0.")


def fit_logistic_classifier(job: Job, encoder: Encoder | None, settings: LogisticSettings) -> Fit:
    """On the encoder's vectors or, with no encoder, on n-grams."""
    rows = to_rows(job.data.examples, job.intents).plus(to_rows(nonsense(), job.intents))
    c = settings.c
    if encoder:
        features: Floats | sparse.csr_array = encoder.vectors(rows.texts)
        c /= 1 - encoder.baseline
    else:
        ngrams = fit_ngrams(rows.texts, rows.targets.shape[1])
        features = ngram_matrix(ngrams, rows.texts)

    held_out = _cross_validate(features, rows, c, job.seed)
    classifier = Classifier(len(job.intents), SingleLabel(1.0), TopScore(), encoder)
    weights, bias = _regress(features, rows.targets, c)
    if encoder:
        classifier.head = LinearHead(weights, bias)
    else:
        classifier.ngrams = ngram_scorer(ngrams, weights, bias)
    held_out = held_out.with_dev(held_out_on(classifier, to_rows(job.dev, job.intents)))
    classifier.calibration = held_out.calibration()
    return Fit(
        classifier, held_out.decider(), held_out.estimate(job.intents), encoder.name if encoder else None
    )


def _regress(features: Any, targets: sparse.csr_array, c: float) -> tuple[Floats, Floats]:
    """Weights (features by columns) and biases. A row with several targets is shared among them."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    cells = targets.tocoo()
    # With far more features than rows, the usual solver spends its time on its own bookkeeping.
    solver = {"solver": "newton-cg", "tol": 5e-4} if features.shape[1] > 10 * features.shape[0] else {}
    # NumPy and SciPy each bring a thread pool, and the solver alternates between them; they fight for cores.
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        fitted = LogisticRegression(C=c, max_iter=200, **solver).fit(
            features[cells.row], cells.col, cells.data
        )
    weights = np.zeros((features.shape[1], targets.shape[1]), np.float32)
    bias = np.full(targets.shape[1], -30, np.float32)
    if len(fitted.classes_) == 2:  # scikit-learn then gives one column, of log odds
        weights[:, fitted.classes_] = fitted.coef_.T * [-0.5, 0.5]
        bias[fitted.classes_] = fitted.intercept_ * [-0.5, 0.5]
    else:
        weights[:, fitted.classes_], bias[fitted.classes_] = fitted.coef_.T, fitted.intercept_
    return weights, bias


def _cross_validate(features: Any, rows: Rows, c: float, seed: int) -> HeldOut:
    """Stops once enough rows have been held out, so that large data pays for one fold."""
    columns, tested = [np.empty((0, rows.targets.shape[1]), np.float32)], np.empty(0, int)
    for fold in folds(rows, _FOLDS, seed):
        if len(tested) < _ENOUGH_HELD_OUT:
            others = np.setdiff1d(np.arange(len(rows)), fold)
            weights, bias = _regress(features[others], rows.targets[others], c)
            columns.append(features[fold] @ weights + bias)
            tested = np.append(tested, fold)
    return held_out_of(np.concatenate(columns), rows.targets[tested].toarray())
