"""What the benchmarks share: the data folder, the open-intent protocol, and the record of results."""

import argparse
import gzip
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from meant.core.dataset import Dataset, Example
from meant.data import read

RESULTS = Path(__file__).parent / "results"


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "data", type=Path, help="a folder of sets, each with train.jsonl.gz and test.jsonl.gz"
    )
    return arguments


def examples(data: Path, name: str, split: str) -> list[Example]:
    """Empty where the set has no such split."""
    path = data / name / f"{split}.jsonl.gz"
    return read(path).examples if path.exists() or split != "dev" else []


def raw_rows(data: Path, name: str, split: str) -> list[dict[str, Any]]:
    """A split's objects, with the keys that an example does not keep."""
    return list(
        map(json.loads, gzip.decompress((data / name / f"{split}.jsonl.gz").read_bytes()).splitlines())
    )


def in_scope(rows: Sequence[Example]) -> list[Example]:
    return [row for row in rows if row.intent is not None]


def curekart_halves(data: Path) -> tuple[list[Example], list[Example]]:
    """hint3-curekart has no dev split.

    Of its shuffled test rows, the even ones tune and the odd ones test.
    """
    rows = examples(data, "hint3-curekart", "test")
    Random(0).shuffle(rows)
    return rows[::2], rows[1::2]


def open_intent_split(
    data: Path, name: str, ratio: float, seed: int
) -> tuple[list[Example], list[Example], list[Example]]:
    """TEXTOIR's protocol: train and dev keep the known intents, and in test all else is out of scope."""
    train, dev, test = (examples(data, name, split) for split in ("train", "dev", "test"))
    labels = Dataset(train).intents
    order = np.random.RandomState(seed).permutation(len(labels))
    known = {labels[index] for index in order[: round(len(labels) * ratio)]}
    test += [row for row in train + dev if row.intent is None]
    return (
        [replace(row, slots=()) for row in train if row.intent in known],
        [replace(row, slots=()) for row in dev if row.intent in known],
        [replace(row, slots=(), intent=row.intent if row.intent in known else None) for row in test],
    )


def record(benchmark: str, run: str, figures: dict[str, Any]) -> None:
    """Prints a run's figures, and keeps them in `results/` in place of that run's earlier ones."""
    figures = {
        name: round(value, 4) if isinstance(value, float) else value for name, value in figures.items()
    }
    print(run, json.dumps(figures), flush=True)
    runs = recorded(benchmark) | {run: figures}
    lines = (f" {json.dumps(name)}: {json.dumps(runs[name])}" for name in sorted(runs))
    (RESULTS / f"{benchmark}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def recorded(benchmark: str) -> dict[str, Any]:
    path = RESULTS / f"{benchmark}.json"
    return json.loads(path.read_text()) if path.exists() else {}
