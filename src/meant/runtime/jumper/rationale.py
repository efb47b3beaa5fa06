"""Traces a jump back to the words that caused it."""

from bisect import bisect_left
from collections import defaultdict

import numpy as np

from meant.core.arrays import Floats
from meant.core.prediction import Word
from meant.runtime.text.segments import Piece, words

_FEATURES_TRACED = 10
_TRAILING_MARKS = ".,;:!?。，、；：！？"


def rationale(
    piece: Piece, spans: list[tuple[int, int]], responses: Floats, importance: Floats, widths: int
) -> list[Word]:
    """Each of the most important features votes for the words under the window where it was strongest.

    `spans` are those of the piece's tokens, and the features are evenly split among `widths`.
    """
    traced = np.argpartition(-importance, min(_FEATURES_TRACED, len(importance) - 1))[:_FEATURES_TRACED]
    traced = traced[importance[traced] > 0]
    places = list(words(piece.text))
    ends = [end for _, end in places]
    owners = [bisect_left(ends, end) for _, end in spans]
    votes: dict[int, float] = defaultdict(float)
    for feature, first in zip(traced.tolist(), responses[:, traced].argmax(axis=0).tolist(), strict=True):
        covered = set(owners[first : first + 1 + feature * widths // len(importance)])
        for word in covered:
            votes[word] += 1 / len(covered) / len(traced)

    found = []
    for word, weight in votes.items():
        start, end = places[word]
        text = piece.text[start:end].rstrip(_TRAILING_MARKS) or piece.text[start:end]
        found.append(Word(piece.start + start, piece.start + start + len(text), text, round(weight, 4)))
    return sorted(found, key=lambda word: (-word.weight, word.start))
