"""A model's answers at every share to reject, from one scoring of the texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from meant.analysis.evaluation import Pair, is_right
from meant.core.batches import batches
from meant.core.context import Context
from meant.core.metrics import share
from meant.core.text import is_blank
from meant.runtime.model import Model


class ThresholdSweep:
    """Only the threshold moves. Spelling and chatter are handled as at the model's own share, so a few rows
    can differ from what `predict` gives at another."""

    def __init__(self, model: Model, pairs: Sequence[Pair], early: bool) -> None:
        self._model, self._pairs = model, pairs
        rows_of: dict[tuple[str, ...] | None, list[int]] = {}
        for row, (example, _) in enumerate(pairs):
            if not is_blank(example.text):
                known = tuple(name for name in example.context.intents or () if name in model.intents)
                rows_of.setdefault(known or None, []).append(row)

        self._scopes = np.full(len(pairs), -np.inf)
        self._batches = []
        for allowed, rows in rows_of.items():
            request = model.request(top=1, early=early, context=Context(intents=allowed))
            request = replace(request, slots=False, thorough=True)
            for batch in batches(rows, lambda row: len(pairs[row][0].text)):
                texts = [pairs[row][0].text for row in batch]
                scores = model.score(texts, request)
                self._scopes[batch] = scores.scope
                self._batches.append((batch, texts, scores, request))
        self._in_scope = np.array([bool(example.intents) for example, _ in pairs])
        self._right_if_answered = np.array([is_right(*pair) for pair in self.pairs_at(0)])

    def pairs_at(self, reject: float) -> list[Pair]:
        """The rows with their answers, which have no slots."""
        model, pairs = self._model, list(self._pairs)
        threshold = model.decider.threshold(reject)
        for rows, texts, scores, request in self._batches:
            answers = model.decide(texts, scores, replace(request, threshold=threshold), steps=0)
            for row, answer in zip(rows, answers, strict=True):
                pairs[row] = pairs[row][0], answer
        return pairs

    def shares_at(self, reject: float) -> dict[str, Any]:
        """The four figures that a share trades against each other. It is much faster than `pairs_at`."""
        answered = (self._scopes > -np.inf) & (self._scopes >= self._model.decider.threshold(reject))
        in_scope, right = self._in_scope, self._right_if_answered
        return {
            "reject": reject,
            "accuracy": share(np.where(answered, right, ~in_scope).tolist()),
            "answers_right": share(right[answered].tolist()),
            "caught": share((~answered[~in_scope]).tolist()),
            "rejected": share((~answered[in_scope]).tolist()),
        }
