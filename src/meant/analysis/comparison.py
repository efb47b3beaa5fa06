"""Several methods, trained and tested on the same rows."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from meant.analysis.entries import Entry
from meant.analysis.evaluation import Pair, answer_examples
from meant.analysis.recommendation import recommend
from meant.analysis.result import Result, scored
from meant.analysis.splitting import few_of_each
from meant.analysis.views import build_views, describe
from meant.core.dataset import Dataset, Example
from meant.core.errors import MeantError, MissingExtraError
from meant.core.progress import log
from meant.core.text import counted
from meant.methods.training import Recipe
from meant.runtime.model import Model, load_model
from meant.runtime.storage.folder import save_folder

_LONE_TEXTS = 30
_LONE_SECONDS = 1.0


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
class Contest:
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
                        views = build_views(model, self.test, pairs, trained_on=0, for_report=True)
                        models[name] = describe(name, model) | {"views": views}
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
        choice, reason = recommend([each for each in results if not each.error], answers, closed)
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

        result = scored(name, pairs, bool(model.summary.slots), self.seed)
        result.training_seconds = training_seconds
        result.texts_per_second = len(pairs) / predicting_seconds
        result.milliseconds_a_text = _lone_milliseconds(model, self.test)
        result.size_bytes = sum(path.stat().st_size for path in folder.iterdir())
        return result, model, pairs


def _lone_milliseconds(model: Model, test: Sequence[Example]) -> float:
    seconds: list[float] = []
    for example in test[:: len(test) // _LONE_TEXTS + 1]:
        started = time.perf_counter()
        model.predict(example.text)
        seconds.append(time.perf_counter() - started)
        if sum(seconds) > _LONE_SECONDS:
            break
    return 1000 * statistics.median(seconds)
