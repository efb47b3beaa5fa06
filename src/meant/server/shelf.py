"""The served models by name, each replaced when its folder changes."""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

from meant.analysis.neighbours import Neighbours
from meant.core.dataset import Example
from meant.core.errors import MeantError, UsageError
from meant.core.progress import log
from meant.api.loading import load
from meant.runtime.costly import CostlyPredictor
from meant.runtime.model import Model
from meant.runtime.storage.folder import stamp_of
from meant.server.metrics import RELOADS
from meant.server.refusal import Refusal

_POLL_SECONDS = 0.25


@dataclass(eq=False)
class Served:
    """One version of a model. A request keeps the one that it began with."""

    name: str
    model: Model
    examples: Sequence[Example]
    neighbours: Neighbours | None
    id: str = field(default_factory=lambda: uuid4().hex)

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
        from meant.analysis.views import build_views

        return build_views(self.model, self.examples, answer_examples(self.model, self.examples, None, False))


def named_folders(arguments: Sequence[str]) -> dict[str, Path]:
    folders: dict[str, Path] = {}
    for argument in arguments:
        name, named, folder = argument.partition("=")
        if not (name and named) or Path(argument).exists():
            name, folder = os.path.basename(os.path.abspath(argument)), argument  # noqa: PTH100, PTH119 (a link keeps its own name)
        if name in folders:
            raise UsageError(
                f"Two models are named {name!r}. Name them apart, as in: meant serve old=FOLDER new=FOLDER"
            )
        folders[name] = Path(folder).expanduser()
    return folders


class Shelf:
    def __init__(
        self,
        folders: Mapping[str, Path],
        examples: Sequence[Example],
        reject: float | None,
        endpoint: str | None,
    ) -> None:
        self._folders, self._examples, self._reject, self._endpoint = folders, examples, reject, endpoint
        self._stamps = {name: stamp_of(folder) for name, folder in folders.items()}
        self.served = {name: self._load(name) for name in folders}
        self._default = next(iter(folders))

    def get(self, name: str | None) -> Served:
        if served := self.served.get(self._default if name is None else name):
            return served
        raise Refusal(404, f"No model is named {name!r:.100}. The models: {', '.join(self.served)}.")

    @contextmanager
    def watching(self) -> Iterator[None]:
        stopped = threading.Event()

        def watch() -> None:
            while not stopped.wait(_POLL_SECONDS):
                for name in self._folders:
                    self._refresh(name)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            stopped.set()
            watcher.join()

    def _refresh(self, name: str) -> None:
        """A folder is absent or half there while it is copied."""
        stamp = stamp_of(self._folders[name])
        if not stamp or stamp == self._stamps[name]:
            return
        self._stamps[name] = stamp
        try:
            self.served[name] = self._load(name)
        except Exception as error:  # whatever is wrong with the new model, the old one goes on
            if stamp_of(self._folders[name]) == stamp:
                RELOADS.labels(name, "failed").inc()
                reason = error if isinstance(error, MeantError) else type(error).__name__
                log.warning("Still serving the earlier %s. %s", name, reason)
            else:
                self._stamps[name] = set()
        else:
            RELOADS.labels(name, "loaded").inc()
            log.info("Reloaded %s.", name)
        _give_memory_back()

    def _load(self, name: str) -> Served:
        model = load(self._folders[name], reject=self._reject, endpoint=self._endpoint)
        if isinstance(model.predictor, CostlyPredictor):
            model.predictor.origin(self._endpoint)  # a missing endpoint shows now, and not in every reply
        return Served(
            name,
            model,
            self._examples,
            Neighbours.among_training(model, self._examples) if self._examples else None,
        )


def _give_memory_back() -> None:
    """A model is few objects, so the collector is in no hurry; and glibc keeps the holes that it leaves."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
