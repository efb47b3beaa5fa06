"""From scores to an answer or null."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from meant.core.arrays import Bools, Floats, sigmoid
from meant.core.errors import UsageError
from meant.core.prediction import Prediction, Ranked
from meant.runtime.predictor import Request, Scores
from meant.runtime.storage.part import Part

DEFAULT_REJECT = 0.05
_HIGHEST_NULL_CONFIDENCE = 0.49
_LOWEST_SCOPE = -1e30


def check_reject(reject: float | None) -> None:
    if reject is not None and not 0 <= reject < 1:
        raise UsageError(
            f"reject is {reject}. It is the share of in-scope texts that may be rejected: give a number "
            "from 0 to under 1, such as 0.05."
        )


def likely_intents(probabilities: Floats) -> Bools:
    """Along the last axis: the best intent, and any other that is as likely as not."""
    return probabilities >= np.minimum(probabilities.max(axis=-1, keepdims=True), 0.5)


def scope_features(quantiles: Floats, scope: Floats) -> Floats:
    """For each text: 1, and the logit of its scope's quantile among in-scope texts."""
    features = np.ones((len(scope), 2))
    features[:, 1] = np.interp(scope, quantiles, _quantile_logits(len(quantiles)))
    return features


@cache
def _quantile_logits(count: int) -> Floats:
    shares = (np.arange(count) + 1) / (count + 1)
    return np.log(shares / (1 - shares))


@dataclass(eq=False, repr=False)
class Decider(Part, kind="decider"):
    scope_quantiles: Floats
    """The scope of unseen in-scope texts, at evenly spaced shares from 0 to 1."""
    reject: float | None = DEFAULT_REJECT
    """None keeps the method's own rule, which is that a scope under 0 is out."""
    multi_label: bool = False
    scope_weights: Floats | None = None
    """On `scope_features`: the log odds that a text is in scope. They count unless nothing is rejected."""

    def threshold(self, reject: float | None = None) -> float:
        """A text whose scope is under this is out of scope."""
        share = self.reject if reject is None else reject
        if share is None:
            return 0.0
        if share == 0:
            return -np.inf
        position = share * (len(self.scope_quantiles) - 1)
        lower, upper = self.scope_quantiles[int(position) : int(position) + 2].tolist()
        return lower + (upper - lower) * (position % 1)

    def decide(
        self, intents: Sequence[str], texts: Sequence[str], scores: Scores, request: Request
    ) -> list[Prediction]:
        """Ranks the allowed intents of each text, and answers with the best unless it is out of scope."""
        probabilities = request.narrow(scores.probabilities)
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, : request.top]
        confidences = probabilities[np.arange(len(texts))[:, None], order].astype(float)
        accepted = scores.scope >= max(request.threshold, _LOWEST_SCOPE)
        if self.scope_weights is not None and request.threshold > -np.inf:
            in_scope = sigmoid(scope_features(self.scope_quantiles, scores.scope) @ self.scope_weights)
            confidences *= np.maximum(in_scope, 1e-3)[:, None]
        # A null answer says that the best intent is probably wrong, so its confidence must say so too.
        ceilings = np.where(accepted, 1, _HIGHEST_NULL_CONFIDENCE)[:, None]
        confidences = (confidences * (ceilings / np.maximum(confidences[:, :1], ceilings))).round(6)

        predictions = []
        for text, best, shown, answered in zip(
            texts, order.tolist(), confidences.tolist(), accepted.tolist(), strict=True
        ):
            ranking = [
                Ranked(intents[index], share) for index, share in zip(best, shown, strict=True) if share >= 0
            ]
            first = ranking[0] if ranking else None
            intent = first.intent if first and answered else None
            predictions.append(Prediction(text, intent, first.confidence if first else 0.0, ranking, []))

        for name, values in scores.members.items():
            for prediction, value in zip(predictions, values, strict=True):
                if value is not None:
                    setattr(prediction, name, value)
        if self.multi_label:
            for prediction, row in zip(predictions, probabilities, strict=True):
                found = np.argsort(-row, kind="stable")[: likely_intents(row).sum()]
                prediction.intents = [] if prediction.intent is None else [intents[index] for index in found]
        return predictions
