"""Lets a predictor of short texts read long ones, and stop early."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from meant.core.arrays import Floats
from meant.core.text import canonical
from meant.runtime.long_texts.early import RunningTotals, Scorers, StoppingRule, read_early
from meant.runtime.long_texts.passages import Passages
from meant.runtime.predictor import Predictor, Request, Scores
from meant.runtime.text.segments import Cutter, words


@dataclass(eq=False, repr=False)
class AnyLength(Predictor, kind="any-length"):
    inner: Predictor
    longest_whole: int
    """A text with more characters is read in passages."""
    passages: Passages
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
        parts = [self.inner.score([texts[number] for number in short], request.take(short))] if short else []
        parts += [
            self.passages.score(self._score_parts, texts[number], self.multi_label, request.take([number]))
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
        """Scores parts of a text, short ones and greetings with less scope.

        A letter's "Hello," is well in scope, and yet not what the letter is about.
        """
        scores = self.inner.score(parts, replace(request, thorough=True))
        enough = self.passages.full_weight_words
        fullness = np.array([len(list(islice(words(part), enough))) for part in parts]) / enough
        weights = fullness * self.intent_weights[scores.probabilities.argmax(axis=1)]
        return replace(scores, scope=np.minimum(scores.scope, scores.scope * weights))
