"""Training time, throughput, latency, start-up and memory, for meant and its peers in turn. Needs Linux.

All contenders stay loaded and take turns, round after round, so that a busy spell of the host falls on all
alike. Each figure is the best of the rounds. SetFit, AutoIntent and Rasa train too slowly for every run:
unless `--train` has left a finished model in `--keep`, they predict with a brief one, and get no accuracy.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.common import examples, in_scope, parser, record
from benchmarks.contenders import CONTENDERS, OpenVino, SlowToTrain

_FEW, _ALL = "train-10", "train"
_OWN_ENVIRONMENT = ("AutoIntent", "Rasa")
_PASSES_OF_THE_SLOW, _SLOW_SECONDS = 2, 4
_SETTLING_SECONDS = 0.1  # a contender's threads spin for a while after its turn


@dataclass
class Bench:
    files: dict[str, Path]
    pythons: dict[str, str]
    scratch: Path
    kept: Path

    @contextmanager
    def step(
        self, step: str, name: str, split: str, folder: Path, **keywords: Any
    ) -> Iterator[subprocess.Popen[str]]:
        """A new process, so that its imports count. What it says is shown only if it fails."""
        command = [self.pythons.get(name, sys.executable), "-m", "benchmarks.speed_step", step, name]
        command += [str(self.files[split]), str(folder), json.dumps(keywords)]
        with tempfile.TemporaryFile("w+") as said:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=said, text=True
            )
            try:
                with process:
                    yield process
            finally:
                if process.returncode:
                    said.seek(0)
                    raise SystemExit(f"{said.read()}\n{name} failed at the step {step!r}.")

    def train(self, name: str, split: str, folder: Path, **keywords: Any) -> float:
        folder.mkdir(parents=True, exist_ok=True)
        started = time.perf_counter()
        with self.step("train", name, split, folder, **keywords):
            pass
        return time.perf_counter() - started

    def keep(self, name: str, split: str, label: str, timed: bool = False, **keywords: Any) -> None:
        seconds = self.train(name, split, self.kept / name / label, **keywords)
        self.receipt(name, label).write_text(json.dumps({f"{split} seconds": seconds} if timed else {}))

    def receipt(self, name: str, label: str) -> Path:
        """It exists once the model beside it is whole."""
        return self.kept / name / f"{label}.json"

    def model(self, name: str) -> tuple[Path, dict[str, Any]]:
        """The model to time, and what is known of its training."""
        contender, splits = CONTENDERS[name], [split for split in (_FEW, _ALL) if split in self.files]
        if not isinstance(contender, SlowToTrain | OpenVino):
            folder = self.scratch / name
            times = {f"{split} seconds": self.train(name, split, folder / split) for split in splits}
            return folder / _ALL, {"trained on": _ALL} | times

        labels = [split for split in splits if self.receipt(name, split).exists()]
        if not labels and isinstance(contender, OpenVino):  # not timed: most of it is quantising, done once
            labels = [_ALL]
            self.keep(name, _ALL, _ALL)
        elif not labels:
            labels = [f"{splits[0]}, briefly"]
            if not self.receipt(name, labels[0]).exists():
                self.keep(name, splits[0], labels[0], briefly=True)
        figures = {"trained on": labels[-1]}
        for label in labels:
            figures |= json.loads(self.receipt(name, label).read_text())
        return self.kept / name / labels[-1], figures

    def first_answer(self, name: str, folder: Path) -> float:
        started = time.perf_counter()
        with self.step("first", name, "test", folder) as process:
            process.stdout.readline()
            return time.perf_counter() - started


@dataclass
class Runner:
    """A contender, loaded in one of its ways."""

    name: str
    way: dict[str, Any]
    process: subprocess.Popen[str]
    passes: list[dict[str, Any]] = field(default_factory=list)
    means: list[float] = field(default_factory=list)

    def take_turn(self) -> None:
        if len(self.passes) < _PASSES_OF_THE_SLOW or self.best_pass()["seconds"] < _SLOW_SECONDS:
            self.passes.append(self._ask("batch"))
        self.means.append(self._ask("one")["ms"])

    def best_pass(self) -> dict[str, Any]:
        return min(self.passes, key=lambda each: each["seconds"])

    def _ask(self, turn: str) -> dict[str, Any]:
        time.sleep(_SETTLING_SECONDS)
        print(turn, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def _figures(runners: list[Runner], trained_on: str) -> dict[str, Any]:
    batch = min(runners, key=lambda runner: runner.best_pass()["seconds"])
    single = min(runners, key=lambda runner: min(runner.means))
    best = batch.best_pass()
    accuracy = {_ALL: "accuracy", _FEW: f"{_FEW} accuracy"}.get(trained_on)
    return {
        **({accuracy: best["accuracy"]} if accuracy else {}),
        "texts a second": best["texts a second"],
        "batch passes": len(batch.passes),
        "one text ms": min(single.means),
        "one text ms, median round": statistics.median(single.means),
        "peak MB": batch.passes[-1]["peak MB"],
        **({"batch way": batch.way, "one text way": single.way} if len(runners) > 1 else {}),
    }


def measure(bench: Bench, names: list[str], rounds: int) -> dict[str, dict[str, Any]]:
    models = {name: bench.model(name) for name in names}
    starts = [{name: bench.first_answer(name, models[name][0]) for name in names} for _ in range(2)]
    with ExitStack() as stack:
        runners = [
            Runner(name, way, stack.enter_context(bench.step("turns", name, "test", models[name][0], **way)))
            for name in names
            for way in CONTENDERS[name].ways
        ]
        for runner in runners:
            runner.process.stdout.readline()
        for _ in range(rounds):
            for runner in runners:
                runner.take_turn()
    return {
        name: training
        | {"first answer seconds": min(each[name] for each in starts)}
        | _figures([runner for runner in runners if runner.name == name], training["trained on"])
        for name, (_, training) in models.items()
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--set", default="banking77")
    arguments.add_argument("--contenders", nargs="+", choices=CONTENDERS, help="by default, all that can run")
    for name in _OWN_ENVIRONMENT:
        arguments.add_argument(f"--{name.lower()}", metavar="PYTHON", help=f"the Python that has {name}")
    arguments.add_argument(
        "--keep", type=Path, metavar="DIR", help="keeps the slow peers' models between runs"
    )
    arguments.add_argument(
        "--train",
        nargs=2,
        metavar=("PEER", "SPLIT"),
        help="only train a slow peer in full, timed, into --keep",
    )
    arguments.add_argument("--rounds", type=int, default=4, help="the first also warms up")
    options = arguments.parse_args()
    pythons = {name: python for name in _OWN_ENVIRONMENT if (python := getattr(options, name.lower()))}
    possible = [name for name in CONTENDERS if name in pythons or name not in _OWN_ENVIRONMENT]
    names = options.train[:1] if options.train else options.contenders or possible
    if lacking := [name for name in names if name in _OWN_ENVIRONMENT and name not in pythons]:
        arguments.error(f"{lacking[0]} needs an environment of its own: give --{lacking[0].lower()} PYTHON")
    if options.train and not (options.keep and isinstance(CONTENDERS.get(names[0]), SlowToTrain)):
        arguments.error("--train needs --keep, and one of SetFit, AutoIntent and Rasa")

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a package with no bytecode is compiled at each start
    with tempfile.TemporaryDirectory() as temporary:
        scratch, files = Path(temporary), {}
        for split in (_FEW, _ALL, "test"):
            if (options.data / options.set / f"{split}.jsonl.gz").exists():
                rows = in_scope(examples(options.data, options.set, split))
                files[split] = scratch / f"{split}.json"
                files[split].write_text(
                    json.dumps([[row.text for row in rows], [row.intent for row in rows]])
                )
        bench = Bench(files, pythons, scratch, (options.keep or scratch).resolve() / options.set)
        if options.train:
            name, split = options.train
            bench.keep(name, split, split, timed=True)
            return
        for name, figures in measure(bench, names, options.rounds).items():
            record("speed", f"{options.set} {name}", figures)


if __name__ == "__main__":
    main()
