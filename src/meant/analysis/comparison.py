"""Several methods, trained and tested on the same rows."""

import re
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from meant.analysis.evaluation import Pair, answer_examples, summarise
from meant.analysis.intervals import Interval, clearly_worse, macro_f1_interval, share_interval
from meant.analysis.splitting import few_of_each
from meant.analysis.views import build_views, describe, found_intents
from meant.core.arrays import Bools
from meant.core.dataset import Dataset, Example
from meant.core.errors import MeantError, MissingExtraError, UsageError
from meant.core.progress import log
from meant.core.text import counted
from meant.methods.table import get_method
from meant.methods.training import Recipe
from meant.runtime.folder import save_folder
from meant.runtime.model import Model, load_model

QUICK_METHODS = ("fast", "tfidf", "embedding")

_SETTING = re.compile(r":(?=[\w-]+=)")
_LONE_TEXTS = 30
_LONE_SECONDS = 1.0
_NEGLIGIBLE = 0.01
_MUCH_FASTER = 2


@dataclass(frozen=True)
class Entry:
    recipe: Recipe
    shots: int | None
    """How many examples of each intent it may see. With 0 it gets the labels alone."""


@dataclass
class Result:
    """Shares run from 0 to 1. A figure is None where the method failed, or the test has no rows for it."""

    method: str
    error: str | None = None
    accuracy: float | None = None
    closed_set_accuracy: float | None = None
    macro_f1: float | None = None
    rejected: float | None = None
    out_of_scope_recall: float | None = None
    out_of_scope_precision: float | None = None
    slot_f1: float | None = None
    calibration_error: float | None = None
    training_seconds: float | None = None
    texts_per_second: float | None = None
    milliseconds_a_text: float | None = None
    """The median, with texts sent one at a time."""
    size_bytes: int | None = None
    intervals: dict[str, Interval] = field(default_factory=dict)
    """The 95% interval of each share, by its name."""


@dataclass
class Comparison:
    training_rows: int
    test_rows: int
    judged_by: str
    """`accuracy`, or `closed_set_accuracy` where a rejection could only ever count as a mistake."""
    results: list[Result]
    """Best first."""
    choice: str | None
    reason: str
    models: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """Each model's views, where a report was asked for."""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "models"}


Observer = Callable[[Recipe, Result, Model, Path], None]
"""Is shown each finished method, with its saved folder."""


@dataclass(frozen=True)
class Trial:
    train: Dataset
    test: Sequence[Example]
    descriptions: Mapping[str, str]
    seed: int
    endpoint: str | None

    def compare(
        self, entries: Mapping[str, Entry | MissingExtraError], with_views: bool, observer: Observer | None
    ) -> Comparison:
        results, answers, models = [], {}, {}
        for name, entry in entries.items():
            try:
                if isinstance(entry, MissingExtraError):
                    raise entry
                with TemporaryDirectory(prefix="meant-") as scratch:
                    folder = Path(scratch) / "model"
                    result, model, pairs = self._measure(name, entry, folder)
                    if with_views:
                        models[name] = describe(name, model) | {"views": build_views(model, self.test, pairs)}
                    if observer:
                        observer(entry.recipe, result, model, folder)
                answers[name] = pairs
            except Exception as error:  # whatever one method does, the others' results stand
                reason = str(error) if isinstance(error, MeantError) else f"{type(error).__name__}: {error}"
                log.warning("%s failed. %s", name, reason)
                result = Result(name, reason)
            results.append(result)

        closed = all(len(example.intents) == 1 for example in self.test)
        judged_by = "closed_set_accuracy" if closed else "accuracy"
        results.sort(key=lambda each: (each.error is not None, -(getattr(each, judged_by) or 0)))
        choice, reason = _choose([each for each in results if not each.error], answers, closed)
        shown = [models[each.method] for each in results if each.method in models]
        return Comparison(len(self.train.examples), len(self.test), judged_by, results, choice, reason, shown)

    def _measure(self, name: str, entry: Entry, folder: Path) -> tuple[Result, Model, list[Pair]]:
        train, descriptions = self.train, self.descriptions
        if entry.shots == 0:
            train, descriptions = Dataset(), dict.fromkeys(train.intents, "") | dict(descriptions)
        elif entry.shots:
            train = train.with_examples(few_of_each(train.examples, entry.shots, self.seed))
        log.info("Training %s on %s.", name, counted(len(train.examples), "row"))
        started = time.perf_counter()
        model = entry.recipe.train(train, descriptions=descriptions)
        training_seconds = time.perf_counter() - started
        save_folder(model, folder)
        model = load_model(folder)  # what is measured is what would be shipped
        model.endpoint = self.endpoint
        started = time.perf_counter()
        pairs = answer_examples(model, self.test, None, False)
        predicting_seconds = time.perf_counter() - started

        result = _scored(name, pairs, bool(model.summary.slots), self.seed)
        result.training_seconds = training_seconds
        result.texts_per_second = len(pairs) / predicting_seconds
        result.milliseconds_a_text = _lone_milliseconds(model, self.test)
        result.size_bytes = sum(path.stat().st_size for path in folder.iterdir())
        return result, model, pairs


def parse_entries(
    methods: str | Sequence[str] | None, encoder: str | None, reject: float | None, seed: int
) -> dict[str, Entry | MissingExtraError]:
    """Reads entries such as `finetune:epochs=2:encoder=ID:shots=8`.

    A mistyped one stops everything before any training. One that is not installed will only fail itself.
    """
    listed = QUICK_METHODS if methods is None else methods.split(",") if isinstance(methods, str) else methods
    entries: dict[str, Entry | MissingExtraError] = {}
    for entry in filter(None, map(str.strip, listed)):
        method, *pairs = _SETTING.split(entry)
        settings = dict(pair.split("=", 1) for pair in pairs)
        own_encoder = settings.pop("encoder", encoder if get_method(method).takes_encoder else None)
        shots = settings.pop("shots", None)
        if shots is not None and not shots.isdecimal():
            raise UsageError(
                f"shots is {shots!r} in {entry}. Give how many examples of each intent to train on."
            )
        try:
            recipe = Recipe.checked(method, settings, own_encoder, reject, seed)
            entries[entry] = Entry(recipe, None if shots is None else int(shots))
        except MissingExtraError as error:
            entries[entry] = error
    if not entries:
        raise UsageError(f"The list of methods is empty. Name some, such as {','.join(QUICK_METHODS)}.")
    return entries


def _scored(name: str, pairs: Sequence[Pair], with_slots: bool, seed: int) -> Result:
    figures = summarise(pairs, with_slots)
    nulls = figures.out_of_scope
    in_scope = [pair for pair in pairs if pair[0].intents]
    refused = [pair for pair in pairs if pair[1].intent is None]
    shares: dict[str, tuple[float | None, Sequence[Pair]]] = {
        "accuracy": (figures.accuracy, pairs),
        "closed_set_accuracy": (figures.closed_set_accuracy, in_scope),
        "rejected": (figures.rejected, in_scope),
        "out_of_scope_recall": (nulls.recall if nulls else None, [p for p in pairs if not p[0].intents]),
        "out_of_scope_precision": (nulls.precision if nulls and refused else None, refused),
    }
    result = Result(name, macro_f1=figures.macro_f1, calibration_error=figures.calibration_error)
    result.slot_f1 = figures.slots.f1 if figures.slots else None
    if interval := macro_f1_interval(figures.macro_f1, pairs, seed):
        result.intervals["macro_f1"] = interval
    for figure, (share, rows) in shares.items():
        setattr(result, figure, share)
        if interval := share_interval(share, rows):
            result.intervals[figure] = interval
    return result


def _lone_milliseconds(model: Model, test: Sequence[Example]) -> float:
    seconds: list[float] = []
    for example in test[:: len(test) // _LONE_TEXTS + 1]:
        started = time.perf_counter()
        model.predict(example.text)
        seconds.append(time.perf_counter() - started)
        if sum(seconds) > _LONE_SECONDS:
            break
    return 1000 * statistics.median(seconds)


def _choose(
    ranked: Sequence[Result], answers: Mapping[str, Sequence[Pair]], closed: bool
) -> tuple[str | None, str]:
    """The most accurate, unless one is much faster and gives up neither a point nor any slots."""
    if not ranked:
        return None, "Every method failed."
    best, *others = ranked
    if not others:
        return best.method, "It is the only method that finished."
    right = {name: _right(pairs, closed) for name, pairs in answers.items()}
    level = [
        each
        for each in others
        if not clearly_worse(right[each.method], right[best.method], answers[best.method])
    ]
    as_good = [each for each in level if right[best.method].mean() - right[each.method].mean() <= _NEGLIGIBLE]
    with_slots = [each for each in (best, *as_good) if each.slot_f1 is not None]
    first, *rivals = with_slots or (best, *as_good)
    quickest = max([first, *rivals], key=lambda each: each.texts_per_second or 0)
    gain = (quickest.texts_per_second or 0) / (first.texts_per_second or 1)
    if gain >= _MUCH_FASTER:
        return (
            quickest.method,
            f"It is within a point of the best accuracy, and {gain:.1f} times as fast as {first.method}.",
        )
    if first is not best:
        return first.method, f"It is within a point of the accuracy of {best.method}, and also finds slots."
    if level:
        names = ", ".join(each.method for each in level)
        return best.method, f"It is the most accurate here, though this test cannot tell it from {names}."
    return best.method, "It is the most accurate, by more than chance would explain."


def _right(pairs: Sequence[Pair], closed: bool) -> Bools:
    answers = (
        [entry.intent for entry in prediction.ranking[:1]] if closed else found_intents(prediction)
        for _, prediction in pairs
    )
    return np.array([set(pair[0].intents) == set(found) for pair, found in zip(pairs, answers, strict=True)])
