"""What the workbench and the reports show of a model on labelled examples, as plain JSON values."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from random import Random
from typing import Any

from meant.analysis.evaluation import Pair, found_intents, is_right, joined, summarise
from meant.analysis.keywords import marking_words
from meant.analysis.neighbours import Neighbours
from meant.analysis.overlap import is_notable
from meant.analysis.threshold_sweep import ThresholdSweep
from meant.core.dataset import OUT_OF_SCOPE, Example
from meant.core.metrics import share
from meant.core.text import is_blank
from meant.runtime.model import Model

_MAP_POINTS = 1_500
_WORDS_AN_INTENT = 6
_CHARACTERS_ON_MAP = 200
_SHARES = [0, 0.001, 0.002, 0.005, *(step / 100 for step in (*range(1, 51), *range(55, 91, 5)))]
_SHARES_IN_A_REPORT = [0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7]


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
    model: Model,
    examples: Sequence[Example],
    pairs: Sequence[Pair],
    *,
    trained_on: int | None,
    reject: float | None = None,
    early: bool = False,
    for_report: bool = False,
) -> dict[str, Any]:
    """The map and the words come from `examples`, and all else from `pairs`, which were answered at `reject`.

    `trained_on` is how many of those rows the model learned. A report has no model to ask when its slider
    moves, so it gets the figures for each stop under `steps`.
    """
    own = model.decider.reject if reject is None else reject
    tested = [example for example, _ in pairs]
    filled = [example for example in examples if not is_blank(example.text)]
    unknown = {intent for example in tested for intent in example.intents}.difference(model.intents)
    views = figures_of(pairs, own, bool(model.summary.slots)) | {
        "rows": [{"text": each.text, "label": _label(each.intents), "place": each.place} for each in tested],
        "trained_on": trained_on,
        "is_flattered": trained_on is not None and is_notable(model, trained_on / len(tested)),
        "unknown": {
            "intents": sorted(unknown),
            "rows": sum(not unknown.isdisjoint(example.intents) for example in tested),
        },
        "words": marking_words(filled, _WORDS_AN_INTENT),
        "map": _map(model, filled) if filled else [],
        "trade": [],
        "most_accurate": None,
        "steps": [],
    }
    if model.predictor.remote:
        return views
    sweep, owned = ThresholdSweep(model, pairs, early), [] if own is None else [own]
    trade = [sweep.shares_at(each) for each in sorted({*_SHARES, *owned})]
    best = max(trade, key=lambda step: (step["accuracy"], step["reject"] == own))["reject"]
    stops = sorted({*_SHARES_IN_A_REPORT, best} - {own}) if for_report else []
    steps = [figures_of(sweep.pairs_at(each), each, with_slots=False) for each in stops]
    return views | {"trade": trade, "most_accurate": best, "steps": steps}


def figures_of(pairs: Sequence[Pair], reject: float | None, with_slots: bool) -> dict[str, Any]:
    """All that depends on the share to reject. A mistake is a row's number, answer and confidence."""
    wrong = [
        (row, _label(found_intents(prediction)), prediction.confidence)
        for row, (example, prediction) in enumerate(pairs)
        if not is_right(example, prediction)
    ]
    return {
        "reject": reject,
        "evaluation": summarise(pairs, with_slots).to_dict(),
        "answers_right": share(is_right(*pair) for pair in pairs if pair[1].intent is not None),
        "mistakes": sorted(wrong, key=lambda mistake: -mistake[2]),
    }


def _label(intents: Sequence[str]) -> str:
    return joined(intents) or OUT_OF_SCOPE


def _shortened(text: str) -> str:
    return text if len(text) <= _CHARACTERS_ON_MAP else text[:_CHARACTERS_ON_MAP] + "…"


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
