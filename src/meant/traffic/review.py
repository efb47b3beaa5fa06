"""Picks the texts most worth labelling: pool-based active learning, by uncertainty and coverage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from random import Random
from typing import Any

import numpy as np

from meant.analysis.evaluation import found_intents, predict_with_progress
from meant.analysis.neighbours import spelling_vectorizer
from meant.analysis.overlap import trained_on
from meant.core.arrays import Floats
from meant.core.errors import UsageError
from meant.core.prediction import Prediction
from meant.core.text import canonical
from meant.runtime.model import Model
from meant.traffic.pool import affordable, collect, message_key, without_mash

MAX_PICK = 5_000

_MAX_TEXTS = 30_000
_MIN_CANDIDATES, _MAX_CANDIDATES, _CANDIDATES_A_PICK = 2_000, 10_000, 20
_SPAN_KEYS = ("name", "start", "end", "text", "entity", "role", "group")
_SURE = 0.7
_MOST_REJECTED = 0.5
_GAMMA = 6.5  # of the RBF kernel by which one text's label is taken to settle another's


@dataclass(frozen=True)
class Pick:
    prediction: Prediction
    """The model's answer, which is the suggestion. Its `text` is the text to label."""
    rows: list[int]
    """The positions in the traffic, from 0, of the text and its repeats."""

    @property
    def text(self) -> str:
        return self.prediction.text

    def to_dict(self) -> dict[str, Any]:
        """A row to label. Its `intent` and `slots` are empty, so no suggestion trains by itself."""
        answer = self.prediction
        return {
            "text": answer.text,
            "intent": "",
            "suggested_intent": answer.intents or answer.intent,
            "suggested_confidence": round(answer.confidence, 2),
            "alternatives": [
                each.intent for each in answer.ranking if each.intent not in found_intents(answer)
            ],
            "count": len(self.rows),
            "slots": [],
            "suggested_slots": [
                {key: value for key, value in slot.to_dict().items() if key in _SPAN_KEYS}
                for slot in answer.slots
            ],
        }


@dataclass(frozen=True)
class Review:
    picks: list[Pick]
    """The most worth labelling first."""
    rows: int
    """How many rows the traffic has."""
    distinct: int
    """How many distinct texts the picks were chosen from."""


def pick_texts(
    model: Model, texts: Iterable[str], count: int = 50, *, skip: Iterable[str] = (), seed: int = 0
) -> Review:
    """Picks up to `count` texts that the model is unsure of, and that stand for many others like them.

    Repeats, junk, the model's training examples and the texts of `skip` are never picked.
    """
    if not 1 <= count <= MAX_PICK:
        raise UsageError(f"pick is {count}. Ask for 1 to {MAX_PICK:,} texts.")
    pool = collect(texts, affordable(model, _MAX_TEXTS), seed)
    skipped = set(map(message_key, skip))
    messages = [each for each in pool.messages if not skipped or message_key(each.text) not in skipped]
    messages = without_mash(messages, model.encoder)
    predictions = predict_with_progress(model, [message.text for message in messages])
    offered = [Pick(answer, message.rows) for answer, message in zip(predictions, messages, strict=True)]

    # Rejected texts get their share of the picks, since labels on both sides of the threshold set it.
    rejected = [each for each in offered if each.prediction.intent is None]
    answered = [each for each in offered if each.prediction.intent is not None]
    Random(seed).shuffle(rejected)
    share = min(len(rejected) / max(len(offered), 1), _MOST_REJECTED)
    strata = (_ranked(model, answered, count), 1 - share), (_ranked(model, rejected, count), share)
    turns = [((rank + 0.5) / part, pick) for picks, part in strata for rank, pick in enumerate(picks)]
    turns.sort(key=lambda turn: turn[0])
    return Review([pick for _, pick in turns[:count]], pool.rows, len(pool.messages))


def _ranked(model: Model, offered: list[Pick], count: int) -> list[Pick]:
    most = np.clip(_CANDIDATES_A_PICK * count, _MIN_CANDIDATES, _MAX_CANDIDATES)
    if not (candidates := _not_trained_on(model, sorted(offered, key=_worth, reverse=True)[:most])):
        return []
    kernel = _kernel(model, [each.text for each in candidates])
    chosen = greedy_coverage(kernel, np.array(list(map(_worth, candidates)), np.float32), count)
    return [candidates[at] for at in chosen]


def greedy_coverage(kernel: Floats, weights: Floats, count: int) -> list[int]:
    """Weighted facility location, by the lazy greedy rule: each pick covers what the earlier ones left.

    With uncertainties as the weights, this is uncertainty herding (Bae, Oliveira and Sutherland 2025).
    """
    covered, gains = np.zeros_like(weights), kernel @ weights
    chosen: list[int] = []
    while len(chosen) < min(count, len(weights)):
        best = int(gains.argmax())
        gains[best] = np.maximum(kernel[best] - covered, 0) @ weights
        if gains.argmax() == best:  # a gain only ever falls, so the others need no update
            chosen.append(best)
            gains[best], covered = -1, np.maximum(covered, kernel[best])
    return chosen


def _not_trained_on(model: Model, picks: list[Pick]) -> list[Pick]:
    """A text that the model is sure of may also be an example with other sentence marks."""
    spellings = [(pick, pick.text) for pick in picks] + [
        (pick, pick.text.strip(" ?!.") + mark)
        for pick in picks
        if pick.prediction.confidence > _SURE
        for mark in ("", "?", "!", ".")
    ]
    if (seen := trained_on(model, [text for _, text in spellings])) is None:
        return picks
    learned = {pick.text for pick, _ in compress(spellings, seen)}
    return [pick for pick in picks if pick.text not in learned]


def _worth(pick: Pick) -> float:
    """Highest for a text that comes often, and for an answer that is as likely right as wrong."""
    answer, frequency = pick.prediction, len(pick.rows) ** 0.5
    if answer.intent is None:
        return frequency
    variance = max(each.confidence * (1 - each.confidence) for each in answer.ranking)
    return frequency * (variance + 0.01) ** 2


def _kernel(model: Model, texts: Sequence[str]) -> Floats:
    if encoder := model.encoder:
        vectors = model.embed(texts)
        cosines, gamma = vectors @ vectors.T, _GAMMA / (1 - encoder.baseline)
    else:
        spellings = spelling_vectorizer().fit_transform(map(canonical, texts))
        cosines, gamma = (spellings @ spellings.T).toarray(), _GAMMA
    cosines -= 1
    cosines *= gamma
    return np.exp(cosines, out=cosines)
