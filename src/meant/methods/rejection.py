"""Sets what a trained model rejects, for every method alike."""

import numpy as np

from meant.core.batches import batches
from meant.core.errors import UsageError
from meant.core.text import counted
from meant.fitting.job import Job
from meant.fitting.thresholds import rejection
from meant.fitting.thresholds.rejection import Traffic
from meant.fitting.validation.held_out import HeldOut
from meant.runtime.model import Model
from meant.runtime.predictor import Request

_MIN_DEV_ROWS = 50
_MAX_DEV_ROWS = 5000


def check_precision(precision: float | None, reject: float | None) -> None:
    if precision is not None and not 0 < precision < 1:
        raise UsageError(
            f"precision is {precision}. It is the share of answers that must be right: give a number over 0 "
            "and under 1, such as 0.9."
        )
    if precision is not None and reject is not None:
        raise UsageError("precision chooses the share to reject. Give precision or reject, and not both.")


def set_rejection(
    model: Model, job: Job, held_out: HeldOut | None, reject: float | None, precision: float | None
) -> None:
    """Takes the user's share, or else the one that labelled rows show to be best, or else the default."""
    decider, has_own_rule = model.decider, model.decider.reject is None
    traffic = held_out and rejection.traffic_of(job, held_out)
    needed = _MIN_DEV_ROWS if precision is None else rejection.rows_for_precision(precision)
    from_dev = False
    if len(job.dev) >= needed and (precision or not has_own_rule) and not model.predictor.remote:
        own = {job.intents[column] for column in rejection.out_of_scope_columns(job)}
        if precision or sum(own.issuperset(each.intents) for each in job.dev) >= rejection.MIN_NULL_ROWS:
            traffic, from_dev = _dev_traffic(model, job), True
    shown = traffic if traffic and (traffic.shows_out_of_scope or (precision and from_dev)) else None

    if precision is not None:
        if shown is None or len(shown.scope) < needed:
            raise rejection.too_few_rows(precision, len(job.dev))
        decider.reject = rejection.share_for_precision(decider, shown, precision, from_dev)
        model.summary.reject_reason = f"That gives the most answers at which {precision:.0%} are right"
    elif reject is not None:
        decider.reject = reject
    elif shown and not has_own_rule:
        decider.reject = rejection.most_accurate_share(decider, shown)
        model.summary.reject_reason = "That share was the most accurate"
        model.summary.reject_source = "dev" if job.dev else "examples"
    elif not has_own_rule:
        decider.reject = rejection.default_share(job)
        model.summary.reject_source = "default"
    if shown and model.summary.reject_reason:
        rows = counted(len(shown.scope), "dev row" if from_dev else "held-out example")
        model.summary.reject_reason += f" on {rows}, {shown.is_null.sum():,} of them out of scope."
    if not (has_own_rule or job.data.is_multi_label):
        decider.scope_weights = rejection.fit_scope_weights(job, decider, shown)


def _dev_traffic(model: Model, job: Job) -> Traffic:
    """The dev rows, in the mix that they come in, as the whole model scores them."""
    dev, own = job.dev[:: len(job.dev) // _MAX_DEV_ROWS + 1], rejection.out_of_scope_columns(job)
    request = Request(threshold=model.decider.threshold(), slots=False, thorough=True)
    scored = [
        model.score([each.text for each in some], request) for some in batches(dev, lambda e: len(e.text))
    ]
    best, targets = np.concatenate([each.probabilities.argmax(axis=1) for each in scored]), job.targets(dev)
    return Traffic(
        np.concatenate([each.scope for each in scored]),
        np.delete(targets, own, axis=1).sum(axis=1) == 0,
        targets[np.arange(len(dev)), best] > 0,
        np.ones(len(dev)),
    )
