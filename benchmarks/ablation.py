"""What each hyperparameter of `fast` is worth on the dev splits: `python -m benchmarks.ablation DATA`.

Each variant switches one special case off. One that does not lower a figure on some set should be deleted.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from benchmarks.common import curekart_halves, examples, in_scope, parser, record
from meant.core.dataset import Dataset, Example
from meant.methods.training import Recipe

VARIANTS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "no centroids": {"centroid_weight": 0},
    "no few-shot boost": {"few_shot_boost": 0},
    "one n-gram weight": {"ngram_weights": (0.3, 0.3)},
    "no n-grams": {"ngram_weights": (0, 0)},
    "n-grams of single rows too": {"min_ngram_rows": 1},
    "no nonsense": {"nonsense_target": 1e-6},
    "no logit adjustment": {"logit_adjustment": 0},
    "no size allowance": {"size_allowance": 0},
    "no few-shot allowance": {"few_shot_allowance": 0},
    "one default share to reject": {"default_rejects": (0.05, 0.05)},
}


class Task(NamedTuple):
    name: str
    train: list[Example]
    dev: list[Example]


def tasks(data: Path) -> Iterator[Task]:
    for name in ("banking77", "clinc150"):
        train = examples(data, name, "train-10")
        seen = {row.text for row in train}
        dev = [row for row in examples(data, name, "dev") if row.text not in seen]
        yield Task(f"{name} train-10", train, dev)
        intents = Random(0).sample(Dataset(train).intents, 20)
        unknown = [replace(row, intent=None) for row in dev if row.intent not in intents]
        own = [row for row in dev if row.intent in intents]
        sizes = dict(zip(intents, [1, 2, 3, 10, 10, 30, 30, 60, 60, 100] * 2, strict=True))
        mixed = own + Random(0).sample(unknown, len(own) // 3)
        yield Task(f"{name}, 20 imbalanced intents", _at_most(examples(data, name, "train"), sizes), mixed)
    yield Task("hint3-curekart", examples(data, "hint3-curekart", "train"), curekart_halves(data)[0])
    for name in ("atis-asr", "trec6-asr"):
        yield Task(
            f"{name}, 1,500 rows",
            Random(0).sample(examples(data, name, "train"), 1500),
            examples(data, name, "dev"),
        )


def _at_most(rows: list[Example], sizes: dict[str, int]) -> list[Example]:
    taken: Counter[object] = Counter()
    kept = []
    for row in Random(0).sample(rows, len(rows)):
        if taken[row.intent] < sizes.get(str(row.intent), 0):
            taken[row.intent] += 1
            kept.append(row)
    return kept


def run(task: Task, changes: dict[str, Any]) -> dict[str, float]:
    recipe = Recipe.checked("fast", {"cascade": False})
    model = replace(recipe, hyperparameters=replace(recipe.hyperparameters, **changes)).train(
        Dataset(task.train)
    )
    pairs = list(zip(task.dev, model.predict_many(row.text for row in task.dev), strict=True))
    closed = [each.ranking[0].intent == row.intent for row, each in pairs if in_scope([row]) and each.ranking]
    return {
        "closed_set_accuracy": float(np.mean(closed)),
        "accuracy": float(np.mean([each.intent == row.intent for row, each in pairs])),
    }


def main() -> None:
    for task in tasks(parser(__doc__).parse_args().data):
        for variant, changes in VARIANTS.items():
            record("ablation", f"{task.name}: {variant}", run(task, changes))


if __name__ == "__main__":
    main()
