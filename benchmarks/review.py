"""What labels that `meant review` picked are worth, beside random ones.

The model starts from two examples an intent, and is trained again after every 50 labels. The training split
stands in for the traffic, and its labels for the person.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

import meant
from benchmarks.common import examples, in_scope, parser, record
from meant.core.dataset import Example

ROUND = 50
PICKED = 200
RANDOM = (0, 200, 600)


def trained(rows: Sequence[Example]) -> meant.Model:
    return meant.train(rows, settings={"cascade": False})


def picked(start: Sequence[Example], pool: Sequence[Example], labels: int, step: int) -> list[Example]:
    by_text, rows = {row.text: row for row in pool}, list(start)
    for _ in range(labels // step):
        rows += [by_text[row["text"]] for row in meant.review(trained(rows), list(by_text), pick=step)]
    return rows


def from_two_examples(data: Path, name: str, seed: int) -> dict[str, float | None]:
    train, test = in_scope(examples(data, name, "train")), in_scope(examples(data, name, "test"))
    Random(seed).shuffle(train)
    by_intent: dict[object, list[Example]] = {}
    for row in train:
        by_intent.setdefault(row.intent, []).append(row)
    start = [row for rows in by_intent.values() for row in rows[:2]]
    pool = [row for row in train if row not in by_intent[row.intent][:2]]
    runs = {f"{count} random": start + Random(seed).sample(pool, count) for count in RANDOM}
    runs[f"{PICKED} picked"] = picked(start, pool, PICKED, ROUND)
    runs[f"{PICKED} picked at once"] = picked(start, pool, PICKED, PICKED)
    return {run: meant.evaluate(trained(rows), test).closed_set_accuracy for run, rows in runs.items()}


def on_real_traffic(data: Path, seed: int) -> dict[str, float | None]:
    """Half of hint3-curekart's traffic is the pool and half the test, with out of scope as an answer."""
    train, traffic = (examples(data, "hint3-curekart", split) for split in ("train", "test"))
    Random(seed).shuffle(traffic)
    pool, test = traffic[::2], traffic[1::2]
    in_rounds = picked(train, pool, 2 * ROUND, ROUND)
    runs = {f"{count} random": train + pool[:count] for count in (0, ROUND, 2 * ROUND, 6 * ROUND)}
    runs |= {f"{count} picked": in_rounds[: len(train) + count] for count in (ROUND, 2 * ROUND)}
    return {run: meant.evaluate(trained(rows), test).accuracy for run, rows in runs.items()}


def record_mean(run: str, runs: Sequence[dict[str, float | None]]) -> None:
    means = {name: float(np.mean([each[name] or 0 for each in runs])) for name in runs[0]}
    record("review", run, means | {"seeds": len(runs)})


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--seeds", type=int, default=3)
    options = arguments.parse_args()
    seeds = range(options.seeds)
    record_mean("hint3-curekart", [on_real_traffic(options.data, seed) for seed in seeds])
    for set_name in ("banking77", "clinc150"):
        record_mean(set_name, [from_two_examples(options.data, set_name, seed) for seed in seeds])
