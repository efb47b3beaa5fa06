"""The papers' experiments, and `best` on its sets. Runs that are already recorded are skipped."""

import multiprocessing
import os
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import examples, in_scope, open_intent_split, parser, record, recorded
from meant.analysis.evaluation import evaluate_examples
from meant.core.dataset import Dataset, Example
from meant.fitting.encoders import ENGLISH
from meant.methods.training import Recipe
from meant.neural.settings import LARGER
from meant.runtime.model import Model

RATIOS = (0.25, 0.5, 0.75)
BERT, ROBERTA = "google-bert/bert-base-uncased", "FacebookAI/roberta-base"


@dataclass(frozen=True)
class Run:
    method: str
    data: str
    """A set, or `set:split` for a training split other than `train`."""
    settings: dict[str, Any] = field(default_factory=dict)
    known: float | None = None
    """The share of intents that are known, under the open-intent protocol."""
    labelled: float = 1.0
    """The share of each intent's training rows that is used."""
    seed: int = 0
    encoder: str = ENGLISH

    def cell(self) -> str:
        """The run's place in a paper's table, which is its key in results/published.json."""
        choices = {
            "known": self.known,
            "labelled": self.labelled if self.labelled < 1 else None,
            **self.settings,
        }
        shown = [f"{key}={value}" for key, value in choices.items() if value is not None]
        return " ".join([self.data, self.method, *shown])

    def name(self) -> str:
        return f"{self.cell()} seed={self.seed} {Path(self.encoder).name}"


SNOIC_HEADLINE = Run("snoic", "clinc150", known=0.75)
INTENT_ONLY, SLOTS_ONLY = {"slot_weight": 0, "crf": False}, {"intent_weight": 0, "crf": False}


def _snoic_variants() -> Iterator[Run]:
    changes: list[dict[str, Any]] = [
        {"relocation": 0},
        {"additive_noise": 0},
        {"multiplicative_noise": 0},
        {"soft_weight": 1},
        {"pretrain": False},
        *({"relocation": value} for value in (0.15, 0.45)),
        {"additive_noise": 0.8},
        {"multiplicative_noise": 0.4},
    ]
    yield from (replace(SNOIC_HEADLINE, settings=settings) for settings in changes)
    yield from (replace(SNOIC_HEADLINE, labelled=share) for share in (0.2, 0.5))


def _open(methods: tuple[str, ...], sets: tuple[str, ...]) -> list[Run]:
    return [Run(method, data, known=known) for data in sets for method in methods for known in RATIOS]


BEST_SETS = (
    *("clinc150", "snips", "banking77", "atis", "trec6-asr", "atis-asr"),
    *("clinc150:train-10", "banking77:train-10", "snips:train-70", "hint3-curekart"),
)
EXPERIMENTS = {
    "best": [Run("best", data) for data in BEST_SETS],
    "best-default": [Run("best", data, encoder=LARGER) for data in BEST_SETS],
    "best-open": _open(("best", "fast"), ("clinc150", "banking77", "atis", "snips")),
    "joint": [
        *(
            Run("joint", data, settings)
            for data in ("snips", "atis")
            for settings in ({}, {"crf": False}, INTENT_ONLY, SLOTS_ONLY)
        ),
        Run("joint", "snips:train-70"),
    ],
    "few-shot": [Run(method, "banking77:train-10") for method in ("setfit", "finetune", "label-embedding")],
    "finetune": [Run("finetune", "banking77")],
    "label-embedding": [
        Run("label-embedding", data, settings, seed=seed)
        for seed in range(3)
        for data in ("trec6-asr", "atis-asr")
        for settings in ({}, {"fusion": "add"}, {"fusion": "none"}, {"transcript_epochs": 0})
    ],
    "snoic": _open(("snoic",), ("clinc150", "banking77", "atis", "snips")),
    "baselines": _open(("msp", "doc", "adb"), ("clinc150", "banking77")),
    "snoic-parts": list(_snoic_variants()),
    "base-size": [  # each paper's headline cell, on its own encoder
        replace(SNOIC_HEADLINE, encoder=BERT),
        Run("joint", "atis", {"epochs": 4}, encoder=BERT),
        Run("label-embedding", "trec6-asr", {"epochs": 3, "transcript_epochs": 1}, encoder=ROBERTA),
    ],
}


def splits(run: Run, data: Path) -> tuple[list[Example], list[Example], list[Example]]:
    """No out-of-scope row is learned, and a few-shot split gets no dev rows."""
    name, _, split = run.data.partition(":")
    if run.known:
        train, dev, test = open_intent_split(data, name, run.known, run.seed)
    else:
        train, test = in_scope(examples(data, name, split or "train")), examples(data, name, "test")
        dev = [] if split else in_scope(examples(data, name, "dev"))
    if run.labelled < 1:
        random = np.random.default_rng(run.seed)
        intents = [[row for row in train if row.intent == intent] for intent in Dataset(train).intents]
        train = [
            rows[at]
            for rows in intents
            for at in random.permutation(len(rows))[: int(np.ceil(len(rows) * run.labelled))]
        ]
    return train, dev, test


def figures_of(model: Model, run: Run, test: list[Example]) -> dict[str, Any]:
    """Under the open-intent protocol a paper keeps its own rule, and the others turn away 10%."""
    own_rule = model.decider.reject is None
    result = evaluate_examples(model, test, 0.1 if run.known and not own_rule else None, early=False)
    if run.known and result.out_of_scope:
        known = np.mean([each.f1 for each in result.per_intent.values()])
        return {
            "accuracy": result.accuracy,
            "f1": result.macro_f1,
            "f1_known": known,
            "f1_open": result.out_of_scope.f1,
        }
    figures = {"accuracy": result.closed_set_accuracy, "calibration_error": result.calibration_error}
    if result.out_of_scope:
        figures |= {
            "in_scope_accuracy": result.in_scope_accuracy,
            "out_of_scope_recall": result.out_of_scope.recall,
        }
    if result.slots:
        figures |= {"slot_f1": result.slots.f1, "sentence_accuracy": result.slots.sentence_accuracy}
    return figures


def measure(run: Run, data: Path) -> dict[str, Any]:
    from meant.neural.device import best_device

    train, dev, test = splits(run, data)
    started = time.process_time()
    model = Recipe.checked(run.method, run.settings, run.encoder, seed=run.seed).train(Dataset(train), dev)
    seconds = round(time.process_time() - started)  # of all cores together, so other work barely moves it
    return figures_of(model, run, test) | {"core_seconds": seconds, "device": best_device().type}


def _take_one_core(free: "multiprocessing.Queue[int]") -> None:
    os.sched_setaffinity(0, {free.get()})


def workers(count: int) -> ProcessPoolExecutor:
    """Several share a GPU well, since one run cannot keep it busy. Each keeps to one core."""
    context = multiprocessing.get_context("spawn")
    if count == 1:
        return ProcessPoolExecutor(1, context)
    free, cores = context.Queue(), sorted(os.sched_getaffinity(0))
    for number in range(count):
        free.put(cores[number % len(cores)])
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    return ProcessPoolExecutor(count, context, _take_one_core, (free,))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "experiments", nargs="*", help=f"all, unless some are named: {', '.join(EXPERIMENTS)}"
    )
    arguments.add_argument("--encoder", help="a hub id or a folder, in place of each run's own")
    arguments.add_argument("--only", default="*", help="a pattern for the names of runs, such as 'atis *'")
    arguments.add_argument("--again", action="store_true", help="also repeat the runs that are recorded")
    arguments.add_argument("--jobs", type=int, default=1, help="runs at a time (over 1 needs Linux)")
    given = arguments.parse_args()
    if unknown := set(given.experiments).difference(EXPERIMENTS):
        arguments.error(f"there is no experiment {min(unknown)}")
    done = {} if given.again else recorded("papers")
    chosen = (run for name in given.experiments or EXPERIMENTS for run in EXPERIMENTS[name])
    runs = {run.name(): run for run in (replace(run, encoder=given.encoder or run.encoder) for run in chosen)}
    failed = []
    with workers(given.jobs) as pool:
        started = {
            pool.submit(measure, run, given.data): name
            for name, run in runs.items()
            if fnmatchcase(name, given.only) and name not in done
        }
        for future in as_completed(started):
            if error := future.exception():  # the other runs are still worth recording
                traceback.print_exception(error)
                failed.append(started[future])
            else:
                record("papers", started[future], future.result())
    if failed:
        raise SystemExit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
