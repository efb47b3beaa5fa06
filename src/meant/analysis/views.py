"""What the workbench and the reports show of a model on labelled examples, as plain JSON values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from random import Random
from typing import Any

import numpy as np

from meant.analysis.evaluation import Pair, found_intents, is_right, joined, summarise
from meant.analysis.explanation import exact_request
from meant.analysis.keywords import marking_words
from meant.analysis.neighbours import Neighbours
from meant.core.batches import batches
from meant.core.dataset import OUT_OF_SCOPE, Example
from meant.core.metrics import share
from meant.core.text import is_blank
from meant.runtime.model import Model

_MAP_POINTS = 1_500
_WORDS_AN_INTENT = 6
_MISTAKES_A_CELL = 50
_CHARACTERS_SHOWN = 400
_REJECT_SHARES = [step / 100 for step in range(51)]


def describe(name: str, model: Model) -> dict[str, Any]:
    summary = model.summary
    return {
        "name": name,
        "method": summary.method,
        "encoder": summary.encoder,
        "intents": model.intents,
        "slots": summary.slots,
        "examples": summary.examples,
        "reject": model.decider.reject,
        "expected_accuracy": summary.estimate and summary.estimate.accuracy,
    }


def build_views(
    model: Model, examples: Sequence[Example], pairs: Sequence[Pair], early: bool = False
) -> dict[str, Any]:
    """The map and the words come from `examples`, and all else from `pairs`."""
    filled = [example for example in examples if not is_blank(example.text)]
    return {
        "evaluation": summarise(pairs, bool(model.summary.slots)).to_dict(),
        "seen_in_training": _looks_like_training(model, [example for example, _ in pairs]),
        "cells": _cells(pairs),
        "words": marking_words(filled, _WORDS_AN_INTENT),
        "map": _map(model, filled) if filled else [],
        "trade": [] if model.predictor.remote else _trade(model, [example for example, _ in pairs], early),
    }


def _label(intents: Sequence[str]) -> str:
    return joined(intents) or OUT_OF_SCOPE


def _shortened(text: str) -> str:
    return text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "…"


def _looks_like_training(model: Model, examples: Sequence[Example]) -> bool:
    """A model keeps no training text, so its counts are all there is to go by."""
    learnable = [each for each in examples if each.split is None and not is_blank(each.text)]
    nulls = sum(each.intent is None and not each.labels for each in learnable)
    return 0 < len(learnable) == model.summary.examples and nulls == model.summary.out_of_scope_examples


def _cells(pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    """The filled cells of the confusion matrix, fullest first, each with its most confident mistakes."""
    counts: Counter[tuple[str, str]] = Counter()
    mistakes: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for example, prediction in sorted(pairs, key=lambda pair: -pair[1].confidence):
        expected, predicted = cell = _label(example.intents), _label(found_intents(prediction))
        counts[cell] += 1
        if expected != predicted and counts[cell] <= _MISTAKES_A_CELL:
            mistake = {"text": _shortened(example.text), "confidence": prediction.confidence}
            mistakes.setdefault(cell, []).append(mistake)
    return [
        {"expected": cell[0], "predicted": cell[1], "count": count, "mistakes": mistakes.get(cell, [])}
        for cell, count in counts.most_common()
    ]


def _map(model: Model, examples: Sequence[Example]) -> list[dict[str, Any]]:
    by_label: dict[str, list[Example]] = {}
    for example in Random(0).sample(examples, len(examples)):
        by_label.setdefault(_label(example.intents), []).append(example)
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_label.values())))
    neighbours = Neighbours(model, list(islice(in_turn, _MAP_POINTS)))
    return [
        {"x": round(x, 2), "y": round(y, 2), "label": _label(each.intents), "text": _shortened(each.text)}
        for each, (x, y) in zip(neighbours.examples, neighbours.flattened().tolist(), strict=True)
    ]


def _trade(model: Model, examples: Sequence[Example], early: bool) -> list[dict[str, Any]]:
    """What each value of `reject` would give. Texts are scored once, and only the threshold moves."""
    request, answering = replace(exact_request(model), early=early), model.request(reject=0, top=1)
    rows: list[tuple[float, bool, bool]] = [
        (np.nan, bool(each.intents), False) for each in examples if is_blank(each.text)
    ]
    for batch in batches((each for each in examples if not is_blank(each.text)), lambda each: len(each.text)):
        texts = [example.text for example in batch]
        scores = model.predictor.score(texts, request)
        for example, scope, answer in zip(
            batch, scores.scope.tolist(), model.decide(texts, scores, answering, 0), strict=True
        ):
            rows.append((scope, bool(example.intents), is_right(example, answer)))
    scopes, in_scope, right = map(np.array, zip(*rows, strict=True))

    def at(reject: float) -> dict[str, Any]:
        answered = scopes >= model.decider.threshold(reject)
        return {
            "reject": reject,
            "turned_away": share((~answered[in_scope]).tolist()),
            "caught": share((~answered[~in_scope]).tolist()),
            "answers_right": share(right[answered].tolist()),
            "accuracy": share(np.where(answered, right, ~in_scope).tolist()),
        }

    return [at(reject) for reject in _REJECT_SHARES]
