"""Fits calibrations to held-out scores. Priors keep them sane when rows are few or all right."""

import numpy as np

from meant.core.arrays import Floats, sigmoid, softmax
from meant.runtime.classifying.calibration import MultiLabel, SingleLabel, label_features, margin_features

_SCALE_DOUBT = 0.3  # the prior's standard deviation, on the logarithm of the scale


def fit_single_label(scores: Floats, targets: Floats, usual_scale: float) -> SingleLabel:
    scale = _fit_scale(scores, targets, usual_scale)
    right = targets[np.arange(len(scores)), scores.argmax(axis=1)] > 0
    weights = fit_log_odds(
        margin_features(scores * scale), right, SingleLabel(scale).margin_weights, np.array([0.7, 0.2, 0.1])
    )
    return SingleLabel(scale, weights)


def fit_multi_label(scores: Floats, targets: Floats, usual_scale: float) -> MultiLabel:
    features = label_features(scores)
    prior = np.array([-3, usual_scale, 0, 0])
    doubt = np.array([2, usual_scale, usual_scale / 2, 1])
    weights = fit_log_odds(features.reshape(-1, features.shape[-1]), targets.ravel() > 0, prior, doubt)
    weights[-1] = max(weights[-1], 0)  # or the best score might not rank first
    return MultiLabel(weights)


def fit_log_odds(features: Floats, outcomes: np.ndarray, prior: Floats, doubt: Floats) -> Floats:
    """Logistic regression with a normal prior on each weight, by damped Newton steps."""
    features = features.astype(np.float64)
    precision = doubt**-2.0

    def loss(weights: Floats) -> float:
        logits = features @ weights
        return (np.logaddexp(0, logits) - outcomes * logits).sum() + precision @ (weights - prior) ** 2 / 2

    weights = prior.astype(np.float64)
    for _ in range(50):
        chances = sigmoid(features @ weights)
        gradient = (chances - outcomes) @ features + precision * (weights - prior)
        step = np.linalg.solve(
            (features.T * chances * (1 - chances)) @ features + np.diag(precision), gradient
        )
        before = loss(weights)
        while np.abs(step).max() > 1e-5 and loss(weights - step) > before:
            step /= 2
        if np.abs(step).max() <= 1e-5:
            break
        weights = weights - step
    return weights


def _fit_scale(scores: Floats, targets: Floats, usual: float) -> float:
    """The loss has one minimum, so its slope is bisected."""
    shares = targets / targets.sum(axis=1, keepdims=True)
    low, high = -4.0, 4.0
    for _ in range(14):
        offset = (low + high) / 2
        logits = scores * np.float32(usual * np.exp(offset))
        slope = ((softmax(logits) - shares) * logits).sum() + offset / _SCALE_DOUBT**2
        low, high = (low, offset) if slope > 0 else (offset, high)
    return float(usual * np.exp(offset))
