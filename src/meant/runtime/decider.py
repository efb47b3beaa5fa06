"""From scores to an answer or null."""

from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Bools, Floats
from meant.core.errors import UsageError
from meant.runtime.part import Part

DEFAULT_REJECT = 0.05


def check_reject(reject: float | None) -> None:
    if reject is not None and not 0 <= reject < 1:
        raise UsageError(
            f"reject is {reject}. It is the share of in-scope texts that may be turned away: give a number "
            "from 0 to under 1, such as 0.05."
        )


def likely_intents(probabilities: Floats) -> Bools:
    """Along the last axis: the best intent, and any other that is as likely as not."""
    return probabilities >= np.minimum(probabilities.max(axis=-1, keepdims=True), 0.5)


@dataclass(eq=False, repr=False)
class Decider(Part, kind="decider"):
    scope_quantiles: Floats
    """The scope of unseen in-scope texts, at evenly spaced shares from 0 to 1."""
    reject: float | None = DEFAULT_REJECT
    """None keeps the method's own rule, which is that a scope under 0 is out."""
    multi_label: bool = False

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
