"""Jumper beside the same network trained to read all, and beside that one on fixed prefixes."""

import argparse
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy as np
import torch

from benchmarks.common import examples, parser, record
from meant.core.arrays import Floats
from meant.core.dataset import Dataset, Example
from meant.methods.training import Recipe
from meant.neural.jumper.fit import fit_jumper
from meant.neural.jumper.objective import JumperObjective, Lesson, value_losses
from meant.runtime.jumper.network import WAIT
from meant.runtime.jumper.predictor import Jumper
from meant.runtime.model import Model
from meant.runtime.text.segments import cut

PREFIXES = {"agnews": (10, 16, 23), "mr": (10, 14, 18, 22)}

Figures = dict[str, float]


class ReadAll(JumperObjective):
    """No policy: cross-entropy at the last piece, with Jumper's own supervision of the steps before it."""

    def loss(self, batch: list[Lesson]) -> torch.Tensor:
        every, last = self._losses(batch)
        return (last + self.settings.supervision * every).mean()

    def validate(self) -> dict[str, float]:
        losses = [self._losses(batch)[1] for batch in self.batched(self.held)]
        return {"score": -torch.cat(losses).mean().item()} if losses else {}

    def patience(self, lessons: Sequence[Lesson]) -> Floats:
        return np.zeros(1)

    def _losses(self, batch: list[Lesson]) -> tuple[torch.Tensor, torch.Tensor]:
        texts, gold = self.unzip(batch)
        return value_losses(self.network.roll_out(texts, 1, jumping=False), gold)


def measure(model: Model, rows: Sequence[Example], prefix: int | None = None) -> Figures:
    """Words are what lies between spaces. `forced` takes the best intent where there was no jump."""
    assert isinstance(model.predictor, Jumper)
    pieces = partial(cut, most_words=model.predictor.most_words)
    found = model.predict_many(" ".join(row.text.split()[:prefix]) if prefix else row.text for row in rows)
    read = [each.text[: each.read] for each in found]
    pairs = list(zip(rows, found, strict=True))
    return {
        "accuracy": mean(each.intent == row.intent for row, each in pairs),
        "forced": mean(each.ranking[0].intent == row.intent for row, each in pairs),
        "none": mean(each.intent is None for each in found),
        "words": mean(len(text.split()) for text in read) / mean(len(row.text.split()) for row in rows),
        "pieces": mean(len([*pieces(text)]) for text in read)
        / mean(len([*pieces(row.text)]) for row in rows),
    }


def never_jumping(model: Model) -> Model:
    assert isinstance(model.predictor, Jumper)
    bias = model.predictor.network.policy_bias.copy()
    bias[:, WAIT] = 1e4
    network = replace(model.predictor.network, policy_bias=bias)
    return replace(model, predictor=replace(model.predictor, network=network))


def run(data: Path, encoder: str | None, name: str, variant: str, seed: int) -> dict[str, Figures]:
    train, dev, test = (examples(data, name, split) for split in ("train", "dev", "test"))
    settings = dict(pair.split("=") for pair in variant.split(",") if "=" in pair)
    recipe = Recipe.checked("jumper", settings, encoder, seed=seed)
    if variant != "read-all":
        return {f"{name} {variant}": measure(recipe.train(Dataset(train), dev), test)}

    recipe = replace(recipe, method=replace(recipe.method, fit=partial(fit_jumper, objective=ReadAll)))
    model = never_jumping(recipe.train(Dataset(train), dev))
    results = {}
    for prefix in (None, *PREFIXES[name]):
        figures = measure(model, test, prefix)
        label = f"prefix={prefix:02}" if prefix else variant
        results[f"{name} {label}"] = {"accuracy": figures["forced"], "words": figures["words"]}
    return results


def add_run_options(arguments: argparse.ArgumentParser) -> None:
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--encoder")
    arguments.add_argument("--processes", type=int, default=1, help="runs at once, each on one thread")


def run_all(benchmark: str, work: Any, jobs: Sequence[tuple[Any, ...]], processes: int) -> None:
    """Each job gives figures by the name of a run. Those of one name, from several seeds, are averaged."""
    seen: dict[str, list[Figures]] = {}
    one_thread = partial(torch.set_num_threads, 1) if processes > 1 else None
    with ProcessPoolExecutor(processes, get_context("spawn"), one_thread) as pool:
        for results in pool.map(work, *zip(*jobs, strict=True)):
            for name, figures in results.items():
                seeds = seen.setdefault(name, [])
                seeds.append(figures)
                spread = stdev(each["accuracy"] for each in seeds) if len(seeds) > 1 else None
                means = {key: float(mean(each[key] for each in seeds)) for key in figures}
                record(benchmark, name, means | {"accuracy_deviation": spread, "seeds": len(seeds)})


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", default=list(PREFIXES), choices=list(PREFIXES))
    arguments.add_argument(
        "--variants", nargs="+", default=["default", "read-all"], help="or settings, as KEY=VALUE,KEY=VALUE"
    )
    add_run_options(arguments)
    given = arguments.parse_args()
    jobs = list(product(given.sets, given.variants, range(given.seeds)))
    run_all("jumper", partial(run, given.data, given.encoder), jobs, given.processes)


if __name__ == "__main__":
    main()
