"""The model registry: the served models by name, each reloaded when its folder changes."""

import ctypes
import gc
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from meant.analysis.neighbours import Neighbours
from meant.api.loading import load
from meant.core.dataset import Example
from meant.core.errors import MeantError, UsageError
from meant.core.progress import log
from meant.runtime.costly import CostlyPredictor
from meant.runtime.fallback import Fallback
from meant.runtime.model import Model
from meant.runtime.storage.folder import stamp_of
from meant.server.errors import HttpError
from meant.server.metrics import MODEL_WORKERS, RELOADS
from meant.server.settings import Settings

_POLL_SECONDS = 0.25


@dataclass(eq=False)
class ServedModel:
    """One version of a model. A request keeps the one that it began with."""

    name: str
    id: str
    model: Model
    examples: Sequence[Example]
    neighbours: Neighbours | None

    @cached_property
    def stops_early(self) -> bool:
        try:
            return (
                not self.model.predictor.remote and self.model.predict("hello", early=True).read is not None
            )
        except UsageError:
            return False

    @cached_property
    def views(self) -> dict[str, Any]:
        from meant.analysis.evaluation import answer_examples
        from meant.analysis.overlap import count_trained_on
        from meant.analysis.views import build_views

        pairs = answer_examples(self.model, self.checked_examples(), None, False, self.name)
        trained_on = count_trained_on(self.model, [example for example, _ in pairs], self.name)
        return build_views(self.model, self.examples, pairs, trained_on=trained_on)

    def checked_examples(self) -> Sequence[Example]:
        if not self.examples:
            raise HttpError(404, "The server has no examples to show. Start it with --data FILE.")
        return self.examples


class ModelRegistry:
    """Loads every model at once. The first is the default."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._reloading = settings, threading.Lock()
        self.served: dict[str, ServedModel] = {}
        self.fallback: Fallback | None = None
        self._folders = [
            _WatchedFolder(name, folder, partial(self._load, name))
            for name, folder in settings.models.items()
        ]
        if settings.fallback:
            self._folders.append(_WatchedFolder("fallback", settings.fallback, self._load_fallback))
        self._default = next(iter(settings.models))

    def get(self, name: str | None = None) -> ServedModel:
        if served := self.served.get(self._default if name is None else name):
            return served
        raise HttpError(404, f"No model is named {name!r:.100}. The models: {', '.join(self.served)}.")

    def reload_changed(self) -> None:
        with self._reloading:
            for folder in self._folders:
                folder.reload_if_changed()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Reloads models in the background, for as long as the context lasts."""
        stopped = threading.Event()

        def watch() -> None:
            while not stopped.wait(_POLL_SECONDS):
                self.reload_changed()

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            stopped.set()
            watcher.join()

    def _load(self, name: str, folder: Path) -> None:
        settings = self._settings
        model = load(folder, reject=settings.reject, endpoint=settings.endpoint)
        if isinstance(model.predictor, CostlyPredictor):
            model.predictor.prepare(settings.endpoint)  # a missing endpoint shows now, not in every reply
        neighbours = Neighbours.among_training(model, settings.examples) if settings.examples else None
        served, earlier = (
            ServedModel(name, model.id, model, settings.examples, neighbours),
            self.served.get(name),
        )
        self.served[name] = served
        MODEL_WORKERS.labels(name, served.id).inc()
        if earlier:
            MODEL_WORKERS.labels(name, earlier.id).dec()

    def _load_fallback(self, folder: Path) -> None:
        model = load(folder, endpoint=self._settings.endpoint)
        log.debug("The fallback model is %s.", model.id)  # hashed here, and not during a request
        self.fallback = Fallback(model, self._settings.fallback_timeout)


class _WatchedFolder:
    """A model's folder, with the function that loads it and puts it into service."""

    def __init__(self, name: str, path: Path, load: Callable[[Path], None]) -> None:
        self._name, self._path, self._load = name, path, load
        self._stamp = stamp_of(path)
        load(path)

    def reload_if_changed(self) -> None:
        stamp = stamp_of(self._path)
        if not stamp or stamp == self._stamp:  # a folder is absent for a moment while it is replaced
            return
        self._stamp = stamp
        try:
            self._load(self._path)
        except Exception as error:  # whatever is wrong with the new model, the old one goes on
            if stamp_of(self._path) == stamp:
                RELOADS.labels(self._name, "failed").inc()
                reason = error if isinstance(error, MeantError) else type(error).__name__
                log.warning("Still serving the earlier %s. %s", self._name, reason)
            else:  # it was still being copied
                self._stamp = set()
        else:
            RELOADS.labels(self._name, "loaded").inc()
            log.info("Reloaded %s.", self._name)
        _give_memory_back()


def _give_memory_back() -> None:
    """Frees the old model at once. The collector would be in no hurry, and glibc would keep the pages."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
