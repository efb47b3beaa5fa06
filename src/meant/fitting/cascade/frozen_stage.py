"""Puts the classifier of `fast` before a costlier one, to answer the texts that both would get right."""

import numpy as np

from meant.core.arrays import margin
from meant.fitting.cascade.margins import REJECT_LEVELS, scope_map
from meant.fitting.hyperparameters import Hyperparameters
from meant.fitting.job import Fit
from meant.fitting.validation.held_out import HeldOut
from meant.runtime.classifying.cascade import Cascade
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.predictor import Predictor


def with_frozen_stage(
    costly: Fit, frozen: Fit, slow: HeldOut, quick: HeldOut, limits: Hyperparameters
) -> Predictor:
    """A cascade of the two classifiers, or the costly one alone. `slow` and `quick` score the same rows."""
    assert isinstance(costly.predictor, Classifier)
    assert isinstance(frozen.predictor, Classifier)
    margins = margin(quick.scores)
    order = np.argsort(-margins)
    lost = (slow.right().astype(int) - quick.right())[order].cumsum()
    unsafe = margins[order][lost > limits.max_lost * len(order)]
    min_margin = max(float(unsafe.max(initial=0)) + 1e-6, limits.min_margin)
    if (eligible := margins >= min_margin).mean() < limits.min_settled:
        return costly.predictor
    thresholds, own = (
        np.array([fit.decider.threshold(level) for level in REJECT_LEVELS]) for fit in (costly, frozen)
    )
    return Cascade(
        frozen.predictor,
        costly.predictor,
        min_margin,
        np.maximum(thresholds, -1e30),
        np.maximum(own + limits.prior_scope_gap, limits.min_scope),
        scope_map(slow.scope[eligible], quick.scope[eligible]),
    )
