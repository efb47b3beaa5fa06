"""Slot figures of `fast` on each set's test split, or with --speed, what slots cost in time."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean

import meant
from benchmarks.common import examples, parser, record
from meant.analysis.evaluation import evaluate_examples
from meant.core.dataset import Dataset, Example
from meant.core.metrics import calibration_error, reliability
from meant.core.text import canonical
from meant.methods.training import Recipe
from meant.runtime.model import Model

SETS = {
    "atis": ("atis", "train"),
    "snips": ("snips", "train"),
    "snips-70": ("snips", "train-70"),
    "mtod-es": ("mtod-es", "train"),
    "cais-zh": ("cais-zh", "train"),
    "restaurant8k": ("restaurant8k", "train"),
    "restaurant8k-256": ("restaurant8k", "train-256"),
    "nlupp-banking": ("nlupp-banking", "train"),
}
_ROUNDS = 7


def slot_calibration_error(model: Model, rows: list[Example]) -> float | None:
    """Among the texts whose intent is right, which is what a slot's confidence assumes."""
    confidences, right = [], []
    texts = ({"text": row.text, "context": row.context.to_dict()} for row in rows)
    for row, found in zip(rows, model.predict_many(texts, reject=0), strict=True):
        gold = {(span.start, span.end, span.name) for span in row.slots}
        for slot in found.slots if found.intent in row.intents else ():
            confidences.append(slot.confidence)
            right.append((slot.start, slot.end, slot.name) in gold)
    return calibration_error(reliability(confidences, right))


def accuracy(model: Model, data: Path, name: str, split: str, seed: int) -> None:
    rows = examples(data, SETS[name][0], split)
    result = evaluate_examples(model, rows, reject=0, early=False)
    assert result.slots
    figures = {"slot_f1": result.slots.f1, "sentence_accuracy": result.slots.sentence_accuracy}
    figures["mean_slot_f1"] = mean(each.f1 for each in result.slots.per_slot.values())
    figures["calibration_error"] = slot_calibration_error(model, rows)
    record("slots", f"{name} {split} seed {seed}", {"intent_accuracy": result.accuracy, **figures})


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def training_time(data: Path) -> None:
    """All of snips in this process, with and without its slots, and the figures of what was timed."""
    rows = examples(data, "snips", "train")
    bare, recipe = [replace(row, slots=()) for row in rows], Recipe.checked("fast")
    recipe.train(Dataset(bare[::100]))  # pays for the imports
    models: list[Model] = []
    without = seconds(lambda: recipe.train(Dataset(bare)))
    whole = seconds(lambda: models.append(recipe.train(Dataset(rows))))
    figures = {"without_slots_s": without, "with_slots_s": whole, "ratio": whole / without}
    record("slots", "training snips", figures)
    accuracy(models[0], data, "snips", "test", recipe.seed)


def small_model_times(data: Path) -> None:
    """The whole `meant train` command on snips train-70, and then that model's predictions."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "meant",
            "train",
            str(data / "snips/train-70.jsonl.gz"),
            "-o",
            folder,
        ]
        whole = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
        record("slots", "training snips-70", {"command_s": whole})
        model = meant.load(folder)
    texts = [row.text for split in ("dev", "test") for row in examples(data, "snips", split)]
    prediction_time(model, "batch", [texts])
    prediction_time(model, "one text", [[text] for text in texts[:200]])


def prediction_time(model: Model, name: str, batches: list[list[str]]) -> None:
    """Predictions with the tagger and without it, and the encoder's pass alone: the best of several turns."""
    encoder, request = model.encoder, replace(model.request(), slots=False)
    assert encoder
    works: dict[str, Callable[[list[str]], object]] = {
        "encoder_ms": lambda texts: encoder.read(list(map(canonical, texts))),
        "without_slots_ms": lambda texts: model.decide(texts, model.predictor.score(texts, request), request),
        "with_slots_ms": model.predict_many,
    }
    turns = [[seconds(partial(list, map(work, batches))) for work in works.values()] for _ in range(_ROUNDS)]
    encoding, bare, whole = (1000 * min(each) / sum(map(len, batches)) for each in zip(*turns, strict=True))
    figures = dict(zip(works, (encoding, bare, whole), strict=True))
    record("slots", f"predicting snips, {name}", figures | {"added_share": (whole - bare) / encoding})


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments.add_argument("--split", choices=("dev", "test"), default="test")
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument(
        "--speed", choices=("small", "large"), help="on snips train-70, or on all of snips"
    )
    given = arguments.parse_args()
    if given.speed:
        (small_model_times if given.speed == "small" else training_time)(given.data)
        return
    for name in given.sets:
        model = Recipe.checked("fast", seed=given.seed).train(Dataset(examples(given.data, *SETS[name])))
        accuracy(model, given.data, name, given.split, given.seed)


if __name__ == "__main__":
    main()
