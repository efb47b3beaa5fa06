"""Lets a multi-label model find an intent in one request that the rest of the text would drown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meant.runtime.deciding.decider import Decider, likely_intents
from meant.runtime.deciding.rescorer import Rescorer, retag, score_variants
from meant.runtime.messages.splitting import Splitter
from meant.runtime.messages.words import MAX_CHARACTERS
from meant.runtime.predictor import Request, Score, Scores


@dataclass(eq=False, repr=False)
class RequestUnion(Rescorer, kind="request-union"):
    """Gives each intent its highest probability over the whole text and its requests."""

    splitter: Splitter
    decider: Decider

    effect = "Reading each request alone"

    def rescore(self, texts: Sequence[str], scores: Scores, request: Request, score: Score) -> None:
        rows = [row for row, text in enumerate(texts) if len(text) <= MAX_CHARACTERS]
        cuts = self.splitter.cuts([texts[row] for row in rows], request.take(rows), score, self.decider)
        parts = [
            (row, span) for row, spans in zip(rows, cuts, strict=True) if len(spans) > 1 for span in spans
        ]
        if not parts:
            return
        owners = np.array([row for row, _ in parts])
        alone = score_variants(score, [texts[row][a:b] for row, (a, b) in parts], owners.tolist(), request)
        before, kept = likely_intents(scores.probabilities), alone.scope >= request.threshold
        np.maximum.at(scores.probabilities, owners[kept], alone.probabilities[kept])
        np.maximum.at(scores.scope, owners, alone.scope)
        changed = (likely_intents(scores.probabilities) != before).any(axis=1).nonzero()[0].tolist()
        retag(score, [texts[row] for row in changed], changed, scores, request)
