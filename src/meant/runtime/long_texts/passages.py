"""Scores a text far longer than the training texts passage by passage, so that one sentence can decide it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from meant.core.arrays import softmax
from meant.core.batches import batches
from meant.runtime.deciding.decider import likely_intents
from meant.runtime.predictor import Request, Score, Scores
from meant.runtime.storage.part import Part
from meant.runtime.text.segments import cut


@dataclass
class Passages(Part, kind="passages"):
    """How a long text is cut into passages, and how their scores are pooled."""

    length: int
    """About how many characters a passage has. It is made of whole sentences."""
    near_best: float = 0.25
    """A passage has a say if its scope is at most this far below the best one's."""
    inverse_temperature: float = 8.0
    """Of the softmax over scopes that weighs the passages."""
    penalty: float = 0.06
    """The best of many passages scores well by chance. Its scope loses this times the log of their number."""
    max_penalty: float = 0.2
    full_weight_words: int = 3
    """A passage with fewer words counts that much less."""

    def score(self, score: Score, text: str, multi_label: bool, request: Request) -> Scores:
        """Scores one text by the passages that are most in scope."""
        spans = list(_passages(text, self.length))
        distinct = list(dict.fromkeys(text[start:end] for start, end in spans))
        scores = Scores.joined([score(batch, request) for batch in batches(distinct, len)])

        penalty = min(self.penalty * np.log(len(distinct)), self.max_penalty)
        best = scores.scope.max()
        deciding = scores.scope >= best - self.near_best
        if multi_label:
            accepted = scores.scope - penalty >= request.threshold
            probabilities = scores.probabilities[deciding | accepted].max(axis=0)
        else:
            weights = softmax(scores.scope[deciding] * self.inverse_temperature)
            probabilities = weights @ scores.probabilities[deciding]
        whole = Scores(probabilities[None], np.array([best - penalty]))

        if "slots" in scores.members:
            answers = likely_intents(request.narrow(whole.probabilities))[0]
            agreeing = answers[request.narrow(scores.probabilities).argmax(axis=1)]
            agreeing &= deciding | (scores.scope >= request.threshold)
            found = dict(compress(zip(distinct, scores.members["slots"], strict=True), agreeing))
            whole.members["slots"] = [
                [
                    replace(slot, start=slot.start + start, end=slot.end + start)
                    for start, end in spans
                    for slot in found.get(text[start:end], ())
                ]
            ]
        return whole


def _passages(text: str, length: int) -> Iterator[tuple[int, int]]:
    sentences = cut(text, clauses=False)
    start, end = next(sentences)
    for next_start, next_end in sentences:
        if next_end - start > length:
            yield start, end
            start = next_start
        end = next_end
    yield start, end
