"""Skips the encoder for texts that a far cheaper classifier finds plain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Floats, lead
from meant.core.text import canonical
from meant.runtime.classifier import Classifier
from meant.runtime.predictor import Predictor, Request, Scores
from meant.runtime.session import in_blocks

_TEXTS_A_BLOCK = 256


@dataclass(eq=False, repr=False)
class Cascade(Predictor, kind="cascade"):
    quick: Classifier
    full: Classifier
    least_lead: float
    """A quick answer stands only with this lead, and with the least scope for the request's threshold."""
    thresholds: Floats
    """Rising scope thresholds, from none at all. Above the last, every text takes the full path."""
    least_scopes: Floats

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        level = self.thresholds.searchsorted(request.threshold - 1e-6)
        if request.thorough or request.allowed is not None or level == len(self.thresholds):
            return self.full.score(texts, request)
        columns = in_blocks(lambda rows: self._quick_columns(texts[rows]), len(texts), _TEXTS_A_BLOCK)
        scores = self.quick.judge(columns, None, request)
        is_open = (lead(columns[:, :-1]) < self.least_lead) | (scores.scope < self.least_scopes[level])
        scores.scope = np.maximum(scores.scope, request.threshold, dtype=float)
        if self.full.tagger and request.slots:  # slots are read from the encoder's states
            settled = np.flatnonzero(~is_open)
            read = [canonical(texts[position]) for position in settled.tolist()]
            is_open[settled] = self.full.tagger.could_tag(read, columns[settled, :-1].argmax(axis=1))
            scores.slots = [[] for _ in texts]
        if unsettled := is_open.nonzero()[0].tolist():
            scores.put(unsettled, self.full.score([texts[position] for position in unsettled], request))
        return scores

    def check(self) -> Scores | None:
        self.quick.check()
        return self.full.check()

    def _quick_columns(self, texts: Sequence[str]) -> Floats:
        read = [canonical(text) for text in texts]
        encoded = self.quick.encode(read)
        columns = self.quick.columns(read, encoded)
        if encoded and encoded.partly_read:  # only the full path's n-grams can tell 👍 from 👎
            columns[encoded.partly_read] = 0
        return columns
