"""Fits calibrations to held-out scores. Priors keep them sane when rows are few or all right."""

import numpy as np
from scipy.optimize import brentq, minimize

from meant.core.arrays import Floats, sigmoid, softmax
from meant.runtime.classifying.calibration import MultiLabel, SingleLabel, label_features, margin_features

_LOG_SCALE_STD = 0.3  # of the prior
_LOG_SCALE_RANGE = 4.0


def fit_single_label(scores: Floats, targets: Floats, prior_scale: float) -> SingleLabel:
    """Temperature scaling, and then Platt scaling of the top probability."""
    scale = _fit_scale(scores, targets, prior_scale)
    right = targets[np.arange(len(scores)), scores.argmax(axis=1)] > 0
    weights = fit_log_odds(
        margin_features(scores * scale), right, SingleLabel(scale).margin_weights, np.array([0.7, 0.2, 0.1])
    )
    return SingleLabel(scale, weights)


def fit_multi_label(scores: Floats, targets: Floats, prior_scale: float) -> MultiLabel:
    features = label_features(scores)
    prior = np.array([-3, prior_scale, 0, 0])
    std = np.array([2, prior_scale, prior_scale / 2, 1])
    weights = fit_log_odds(features.reshape(-1, features.shape[-1]), targets.ravel() > 0, prior, std)
    weights[-1] = max(weights[-1], 0)  # or the best score might not rank first
    return MultiLabel(weights)


def fit_log_odds(
    features: Floats, outcomes: np.ndarray, prior: Floats, std: Floats, sample_weight: Floats | float = 1.0
) -> Floats:
    """Logistic regression with a normal prior on each weight."""
    features, precision = features.astype(np.float64), std**-2.0

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits, shift = features @ weights, weights - prior
        loss = (
            sample_weight * (np.logaddexp(0, logits) - outcomes * logits)
        ).sum() + precision @ shift**2 / 2
        return loss, (sample_weight * (sigmoid(logits) - outcomes)) @ features + precision * shift

    def hessian(weights: Floats) -> Floats:
        chances = sigmoid(features @ weights)
        return (features.T * (sample_weight * chances * (1 - chances))) @ features + np.diag(precision)

    return minimize(
        loss_and_gradient, prior.astype(np.float64), jac=True, hess=hessian, method="trust-exact"
    ).x


def _fit_scale(scores: Floats, targets: Floats, prior: float) -> float:
    """The factor from scores to logits with the least cross-entropy."""
    shares = targets / targets.sum(axis=1, keepdims=True)

    def slope(offset: float) -> float:
        logits = scores * np.float32(prior * np.exp(offset))
        return ((softmax(logits) - shares) * logits).sum() + offset / _LOG_SCALE_STD**2

    low, high = -_LOG_SCALE_RANGE, _LOG_SCALE_RANGE
    offset = low if slope(low) >= 0 else high if slope(high) <= 0 else brentq(slope, low, high, xtol=1e-4)
    return float(prior * np.exp(offset))
