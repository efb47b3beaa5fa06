"""Skips the encoder for texts that a far cheaper classifier is sure of."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Floats, margin
from meant.core.text import canonical
from meant.runtime.classifying.blocks import Batch
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.encoding.session import in_blocks
from meant.runtime.predictor import Predictor, Request, Scores

_TEXTS_A_BLOCK = 256


@dataclass(eq=False, repr=False)
class Cascade(Predictor, kind="cascade"):
    first_stage: Classifier
    full: Classifier
    min_margin: float
    """The first stage's answer stands only with this margin, and with the scope for the threshold."""
    thresholds: Floats
    """Rising scope thresholds, from none at all. Above the last, every text takes the full path."""
    min_scopes: Floats
    scope_map: list[float]
    """An offset and a factor, from the first stage's scope to the full model's."""

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        level = self.thresholds.searchsorted(request.threshold - 1e-6)
        if request.thorough or level == len(self.thresholds):
            return self.full.score(texts, request)
        normalized = [canonical(text) for text in texts]
        decisions = in_blocks(lambda rows: self._decisions(normalized[rows]), len(texts), _TEXTS_A_BLOCK)
        scores = self.first_stage.calibrate(decisions, request)
        is_open = (margin(decisions[:, :-1]) < self.min_margin) | (scores.scope < self.min_scopes[level])
        if request.allowed is not None:  # the margins were fitted to a choice among all intents
            is_open |= ~request.allowed.all(axis=1)
        offset, factor = self.scope_map
        scores.scope = np.maximum(offset + factor * scores.scope, request.threshold, dtype=float)
        if self.full.tagger and request.slots:  # slots are read from the encoder's states
            settled = np.flatnonzero(~is_open).tolist()
            is_open[settled] = self.full.tagger.could_tag(
                [normalized[row] for row in settled],
                decisions[settled, :-1].argmax(axis=1),
                request.take(settled),
            )
            scores.members["slots"] = [[] for _ in texts]
        if rows := is_open.nonzero()[0].tolist():
            scores.put(rows, self.full.score([texts[row] for row in rows], request.take(rows)))
        return scores

    def check(self) -> Scores | None:
        self.first_stage.check()
        return self.full.check()

    def _decisions(self, texts: Sequence[str]) -> Floats:
        batch = Batch(texts)
        decisions = self.first_stage.decision_function(batch)
        for encoded in batch.encodings.values():  # only the full path's n-grams can tell 👍 from 👎
            decisions[list(encoded.partly_read)] = 0
        return decisions
