"""Scores a text far longer than the training texts passage by passage, so that one sentence can decide it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from meant.core.arrays import softmax
from meant.core.batches import batches
from meant.runtime.decider import likely_intents
from meant.runtime.pieces import cut
from meant.runtime.predictor import Request, Score, Scores

_NEAR_BEST = 0.25
_SHARPNESS = 8.0
# The best of many passages scores well by luck alone, so it has to clear a higher bar.
_LUCK, _MOST_LUCK = 0.06, 0.2


def score_in_passages(score: Score, text: str, length: int, multi_label: bool, request: Request) -> Scores:
    """The passages most in scope decide. They are whole sentences, of about `length` characters."""
    spans = list(_passages(text, length))
    distinct = list(dict.fromkeys(text[start:end] for start, end in spans))
    scores = Scores.joined([score(batch, request) for batch in batches(distinct, len)])

    luck = min(_LUCK * np.log(len(distinct)), _MOST_LUCK)
    best = scores.scope.max()
    deciding = scores.scope >= best - _NEAR_BEST
    if multi_label:
        probabilities = scores.probabilities[deciding | (scores.scope - luck >= request.threshold)].max(
            axis=0
        )
    else:
        probabilities = softmax(scores.scope[deciding] * _SHARPNESS) @ scores.probabilities[deciding]
    whole = Scores(probabilities[None], np.array([best - luck]))

    if scores.slots is not None:
        answers = likely_intents(probabilities)
        agreeing = answers[scores.probabilities.argmax(axis=1)] & (
            deciding | (scores.scope >= request.threshold)
        )
        found = {
            passage: slots
            for passage, slots, kept in zip(distinct, scores.slots, agreeing, strict=True)
            if kept
        }
        whole.slots = [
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
