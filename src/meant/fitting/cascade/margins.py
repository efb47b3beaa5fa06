"""Fits the margins at which a first stage's answers may stand for the full model's."""

from dataclasses import replace

import numpy as np

from meant.core.arrays import Floats, margin
from meant.fitting.cascade.first_stage import FirstStage, fit_first_stage
from meant.fitting.hyperparameters import Hyperparameters
from meant.fitting.job import Job
from meant.fitting.kernel.pipeline import KernelFit
from meant.fitting.kernel.solver import Solved
from meant.fitting.rows import Rows, stratified_order, to_rows
from meant.fitting.thresholds.rejection import default_share
from meant.fitting.validation.held_out import HeldOut, held_out_on
from meant.runtime.classifying.cascade import Cascade
from meant.runtime.predictor import Predictor, Request

_MIN_ROWS = 1500
"""With fewer held-out rows, even no mistake at all would not show a loss to be small, so priors stand in."""
_MIN_ROWS_FOR_PRIORS = 200  # they were measured on no smaller bots

REJECT_LEVELS = (0, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_ENOUGH_INTENTS = 75  # fewer say less about the unknown ones, and are allowed that much less of a leak
_SAMPLE_ROWS = 12_000


def can_fit_margins(job: Job) -> bool:
    """Whether leave-one-out scores can show what is safe.

    Concatenated and pseudo-labelled rows spoil them.
    """
    spare = len(job.data.examples) - len(job.intents)
    return spare >= _MIN_ROWS // 2 and not (job.unlabelled or job.data.is_multi_label)


def with_first_stage(kernel: KernelFit) -> Predictor:
    """A cascade round the fitted classifier or, where too few texts would skip the encoder, that alone."""
    fit, full, learner, solved = kernel
    job, solver, limits = learner.job, learner.solver, learner.job.hyperparameters
    if len(solved.held_out.scope) < _MIN_ROWS_FOR_PRIORS or full.intent_count < 2:
        return full
    slotless = np.ones(len(solved.tested), bool)
    if full.tagger:
        best = solved.held_out.scores.argmax(axis=1)
        slotless = ~full.tagger.could_tag(solved.tested_rows().texts, best, Request())
    if slotless.mean() < limits.min_settled:
        return full
    # Only the exact solve can leave an intent out, so large data teaches the first stage through a sample.
    is_fitted = can_fit_margins(job) and len(solved.held_out.scope) >= _MIN_ROWS
    is_large = len(solved.tested) < np.sum(solved.sorted.rows.testable & solved.sorted.rows.in_scope)
    exact = solver.solve(_untested_sample(solved, job.seed), is_fitted) if is_large else solved
    first = fit_first_stage(solver.encoder, exact.sorted, solver.vectors(exact.sorted.rows.texts), limits)
    quick = first.held_out if exact is solved else held_out_on(first.classifier, solved.tested_rows())

    thresholds = np.array(
        [fit.decider.threshold(level) for level in sorted({*REJECT_LEVELS, default_share(job)})]
    )
    if is_fitted:
        min_margin = _safe_margin(solved.held_out, quick, limits)
        shares = np.searchsorted(np.sort(solved.held_out.scope), thresholds) / len(quick.scope)
        min_scopes = np.maximum.accumulate(
            [_safe_scope(exact, first, min_margin, each, limits) for each in shares]
        )
    else:
        min_margin = limits.prior_margins[job.data.is_multi_label]
        min_scopes = np.maximum(thresholds, limits.min_scope) + limits.prior_scope_gap
    eligible = (margin(quick.scores) >= min_margin) & slotless
    settled = eligible[:, None] & (quick.scope[:, None] >= min_scopes)
    worthwhile = settled.mean(axis=0) >= limits.min_settled
    if not worthwhile.any():
        return full
    seen = quick.with_dev(held_out_on(first.classifier, to_rows(job.dev, job.intents)))
    answered = seen.take(margin(seen.scores) >= min_margin)
    return Cascade(
        replace(first.classifier, calibration=answered.calibration(limits.first_stage_logit_scale)),
        full,
        min_margin,
        np.maximum(thresholds, -1e30)[worthwhile],
        min_scopes[worthwhile],
        scope_map(solved.held_out.scope[eligible], quick.scope[eligible]),
    )


def scope_map(full: Floats, quick: Floats) -> list[float]:
    """The offset and factor that give the first stage's scopes the full model's mean and spread."""
    factor = full.std() / max(quick.std(), 1e-6)
    return [float(full.mean() - factor * quick.mean()), float(factor)]


def _untested_sample(solved: Solved, seed: int) -> Rows:
    rows = solved.sorted.rows
    order = stratified_order(rows, seed)
    return rows.take(order[~np.isin(order, solved.sorted.whole_groups(solved.tested))][:_SAMPLE_ROWS])


def _safe_margin(full: HeldOut, quick: HeldOut, limits: Hyperparameters) -> float:
    """The least margin that loses few answers, with a standard error to spare. Gains are not counted."""
    margins = margin(quick.scores)
    order = np.argsort(-margins)
    lost = 1 + (full.right() & ~quick.right())[order].cumsum()
    is_safe = lost + np.sqrt(lost) <= limits.max_lost * np.arange(len(lost))
    return max(float(margins[order][is_safe].min(initial=np.inf)), limits.min_margin)


def _safe_scope(
    full: Solved, first: FirstStage, min_margin: float, rejected_share: float, limits: Hyperparameters
) -> float:
    """The least scope that texts of unknown intents can be expected to pass seldom enough."""
    assert full.class_held_out
    if rejected_share == 0:
        return limits.min_scope
    threshold = np.quantile(full.held_out.scope, rejected_share)
    slow, quick, among = full.class_held_out, first.class_held_out, len(full.class_held_out.scope)
    if among < _MIN_ROWS // 3:  # two intents, say: the in-scope rows that are rejected stand in instead
        slow, quick = full.held_out, first.held_out
        among = int((slow.scope < threshold).sum())
    allowed = limits.max_leaked * among * np.clip(full.classifier.intent_count / _ENOUGH_INTENTS, 0.25, 1)
    leaks = quick.scope[(slow.scope < threshold) & (margin(quick.scores) >= min_margin)]
    passed = np.sort(leaks)[::-1][max(int(allowed), 1) - 1 :]
    return max(float(passed.max(initial=0)) + 1e-6, limits.min_scope)
