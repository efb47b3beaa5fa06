"""Every feature, with how to reach it through Python, the command line and HTTP."""

import json
import random
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import meant
from benchmarks.common import examples
from benchmarks.scale import recombined
from benchmarks.serving import serving
from meant.core.dataset import Dataset, Example
from meant.core.limits import MAX_REQUEST_TEXTS
from meant.data import read, write
from tests.llm.fake import FakeServer

Ways = dict[str, Callable[[], object]]
Reshape = Callable[[list[Example]], list[Example]]

_SLICE = 60


@dataclass(frozen=True)
class Trained:
    """A model that a feature needs. Its training is not timed."""

    name: str
    set: str
    method: str = "fast"
    rows: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    reshape: Reshape = list


@dataclass
class Workshop:
    """What one feature works with. Its servers end with `running`."""

    data: Path
    kept: Path
    scratch: Path
    running: ExitStack
    _opened: dict[Path, tuple[meant.Model, str, list[str]]] = field(default_factory=dict)

    def rows(self, name: str, split: str, count: int | None) -> list[Example]:
        """Where the split has too few, the rest are recombined from its texts."""
        rows = examples(self.data, name, split)
        random.Random(0).shuffle(rows)
        return recombined(rows, count or len(rows))

    def file(self, rows: list[Example], suffix: str = "jsonl") -> Path:
        return write(Dataset(rows), self.scratch / f"{len(rows)}.{suffix}")[0]

    def folder(self, model: Trained) -> Path:
        folder = self.kept / model.name
        if not folder.exists():
            rows = model.reshape(self.rows(model.set, "train", model.rows))
            meant.train(rows, method=model.method, settings=model.settings).save(folder)
        return folder

    def opened(self, model: Trained) -> tuple[meant.Model, str, list[str]]:
        """The model in this process, the URL of its server, and what names it on the command line."""
        folder = self.folder(model)
        if folder not in self._opened:
            endpoint = self.running.enter_context(FakeServer()).url if model.method == "llm" else None
            named = [str(folder), *(["--endpoint", endpoint] if endpoint else [])]
            url = self.running.enter_context(_server(*named))
            self._opened[folder] = meant.load(folder, endpoint=endpoint), url, named
        return self._opened[folder]


@dataclass(frozen=True)
class Feature:
    name: str
    set: str
    split: str
    usual: int
    """How many of the split's rows make an input of the usual size."""
    ways: Callable[[Workshop, list[Example]], Ways]
    reshape: Reshape = list


def _command(*arguments: object) -> Callable[[], None]:
    def run() -> None:
        command = [sys.executable, "-m", "meant", *map(str, arguments)]
        ended = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if ended.returncode:
            raise SystemExit(f"{' '.join(command):.300}\n{ended.stderr}")

    return run


def _server(*arguments: object) -> Any:
    return serving("-m", "meant", "serve", *map(str, arguments), "--port")


def _ask(url: str, body: Mapping[str, Any] | None = None) -> Any:
    with urlopen(url, None if body is None else json.dumps(body).encode()) as reply:
        return json.load(reply)


def _from_start(folder: Path, data: Path, route: str, body: Mapping[str, Any] | None = None) -> None:
    """A server works through its `--data` only once, so its start is part of the answer."""
    with _server(folder, "--data", data) as url:
        _ask(url + route, body)


def _predict(model: Trained, early: bool, shop: Workshop, rows: list[Example]) -> Ways:
    loaded, url, named = shop.opened(model)
    texts = [row.text for row in rows]
    requests = [texts[start : start + MAX_REQUEST_TEXTS] for start in range(0, len(texts), MAX_REQUEST_TEXTS)]
    return {
        "Python": lambda: loaded.predict_many(texts, early=early),
        "command": _command("predict", *named, "--input", shop.file(rows), "--json", *["--early"] * early),
        "HTTP": lambda: [_ask(f"{url}/predict", {"texts": each, "early": early}) for each in requests],
    }


def _train(method: str, shop: Workshop, rows: list[Example]) -> Ways:
    data, output = shop.file(rows), shop.scratch / "model"
    return {
        "Python": lambda: meant.train(data, method=method).save(output),
        "command": _command("train", data, "--method", method, "--output", output),
    }


def _train_from_names(shop: Workshop, rows: list[Example]) -> Ways:
    texts, labels, output = shop.file(rows), shop.scratch / "labels.txt", shop.scratch / "model"
    labels.write_text("\n".join(Dataset(rows).intents))
    return {
        "Python": lambda: meant.train(labels=labels, unlabelled=texts).save(output),
        "command": _command("train", "--labels", labels, "--unlabelled", texts, "--output", output),
    }


def _check(shop: Workshop, rows: list[Example]) -> Ways:
    data = shop.file(rows)
    return {"Python": lambda: meant.check(data), "command": _command("check", data)}


def _convert(source: str, target: str, shop: Workshop, rows: list[Example]) -> Ways:
    data, output = shop.file(rows, source), shop.scratch / f"converted.{target}"
    return {
        "Python": lambda: write(read(data), output),
        "command": _command("convert", data, "--output", output),
    }


def _explain_text(shop: Workshop, rows: list[Example]) -> Ways:
    (loaded, url, named), text = shop.opened(_LONG), rows[0].text
    return {
        "Python": lambda: meant.explain(loaded, text),
        "command": _command("explain", *named, text),
        "HTTP": lambda: _ask(f"{url}/explain", {"text": text}),
    }


def _explain_by_examples(shop: Workshop, rows: list[Example]) -> Ways:
    folder, data, text = shop.folder(_FAST), shop.file(rows), shop.rows(_FAST.set, "test", 1)[0].text
    return {
        "Python": partial(meant.explain, meant.load(folder), text, data=data),
        "command": _command("explain", folder, text, "--data", data),
        "HTTP": partial(_from_start, folder, data, "/explain", {"text": text}),
    }


def _report(model: Trained, shop: Workshop, rows: list[Example]) -> Ways:
    folder, data, page = shop.folder(model), shop.file(rows), shop.scratch / "report.html"
    return {
        "Python": partial(meant.evaluate, meant.load(folder), data, report=page),
        "command": _command("evaluate", folder, data, "--report", page),
        "HTTP": partial(_from_start, folder, data, "/views"),
    }


def _compare(shop: Workshop, rows: list[Example]) -> Ways:
    data, page = shop.file(rows), shop.scratch / "report.html"
    return {
        "Python": lambda: meant.compare(data, report=page),
        "command": _command("compare", data, "--report", page),
    }


def _as_one_text(rows: Sequence[Example]) -> list[Example]:
    return [Example(" ".join(row.text for row in rows), rows[0].intent)]


def _with_pairs(rows: list[Example]) -> list[Example]:
    """Every fourth text also takes in the one before."""
    parts = [[rows[at - 1], row] if at % 4 == 3 else [row] for at, row in enumerate(rows)]
    return [Example(" and ".join(row.text for row in each), tuple(Dataset(each).intents)) for each in parts]


def _predicting(name: str, model: Trained, usual: int = 1000, early: bool = False, **more: Any) -> Feature:
    return Feature(f"predict {name}", model.set, "test", usual, partial(_predict, model, early), **more)


def _training(name: str, data: str, usual: int = 1000, method: str = "fast", **more: Any) -> Feature:
    return Feature(f"train {name}", data, "train", usual, partial(_train, method), **more)


def _tuned(method: str, data: str = "trec6") -> Trained:
    return Trained(method, data, method, _SLICE, {"epochs": 1})


_FAST = Trained("fast", "trec6")
_LONG = Trained("fast-long", "amazon6", rows=2000)
_SPANISH = Trained("fast-spanish", "mtod-es", rows=500)
_SENTENCE_METHODS = ("finetune", "label-embedding", "setfit", "snoic", "msp", "doc", "adb")

FEATURES = (
    _predicting("fast", _FAST),
    *(_predicting(method, Trained(method, "trec6", method, 1000)) for method in ("tfidf", "embedding")),
    _predicting("best", _tuned("best"), 100),
    *(_predicting(method, _tuned(method)) for method in _SENTENCE_METHODS),
    _predicting("joint", _tuned("joint", "mtod-es"), 300),
    _predicting("jumper", _tuned("jumper", "mr")),
    _predicting("nli", Trained("nli", "trec6", "nli", _SLICE), 20),
    _predicting("llm, against a mock server", Trained("llm", "trec6", "llm", _SLICE), 50),
    _predicting("slots, Spanish", _SPANISH, 300),
    _predicting("slots, Chinese", Trained("fast-chinese", "cais-zh", rows=500), 100),
    _predicting("several intents", Trained("fast-several", "trec6", rows=500, reshape=_with_pairs)),
    _predicting("long texts", _LONG, 100),
    _predicting("long texts, early", _LONG, 100, early=True),
    _predicting("one long text", _LONG, 100, reshape=_as_one_text),
    *(_training(method, "trec6", method=method) for method in ("fast", "tfidf", "embedding", "llm")),
    _training("slots, Spanish", "mtod-es", 300),
    _training("several intents", "trec6", 300, reshape=_with_pairs),
    _training("long texts", "amazon6", 200),
    Feature("train from names and unlabelled texts", "trec6", "train", 1000, _train_from_names),
    Feature("check", "trec6", "train", 1000, _check),
    *(
        Feature(
            f"convert {source} to {target}", "mtod-es", "train", 10_000, partial(_convert, source, target)
        )
        for source, target in (("csv", "jsonl"), ("jsonl", "yml"), ("yml", "csv"))
    ),
    Feature("explain a long text", "amazon6", "test", 10, _explain_text, _as_one_text),
    Feature("explain by nearest examples", "trec6", "train", 1000, _explain_by_examples),
    Feature("report of evaluate", "trec6", "test", 1000, partial(_report, _FAST)),
    Feature("report of evaluate, slots", "mtod-es", "test", 300, partial(_report, _SPANISH)),
    Feature("report of compare", "trec6", "train", 500, _compare),
)
