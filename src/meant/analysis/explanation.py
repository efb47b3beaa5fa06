"""Why a model answered as it did: delete each word in turn, and see how far the answer moves."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from meant.analysis.neighbours import Neighbour, Neighbours
from meant.core.arrays import Floats
from meant.core.batches import batches
from meant.core.context import NO_CONTEXT, Context
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.prediction import Prediction
from meant.core.scripts import UNSPACED
from meant.core.text import is_blank
from meant.runtime.messages.words import MAX_CHARACTERS
from meant.runtime.model import Model
from meant.runtime.predictor import DEFAULT_TOP, Request, Scores
from meant.runtime.slots.explanation import MatchNote, explain_matches

_WORD = regex.compile(rf"(?V1)[\w--[{UNSPACED}]]+(?:['’]\p{{L}}+)*|(?=[\w\p{{S}}?])\X")
_NEAREST = 5
# Each deletion reads the whole text again, so a long text gets fewer of them. Bytes follow tokens in any
# script.
_BYTES_TO_READ = 200_000
_FEWEST_DELETIONS = 8

Run = tuple[int, int]
"""From one word up to another, by their numbers."""


@dataclass(frozen=True)
class Influence:
    """That of one word or, in a long text, of a run of words."""

    text: str
    start: int
    end: int
    weight: float
    """How far the log odds of the best intent fall without it. Below 0, it speaks against that intent."""


@dataclass(frozen=True)
class Closest:
    """The known intent that a rejected text came closest to."""

    intent: str
    confidence: float
    answered_below: float
    """The text would be answered with any `reject` under this."""


@dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    words: list[Influence]
    """Strongest support first."""
    nearest: list[Neighbour]
    closest: Closest | None
    notes: list[str] = field(default_factory=list)
    """Sentences on what changed the answer: corrections, refusals, opposites and chatter."""
    matches: list[MatchNote] = field(default_factory=list)
    """Each match of a lookup or a pattern, and why it did or did not become a slot."""

    def to_dict(self) -> dict[str, Any]:
        return self.prediction.to_dict() | {
            "words": [asdict(word) for word in self.words],
            "nearest": [asdict(neighbour) for neighbour in self.nearest],
            "closest": self.closest and asdict(self.closest),
            "notes": self.notes,
            "matches": [asdict(match) for match in self.matches],
        }


def explain_text(
    model: Model,
    text: str,
    neighbours: Neighbours | None = None,
    reject: float | None = None,
    top: int = DEFAULT_TOP,
    context: Context = NO_CONTEXT,
    split: bool = False,
) -> Explanation:
    given = {"text": text, "context": context}
    (prediction,) = model.predict_many([given], reject=reject, top=top, split=split)
    if is_blank(text):
        return Explanation(prediction, [], [], None)
    nearest = neighbours.nearest(text, _NEAREST) if neighbours else []
    if model.predictor.remote:
        return Explanation(prediction, [], nearest, None)

    request = exact_request(model)
    scores = model.predictor.score([text], request)
    support, of_nothing = _support_for(model, prediction)
    whole = float(support(scores)[0])
    spans = [match.span() for match in _WORD.finditer(text)]

    def weigh(runs: Sequence[Run]) -> dict[Run, float]:
        weights: list[float] = []
        for texts in batches((without(text, [(spans[a][0], spans[b - 1][1])]) for a, b in runs), len):
            filled = [each for each in texts if not is_blank(each)]
            left = iter(support(model.predictor.score(filled, request)).tolist() if filled else ())
            weights += [whole - (of_nothing if is_blank(each) else next(left)) for each in texts]
        return dict(zip(runs, weights, strict=True))

    deletions = max(_FEWEST_DELETIONS, _BYTES_TO_READ // len(text.encode(errors="replace")))
    words = []
    for (first, last), weight in _weigh_runs(len(spans), deletions, weigh).items():
        start, end = spans[first][0], spans[last - 1][1]
        words.append(Influence(text[start:end], start, end, round(weight, 4)))
    words.sort(key=lambda word: (-word.weight, word.start))
    notes, scope = _rescoring_notes(model, text, prediction, reject)
    closest = _closest(model, prediction, scope)
    return Explanation(prediction, words, nearest, closest, notes, explain_matches(model, prediction))


def _rescoring_notes(
    model: Model, text: str, prediction: Prediction, reject: float | None
) -> tuple[list[str], float]:
    """What each rescorer changed, and the scope that the text ends with."""
    request = replace(model.request(reject=reject, top=1), thorough=True)
    steps = range(len(model.rescorers) + 1) if len(text) <= MAX_CHARACTERS else [0]
    scores = [model.score([text], request, step) for step in steps]
    answers = [model.decide([text], each, request, steps=0)[0].intent or OUT_OF_SCOPE for each in scores]
    notes = [f'It read "{each.text}" as "{each.corrected}".' for each in prediction.corrections]
    notes += [f"The text turns down {intent}." for intent in prediction.negated]
    for rescorer, (before, after) in zip(model.rescorers, pairwise(answers), strict=False):
        if before != after:
            notes.append(f"{rescorer.effect} changed the answer from {before} to {after}.")
    return notes, float(scores[-1].scope[0])


def exact_request(model: Model) -> Request:
    """Takes no short cut, so that the scores of different texts can be compared."""
    return replace(model.request(), slots=False, thorough=True)


def without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    edges = [0, *(edge for span in sorted(spans) for edge in span), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _support_for(model: Model, prediction: Prediction) -> tuple[Callable[[Scores], Floats], float]:
    """How strongly scores back the prediction, and how strongly an empty text does."""
    if prediction.labels and not prediction.ranking:
        answers = prediction.labels.items()
        return lambda scores: np.array(
            [len(answers & each.items()) for each in scores.members["labels"]]
        ), 0.0
    if len(model.intents) < 2 or not prediction.ranking:
        return lambda scores: scores.scope, min(0.0, float(model.decider.scope_quantiles[0]))
    column = model.intents.index(prediction.ranking[0].intent)
    chance = float(_log_odds(np.array(1 / len(model.intents))))
    return lambda scores: _log_odds(scores.probabilities[:, column]), chance


def _log_odds(probabilities: Floats) -> Floats:
    """Unlike a probability, they still move when the model is all but certain."""
    clipped = probabilities.astype(float).clip(1e-7, 1 - 1e-7)
    return np.log(clipped / (1 - clipped))


def _weigh_runs(
    words: int, deletions: int, weigh: Callable[[Sequence[Run]], dict[Run, float]]
) -> dict[Run, float]:
    """Every word if there are deletions enough. Else half go to runs of words, and half to the weightiest."""
    if words <= deletions:
        return weigh(_divided((0, words), words))
    weights = weigh(_divided((0, words), deletions // 2))
    finer: list[Run] = []
    for run in sorted(weights, key=lambda run: -abs(weights[run])):
        parts = min(run[1] - run[0], deletions // 2 - len(finer))
        if parts > 1:
            finer += _divided(run, parts)
            del weights[run]
    return weights | weigh(finer)


def _divided(run: Run, parts: int) -> list[Run]:
    return list(pairwise(np.linspace(*run, parts + 1).round().astype(int).tolist()))


def _closest(model: Model, prediction: Prediction, scope: float) -> Closest | None:
    if prediction.intent is not None or not prediction.ranking or scope == -np.inf:
        return None
    quantiles = model.decider.scope_quantiles
    share = float(np.interp(scope, quantiles, np.linspace(0, 1, len(quantiles))))
    return Closest(prediction.ranking[0].intent, prediction.confidence, int(share * 1000) / 1000)
