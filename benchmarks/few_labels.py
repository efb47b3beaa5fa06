"""`fast` from label names, with unlabelled texts, and as examples arrive."""

from pathlib import Path

import numpy as np

import meant
from benchmarks.common import examples, in_scope, parser, record
from meant.core.dataset import Dataset, Example

SHOTS = (0, 1, 2, 5, 10)


def first_examples(rows: list[Example], count: int) -> list[Example]:
    """Seed 0. A larger count keeps the examples of a smaller one."""
    chosen: dict[object, list[Example]] = {}
    for position in np.random.default_rng(0).permutation(len(rows)):
        chosen.setdefault(rows[position].intent, []).append(rows[position])
    return [row for each in chosen.values() for row in each[:count]]


def run(data: Path, name: str) -> None:
    train, test = in_scope(examples(data, name, "train")), examples(data, name, "test")
    labels = Dataset(train).intents
    runs = {f"{count:02} examples": (first_examples(train, count), []) for count in SHOTS}
    runs["00 examples, unlabelled"] = ([], [row.text for row in train])
    for run_name, (rows, unlabelled) in runs.items():
        result = meant.evaluate(meant.train(rows or None, labels=labels, unlabelled=unlabelled), test)
        figures = {
            "accuracy": result.closed_set_accuracy,
            "calibration error": result.calibration_error,
            "in-scope rejected": result.rejected,
            "out-of-scope recall": result.out_of_scope and result.out_of_scope.recall,
        }
        record("few-labels", f"{name} {run_name}", figures)


if __name__ == "__main__":
    folder = parser(__doc__).parse_args().data
    for set_name in ("banking77", "clinc150"):
        run(folder, set_name)
