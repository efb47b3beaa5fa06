"""Scores of rows that a model was not fitted to give its calibration, threshold and expected accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from meant.core.arrays import Bools, Floats
from meant.core.batches import batches
from meant.fitting.rows import Rows
from meant.fitting.thresholds.calibration import fit_multi_label, fit_single_label
from meant.runtime.classifying.blocks import Batch
from meant.runtime.classifying.calibration import Calibration
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.scope import TopScore
from meant.runtime.deciding.decider import DEFAULT_REJECT, Decider
from meant.runtime.summary import Estimate

SHARES = np.linspace(0, 1, 201)
_PRIOR_ROWS = 10
ENOUGH_DEV_ROWS = 200


@dataclass
class HeldOut:
    """Held-out scores of in-scope rows. Of any out-of-scope rows given, only the scopes are kept."""

    scores: Floats
    """Rows by intents, before calibration."""
    scope: Floats
    targets: Floats
    multi_label: bool = False
    null_scope: Floats = field(default_factory=lambda: np.empty(0, np.float32))

    def __post_init__(self) -> None:
        if not (in_scope := self.targets.any(axis=1)).all():
            self.null_scope = np.append(self.null_scope, self.scope[~in_scope])
            self.scores, self.scope, self.targets = (
                self.scores[in_scope],
                self.scope[in_scope],
                self.targets[in_scope],
            )

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> Self:
        return cls(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.scope for part in parts]),
            np.concatenate([part.targets for part in parts]),
            null_scope=np.concatenate([part.null_scope for part in parts]),
        )

    def take(self, rows: Bools) -> "HeldOut":
        return replace(self, scores=self.scores[rows], scope=self.scope[rows], targets=self.targets[rows])

    def with_dev(self, dev: "HeldOut") -> "HeldOut":
        """Dev rows are the better guide to new texts, once there are enough of them."""
        chosen = dev if len(dev.scope) >= ENOUGH_DEV_ROWS else self.joined([self, dev])
        return replace(chosen, null_scope=np.append(self.null_scope, dev.null_scope))

    def calibration(self, prior_scale: float = 1.0) -> Calibration:
        """`prior_scale` turns such scores into logits as a rule, and counts while rows are few."""
        fit = fit_multi_label if self.multi_label else fit_single_label
        return fit(self.scores, self.targets, prior_scale)

    def decider(self, reject: float | None = DEFAULT_REJECT, prior: Floats | None = None) -> Decider:
        """With `reject` None, the method's own rule holds until the user gives a share.

        `prior` is the scope that such a model gives at each of SHARES, and counts while rows are few.
        """
        rows = len(self.scope)
        # At Weibull's positions, the expected share of new texts below a quantile is the share asked for.
        quantiles = np.quantile(self.scope, SHARES, method="weibull") if rows else np.zeros_like(SHARES)
        if prior is not None:
            quantiles += (prior - quantiles) * _PRIOR_ROWS / (_PRIOR_ROWS + rows)
        return Decider(quantiles, reject, self.multi_label)

    def right(self) -> Bools:
        return self.targets[np.arange(len(self.scores)), self.scores.argmax(axis=1)] > 0

    def estimate(self, intents: Sequence[str]) -> Estimate | None:
        if not len(self.scores) or len(intents) < 2:
            return None
        right = self.right()
        untested = [intents[column] for column in np.flatnonzero(self.targets.sum(axis=0) == 0).tolist()]
        return Estimate(float(right.mean()), len(right), untested)


def is_clear_gain(gains: Floats) -> bool:
    """Whether the rows' gains add up to more than their standard error."""
    return bool(gains.sum() > np.linalg.norm(gains))


def held_out_of(decisions: Floats, targets: Floats) -> HeldOut:
    """For a head whose last column is out of scope, and whose scope rule is TopScore."""
    scores = decisions[:, :-1]
    return HeldOut(scores, TopScore().scope(scores, decisions[:, -1:]), targets[:, :-1])


def held_out_on(classifier: Classifier, rows: Rows) -> HeldOut:
    """A classifier's scores on rows that it has not seen."""
    count = classifier.intent_count
    scores: list[Floats] = [np.empty((0, count), np.float32)]
    scope: list[Floats] = [np.empty(0, np.float32)]
    for texts in batches(rows.texts, len):
        decisions = classifier.decision_function(Batch(texts))
        scores.append(decisions[:, :count])
        scope.append(classifier.scope_rule.scope(decisions[:, :count], decisions[:, count:]))
    return HeldOut(np.concatenate(scores), np.concatenate(scope), rows.targets[:, :count].toarray())
