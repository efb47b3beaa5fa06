"""The contract of a step that revises scores before the decision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from meant.core.arrays import Ints
from meant.runtime.deciding.decider import likely_intents
from meant.runtime.predictor import Request, Score, Scores
from meant.runtime.storage.part import Part


class Rescorer(Part):
    effect: ClassVar[str]
    """What it does, as the subject of a sentence in `explain`."""

    def rescore(self, texts: Sequence[str], scores: Scores, request: Request, score: Score) -> None:
        """Changes the scores in place. `score` scores other texts, with the rescorers before this one."""
        raise NotImplementedError


def best_intents(scores: Scores, request: Request) -> Ints:
    return request.narrow(scores.probabilities).argmax(axis=1)


def score_variants(
    score: Score, variants: Sequence[str], rows: Sequence[int], request: Request, slots: bool = False
) -> Scores:
    """Scores a variant of the text in each of `rows`, with no shortcut, so that scopes can be compared."""
    pairs = list(zip(rows, variants, strict=True))
    distinct = {pair: at for at, pair in enumerate(dict.fromkeys(pairs))}
    own = replace(request.take([row for row, _ in distinct]), thorough=True, slots=slots and request.slots)
    scores = score([text for _, text in distinct], own)
    return scores if len(distinct) == len(pairs) else scores.take([distinct[pair] for pair in pairs])


def retag(score: Score, texts: Sequence[str], rows: Sequence[int], scores: Scores, request: Request) -> None:
    """Finds the slots of `rows` again in their `texts`, under the intents that are now their best."""
    if rows and "slots" in scores.members:
        own = request.take(rows)
        probabilities = own.narrow(scores.probabilities[rows])
        likely = likely_intents(probabilities)
        tagged = score(texts, replace(own, allowed=likely, thorough=True, rescore=False))
        for row, slots in zip(rows, tagged.members["slots"], strict=True):
            scores.members["slots"][row] = slots
