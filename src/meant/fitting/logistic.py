"""Logistic regression on n-grams or on sentence vectors."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from meant.core.arrays import Floats, Ints
from meant.core.errors import UsageError
from meant.fitting.augmentation.nonsense import nonsense
from meant.fitting.job import Fit, Job
from meant.fitting.ngrams import fit_ngrams, ngram_block, ngram_matrix
from meant.fitting.rows import Rows, to_rows
from meant.fitting.validation.grouping import stratified_folds
from meant.fitting.validation.held_out import HeldOut, held_out_of, held_out_on
from meant.fitting.validation.near_duplicates import with_near_duplicates_grouped
from meant.runtime.classifying.blocks import EncoderBlock
from meant.runtime.classifying.calibration import SingleLabel
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.heads import LinearHead
from meant.runtime.classifying.scope import TopScore
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.encoding.session import on_all_cores

_FOLDS = 5
_ENOUGH_HELD_OUT = 1000
_ROWS_FOR_SAMPLING = 2500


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

    weights, bias, held_out = _fit_and_test(features, rows, c, job.seed)
    block = (
        EncoderBlock(encoder, LinearHead(weights, bias)) if encoder else ngram_block(ngrams, weights, bias)
    )
    classifier = Classifier(len(job.intents), SingleLabel(1.0), TopScore(), [block])
    held_out = held_out.with_dev(held_out_on(classifier, to_rows(job.dev, job.intents)))
    classifier.calibration = held_out.calibration()
    return Fit(
        classifier,
        held_out.decider(),
        held_out.estimate(job.intents),
        encoder.name if encoder else None,
        held_out=held_out,
    )


def _fit_and_test(features: Any, rows: Rows, c: float, seed: int) -> tuple[Floats, Floats, HeldOut]:
    """The weights and biases from all rows, and the scores of as many folds as hold enough rows."""
    import sklearn.linear_model  # noqa: F401  its libraries must be loaded before their threads are limited
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    folds = stratified_folds(with_near_duplicates_grouped(rows), _FOLDS, seed)
    folds = folds[: 1 + np.searchsorted(np.cumsum([len(fold) for fold in folds]), _ENOUGH_HELD_OUT)]

    def without(fold: Ints) -> tuple[Floats, Floats, HeldOut]:
        others = np.setdiff1d(np.arange(len(rows)), fold)
        weights, bias = _regress(features[others], rows.targets[others], c)
        return weights, bias, held_out_of(features[fold] @ weights + bias, rows.targets[fold].toarray())

    # One fit gains nothing from threads: NumPy's and SciPy's fight for the cores.
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        warnings.filterwarnings("ignore", "(?i).*line search")
        fits = on_all_cores(without, [np.empty(0, int), *folds])
    return *fits[0][:2], HeldOut.joined([held_out for _, _, held_out in fits])


def _regress(features: Any, targets: sparse.csr_array, c: float) -> tuple[Floats, Floats]:
    """Weights (features by columns) and biases. A row with several targets is shared among them."""
    from sklearn.linear_model import LogisticRegression

    cells = targets.tocoo()
    scale = np.float32(c**0.5)  # larger features are a lighter penalty, whatever scikit-learn calls that
    fitted = LogisticRegression(**_solver(features)).fit(features[cells.row] * scale, cells.col, cells.data)
    weights = np.zeros((features.shape[1], targets.shape[1]), np.float32)
    bias = np.full(targets.shape[1], -30, np.float32)
    if len(fitted.classes_) == 2:  # scikit-learn then gives one column, of log odds
        weights[:, fitted.classes_] = fitted.coef_.T * [-0.5, 0.5]
        bias[fitted.classes_] = fitted.intercept_ * [-0.5, 0.5]
    else:
        weights[:, fitted.classes_], bias[fitted.classes_] = fitted.coef_.T, fitted.intercept_
    return weights * scale, bias


def _solver(features: Any) -> dict[str, Any]:
    """On many sparse features, the usual solver spends its time on its own bookkeeping."""
    if not sparse.issparse(features):
        return {"max_iter": 200}
    if features.shape[0] < _ROWS_FOR_SAMPLING:
        return {"solver": "newton-cg", "tol": 1e-3}
    return {"solver": "sag", "max_iter": 20, "random_state": 0}
