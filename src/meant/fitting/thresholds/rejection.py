"""Chooses the share of texts to reject, and how far a low scope lowers the confidence.

Both depend on how much traffic is out of scope. Labelled traffic shows that, and a prior stands in for it.
"""

import math
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Bools, Floats, sigmoid
from meant.core.dataset import is_out_of_scope_name
from meant.core.errors import DataError
from meant.core.text import counted
from meant.fitting.job import Job
from meant.fitting.thresholds.calibration import fit_log_odds
from meant.fitting.validation.held_out import ENOUGH_DEV_ROWS, SHARES, HeldOut
from meant.runtime.deciding.decider import Decider, scope_features

MIN_NULL_ROWS = 10
"""Fewer out-of-scope rows say less about the threshold than the default does."""
_MIN_IN_SCOPE_ROWS = 20
_CANDIDATES = SHARES[1:181]
_SMOOTHING = 0.15  # of the scopes' standard deviation, so that no single row sets the threshold
_MISTAKES_TO_SEE = 5
_TRAFFIC_MISTAKES = 1.6  # for each mistake on held-out examples, which are cleaner


class Traffic(NamedTuple):
    """Labelled texts that the model has not seen, each weighted as often as its kind is expected."""

    scope: Floats
    is_null: Bools
    is_right: Bools
    """Whether the best intent is the labelled one."""
    weights: Floats

    @property
    def shows_out_of_scope(self) -> bool:
        return self.is_null.sum() >= MIN_NULL_ROWS and (~self.is_null).sum() >= _MIN_IN_SCOPE_ROWS


def out_of_scope_columns(job: Job) -> list[int]:
    """The user's own intents for what the bot does not serve, such as Rasa's `out_of_scope`."""
    return [at for at, intent in enumerate(job.intents) if is_out_of_scope_name(intent)]


def by_intent_count(job: Job, values: tuple[float, float]) -> float:
    """The first value for a bot of few intents, and the second for one that has many."""
    return float(
        np.interp(np.log(len(job.intents) or 1), np.log(job.hyperparameters.few_and_many_intents), values)
    )


def default_share(job: Job) -> float:
    """The share to reject with no out-of-scope row. Quantiles of dev rows need no allowance for new texts."""
    shares = job.hyperparameters.default_rejects
    has_dev = sum(bool(example.intents) for example in job.dev) >= ENOUGH_DEV_ROWS
    return shares[0] if has_dev else round(by_intent_count(job, shares), 3)


def traffic_of(job: Job, held_out: HeldOut) -> Traffic:
    """Held-out examples as traffic. Clean examples outnumber out-of-scope ones in a file, and not in life."""
    own = out_of_scope_columns(job)
    is_null = np.append(held_out.targets[:, own].any(axis=1), np.ones(len(held_out.null_scope), bool))
    is_right = np.pad(held_out.right(), (0, len(held_out.null_scope)))
    share = max(
        by_intent_count(job, job.hyperparameters.out_of_scope_shares), is_null.mean() if len(is_null) else 0
    )
    weights = np.where(is_null, share / max(is_null.sum(), 1), (1 - share) / max((~is_null).sum(), 1))
    return Traffic(np.append(held_out.scope, held_out.null_scope), is_null, is_right, weights * len(weights))


def most_accurate_share(decider: Decider, traffic: Traffic) -> float:
    """The share to reject at which most texts get their label, with null as one more answer."""
    accepted = _acceptance(decider, traffic)
    gains = traffic.weights * np.where(traffic.is_null, traffic.is_right - 1.0, traffic.is_right)
    return round(float(_CANDIDATES[(accepted @ gains).argmax()]), 3)


def share_for_precision(decider: Decider, traffic: Traffic, precision: float, from_dev: bool) -> float:
    """The least share to reject at which that share of the answers is right."""
    accepted = _acceptance(decider, traffic) * traffic.weights
    reached = accepted @ traffic.is_right / np.maximum(accepted.sum(axis=1), 1e-9)
    enough = (1 - reached) * (1 if from_dev else _TRAFFIC_MISTAKES) <= 1 - precision
    if not enough.any():
        raise DataError(
            f"No threshold makes {precision:.0%} of the answers right: on the labelled rows, the best is "
            f"{reached.max():.0%}. Ask for less, or add examples of the intents that meant evaluate "
            "finds weak."
        )
    return round(float(_CANDIDATES[enough.argmax()]), 3)


def rows_for_precision(precision: float) -> int:
    return math.ceil(round(_MISTAKES_TO_SEE / (1 - precision), 6))


def too_few_rows(precision: float, dev_rows: int) -> DataError:
    return DataError(
        f"A precision of {precision:g} needs at least {counted(rows_for_precision(precision), 'row')} of "
        f"labelled traffic, and --dev has {dev_rows:,}. Label real messages, out-of-scope ones included, and "
        "give them as --dev."
    )


def fit_scope_weights(job: Job, decider: Decider, traffic: Traffic | None) -> Floats:
    """The weights of the chance that an accepted text is in scope.

    Out-of-scope rows move them off the prior.
    """
    hyper = job.hyperparameters
    prior = np.array([by_intent_count(job, hyper.in_scope_log_odds), hyper.in_scope_slope])
    if traffic is None or not traffic.shows_out_of_scope:
        return prior
    rows = traffic.scope >= decider.threshold(min(decider.reject or 0, 0.05) or 0.05)
    features = scope_features(decider.scope_quantiles, traffic.scope[rows])
    in_scope = (~traffic.is_null | traffic.is_right)[rows]
    weights = fit_log_odds(features, in_scope, prior, np.array([1.5, 0.4]), traffic.weights[rows])
    return np.array([weights[0], max(weights[1], 0)])


def _acceptance(decider: Decider, traffic: Traffic) -> Floats:
    """Candidate shares by rows: how surely a text like that row would be accepted."""
    thresholds = np.array([decider.threshold(share) for share in _CANDIDATES])
    width = _SMOOTHING * traffic.scope[np.isfinite(traffic.scope)].std() + 1e-6
    return sigmoid((traffic.scope - thresholds[:, None]) / width)
