"""Fits the margins at which a first stage's answers may stand for the full model's."""

from dataclasses import replace

import numpy as np

from meant.core.arrays import margin
from meant.fitting.cascade.first_stage import USUAL_SCALE, FirstStage, fit_first_stage
from meant.fitting.job import Fit
from meant.fitting.kernel.fitter import KernelFitter
from meant.fitting.kernel.solver import Solved
from meant.fitting.rows import Rows, spread_over_intents, to_rows
from meant.fitting.validation.held_out import HeldOut, held_out_on
from meant.runtime.classifying.cascade import Cascade
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.predictor import Predictor, Request

_FEWEST_ROWS = 1500
"""With fewer held-out rows, even no mistake at all would not show a loss to be small."""

_REJECT_LEVELS = (0, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3)
_MOST_LOST = 0.002
"""Of the texts that the first stage answers, the share that only the full model gets right."""
_MOST_LEAKED = 0.004
"""The share of unknown intents' texts that the full model turns away and the cascade answers."""
_ENOUGH_INTENTS = 75  # fewer say less about the unknown ones, and are allowed that much less of a leak
_LEAST_LEAD, _LEAST_SCOPE = 0.35, 0.3  # new texts stray further than held-out rows of clean data show
_LEAST_SETTLED = 0.2  # below this the first stage costs about what it saves
_SAMPLE_ROWS = 12_000


def with_first_stage(fit: Fit, fitter: KernelFitter) -> Predictor:
    """A cascade round the fitted classifier or, where the data cannot show one to be safe, that alone."""
    full, solved = fit.predictor, fitter.solved
    assert isinstance(full, Classifier)
    if len(solved.held_out.scope) < _FEWEST_ROWS or full.intent_count < 2:
        return full
    slotless = np.ones(len(solved.tested), bool)
    if full.tagger:
        slotless = ~full.tagger.could_tag(
            solved.tested_rows().texts, solved.held_out.scores.argmax(axis=1), Request()
        )
    if slotless.mean() < _LEAST_SETTLED:
        return full
    # Only the exact solve can leave an intent out, so large data teaches the first stage through a sample.
    exact = solved if solved.strangers else fitter.solver.solve(_untested_sample(solved, fitter.job.seed))
    first = fit_first_stage(fitter.encoder, exact.arranged, fitter.solver.vectors(exact.arranged.rows.texts))
    quick = first.held_out if exact is solved else held_out_on(first.classifier, solved.tested_rows())

    min_margin = _losing_little(solved.held_out, quick)
    thresholds = np.array([fit.decider.threshold(level) for level in _REJECT_LEVELS])
    shares = np.searchsorted(np.sort(solved.held_out.scope), thresholds) / len(quick.scope)
    min_scopes = np.maximum.accumulate([_leaking_little(exact, first, min_margin, each) for each in shares])
    eligible = (margin(quick.scores) >= min_margin) & slotless
    settled = eligible[:, None] & (quick.scope[:, None] >= min_scopes)
    worthwhile = settled.mean(axis=0) >= _LEAST_SETTLED
    if not worthwhile.any():
        return full
    seen = quick.with_dev(held_out_on(first.classifier, to_rows(fitter.job.dev, fitter.job.intents)))
    leading = margin(seen.scores) >= min_margin
    answered = HeldOut(seen.scores[leading], seen.scope[leading], seen.targets[leading])
    return Cascade(
        replace(first.classifier, calibration=answered.calibration(USUAL_SCALE)),
        full,
        min_margin,
        np.maximum(thresholds, -1e30)[worthwhile],
        min_scopes[worthwhile],
    )


def _untested_sample(solved: Solved, seed: int) -> Rows:
    rows = solved.arranged.rows
    order = spread_over_intents(rows, seed)
    return rows.take(order[~np.isin(order, solved.arranged.with_twins(solved.tested))][:_SAMPLE_ROWS])


def _losing_little(full: HeldOut, quick: HeldOut) -> float:
    """The least lead, with a standard error to spare. What only the first stage gets right is not counted."""
    leads = margin(quick.scores)
    order = np.argsort(-leads)
    lost = 1 + (full.right() & ~quick.right())[order].cumsum()
    is_safe = lost + np.sqrt(lost) <= _MOST_LOST * np.arange(len(lost))
    return max(float(leads[order][is_safe].min(initial=np.inf)), _LEAST_LEAD)


def _leaking_little(full: Solved, first: FirstStage, min_margin: float, rejected_share: float) -> float:
    """The least scope that texts of unknown intents can be expected to pass seldom enough."""
    assert full.strangers
    if rejected_share == 0:
        return _LEAST_SCOPE
    threshold = np.quantile(full.held_out.scope, rejected_share)
    slow, quick, among = full.strangers, first.strangers, len(full.strangers.scope)
    if among < _FEWEST_ROWS // 3:  # two intents, say: the in-scope rows that are turned away stand in instead
        slow, quick = full.held_out, first.held_out
        among = int((slow.scope < threshold).sum())
    allowed = _MOST_LEAKED * among * np.clip(full.classifier.intent_count / _ENOUGH_INTENTS, 0.25, 1)
    leaks = quick.scope[(slow.scope < threshold) & (margin(quick.scores) >= min_margin)]
    passed = np.sort(leaks)[::-1][max(int(allowed), 1) - 1 :]
    return max(float(passed.max(initial=0)) + 1e-6, _LEAST_SCOPE)
