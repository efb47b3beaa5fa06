"""Lets a predictor of short texts read long ones, and stop early."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from meant.core.arrays import Floats
from meant.core.text import canonical
from meant.runtime.early import RunningTotals, Scorers, StoppingRule, read_early
from meant.runtime.passages import score_in_passages
from meant.runtime.pieces import Cutter, words
from meant.runtime.predictor import Predictor, Request, Scores

_TELLING_WORDS = 3


@dataclass(eq=False, repr=False)
class AnyLength(Predictor, kind="any-length"):
    inner: Predictor
    longest_whole: int
    """A text with more characters is read in passages."""
    passage_length: int
    intent_weights: Floats
    """How much a part of a text counts where that intent is its best."""
    stopping: StoppingRule
    multi_label: bool
    finds_slots: bool

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        if request.early:
            return read_early(texts, self.stopping, self._scorers(), request)
        long = [number for number, text in enumerate(texts) if self._is_long(text)]
        if not long:
            return self.inner.score(texts, request)
        short = sorted(set(range(len(texts))).difference(long))
        parts = [self.inner.score([texts[number] for number in short], request)] if short else []
        parts += [
            score_in_passages(
                self._score_parts, texts[number], self.passage_length, self.multi_label, request
            )
            for number in long
        ]
        return Scores.joined(parts).take(sorted(range(len(texts)), key=(short + long).__getitem__))

    def check(self) -> Scores | None:
        return self.inner.check()

    def cutter(self) -> Cutter:
        return self.stopping.cutter()

    def start_reading(self, request: Request) -> RunningTotals:
        return RunningTotals(self.stopping, self._scorers(), request)

    def _is_long(self, text: str) -> bool:
        return len(text) > self.longest_whole and len(canonical(text)) > self.longest_whole

    def _scorers(self) -> Scorers:
        return Scorers(self.score, self._score_parts, self.finds_slots)

    def _score_parts(self, parts: Sequence[str], request: Request) -> Scores:
        """A letter's "Hello," is well in scope, and yet not what the letter is about."""
        scores = self.inner.score(parts, replace(request, thorough=True))
        fullness = (
            np.array([len(list(islice(words(part), _TELLING_WORDS))) for part in parts]) / _TELLING_WORDS
        )
        weights = fullness * self.intent_weights[scores.probabilities.argmax(axis=1)]
        return replace(scores, scope=np.minimum(scores.scope, scores.scope * weights))
