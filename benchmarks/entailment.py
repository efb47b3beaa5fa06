"""The nli method beside transformers' zero-shot pipeline: the same model, template and label words."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory

import meant
from benchmarks.common import examples, in_scope, parser, record
from meant.core.dataset import Dataset, Example
from meant.core.metrics import calibration_error, reliability
from meant.fitting.encoders.hub import locate
from meant.methods.nli import DEFAULT_MODEL, label_phrase
from meant.runtime.model import Model

_BATCH = 16
_TIMED_TEXTS = {"agnews": (40, 40), "banking77": (300, 3)}
"""How many texts meant and the pipeline are timed on. The pipeline takes seconds for one of banking77."""


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sets", nargs="+", default=list(_TIMED_TEXTS))
    options.add_argument("--model", default=DEFAULT_MODEL)
    options.add_argument("--texts", type=int, default=300, help="drawn from the test set with seed 0")
    options.add_argument("--speed", action="store_true", help="time both, in place of scoring them")
    options.add_argument("--alone", action="store_true", help="leave the pipeline out")
    options.add_argument("--cache", type=Path, help="a folder that keeps the pipeline's answers between runs")
    arguments = options.parse_args()
    for name in arguments.sets:
        test = in_scope(examples(arguments.data, name, "test"))
        rows = [test[at] for at in np.random.default_rng(0).permutation(len(test))[: arguments.texts]]
        model = meant.train(method="nli", labels=Dataset(test).intents, encoder=arguments.model)
        run = f"{name} {Path(arguments.model).name}"
        if arguments.speed:
            texts = [row.text for row in rows]
            record("entailment", f"{run} speed", speed(model, arguments.model, texts, *_TIMED_TEXTS[name]))
        else:
            reference = None if arguments.alone else Memory(arguments.cache, verbose=0).cache(pipeline_answer)
            run += " alone" * arguments.alone
            record("entailment", run, quality(model, arguments.model, rows, reference))


def quality(
    model: Model, source: str, rows: Sequence[Example], reference: Callable[..., str] | None
) -> dict[str, Any]:
    predictions = model.predict_many([row.text for row in rows], reject=0)
    ours, truth = np.array([each.intent for each in predictions]), np.array([row.intent for row in rows])
    confidences = np.array([each.confidence for each in predictions])
    scopes = model.predictor.guide.score([row.text for row in rows], model.request()).scope  # type: ignore[attr-defined]
    figures = {
        "texts": len(rows),
        "accuracy": float(np.mean(ours == truth)),
        "mean_confidence": float(confidences.mean()),
        "calibration_error": calibration_error(reliability(confidences.tolist(), (ours == truth).tolist())),
        "turned_away": float(np.mean(scopes < model.decider.threshold())),
    }
    if reference:
        theirs = np.array([reference(source, row.text, model.intents, _BATCH) for row in rows])
        figures["pipeline_accuracy"] = float(np.mean(theirs == truth))
        figures["agreement"] = float(np.mean(theirs == ours))
    return figures


def speed(model: Model, source: str, texts: list[str], ours: int, theirs: int) -> dict[str, Any]:
    """Texts a second, once loaded and warm."""

    def rate(work: Callable[[list[str]], object], count: int) -> float:
        started = time.perf_counter()
        work(texts[:count])
        return count / (time.perf_counter() - started)

    def pipeline_rate(batch: int) -> float:
        return rate(
            lambda some: [pipeline_answer(source, text, model.intents, batch) for text in some], theirs
        )

    model.predict_many(texts[-2:])
    pipeline_answer(source, texts[-1], model.intents[:2], 1)
    return {
        "texts": ours,
        "pipeline_texts": theirs,
        "meant": rate(model.predict_many, ours),
        "pipeline": pipeline_rate(1),
        "pipeline_batched": pipeline_rate(_BATCH),
    }


def pipeline_answer(source: str, text: str, labels: list[str], batch: int) -> str:
    phrases = [label_phrase(label) for label in labels]
    return labels[phrases.index(_pipeline(source)(text, phrases, batch_size=batch)["labels"][0])]


@cache
def _pipeline(source: str) -> Any:
    from transformers import pipeline

    return pipeline("zero-shot-classification", model=str(locate(source)), device="cpu")


if __name__ == "__main__":
    main()
