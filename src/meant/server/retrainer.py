"""Retrains the first model in the background, and puts the result into service when asked."""

import copy
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from meant.analysis.report import file_names
from meant.analysis.views import describe
from meant.api.loading import load
from meant.core.dataset import Dataset
from meant.core.errors import MeantError
from meant.core.progress import log
from meant.data import read
from meant.runtime.model import Model
from meant.runtime.storage.folder import check_replaceable
from meant.server.errors import HttpError
from meant.server.settings import Settings
from meant.traffic.label_file import LabelFile
from meant.traffic.pool import message_key
from meant.traffic.reading import read_traffic
from meant.traffic.retraining import changed_answers, is_training_data, retrain

_MAX_WARNINGS = 10


@dataclass(frozen=True)
class _Candidate:
    model: Model
    old_id: str
    """That of the model in the folder when training began."""
    labels: Dataset
    shown: dict[str, Any]


class Retrainer:
    """A new model stays in memory, and nothing is written until `adopt`."""

    def __init__(self, settings: Settings, served: Model, labels: LabelFile) -> None:
        self._settings, self._labels = settings, labels
        self._name, self._folder = next(iter(settings.models.items()))
        stands_in = not settings.train and is_training_data(served, settings.examples)
        self._data = list(settings.data if stands_in else settings.train)
        self._lock = threading.Lock()
        self._is_running = False
        self._candidate: _Candidate | None = None
        self._error: str | None = None
        self._kept_in: str | None = None

    def status(self) -> dict[str, Any]:
        candidate = self._candidate
        return {
            "data": file_names(self._data),
            "is_running": self._is_running,
            "error": self._error,
            "candidate": candidate and candidate.model.id,
            "has_other_labels": bool(candidate and candidate.labels != self._labels.last_read),
            "kept_in": self._kept_in,
        }

    def trial(self) -> dict[str, Any]:
        return self._waiting().shown

    def start(self, served_id: str) -> None:
        if not self._data:
            raise HttpError(409, "The server has no data to retrain on. Start it with --train FILE.")
        with self._lock:
            if self._is_running:
                raise HttpError(409, "A model is being trained already. Wait for it.")
            self._is_running, self._candidate, self._error, self._kept_in = True, None, None, None
        # A daemon, so that stopping the server does not wait for a training run.
        threading.Thread(target=self._run, args=[served_id], daemon=True).start()

    def discard(self) -> None:
        self._candidate = None

    def adopt(self, model_id: str) -> None:
        """Saves the new model in the served folder, from which it is reloaded, and the old one beside it."""
        with self._lock:
            candidate, old = self._waiting(model_id), load(self._folder)
            if old.id != candidate.old_id:
                raise HttpError(409, f"{self._name} has been replaced since this comparison. Retrain again.")
            folder = self._folder.resolve()
            previous = folder.with_name(f"{folder.name}.previous")
            check_replaceable(folder)
            old.save(previous)
            candidate.model.save(folder)
            self._candidate, self._kept_in = None, previous.name
        log.info("Saved the retrained model in %s, and the one before it in %s.", self._folder, previous)

    def _waiting(self, model_id: str | None = None) -> _Candidate:
        if (candidate := self._candidate) and model_id in (None, candidate.model.id):
            return candidate
        raise HttpError(409, "That model has been served or discarded already. Retrain for another.")

    def _run(self, served_id: str) -> None:
        try:
            self._candidate = self._train(served_id)
        except MeantError as error:
            self._error = f"Training failed. {error}"
        except Exception as error:  # whatever training does, the server goes on
            self._error = f"Training failed with {type(error).__name__}: {error!s:.300}"
        finally:
            self._is_running = False

    def _train(self, served_id: str) -> _Candidate:
        settings, labels, old = self._settings, self._labels.dataset(), load(self._folder)
        as_served = partial(_as_served, settings)
        with _warnings_of_this_thread() as warnings:
            trial = retrain(old, read(self._data, **settings.reading), labels, settings.examples, as_served)
        rows, changed = 0, list[dict[str, str | None]]()
        if settings.traffic and not old.predictor.remote:
            labelled = {message_key(example.text) for example in labels.examples}
            traffic = read_traffic(list(settings.traffic))
            rows, changed = changed_answers(as_served(old), as_served(trial.model), traffic, labelled)
        shown = {
            "id": trial.model.id,
            "old_id": served_id,
            "model": describe(self._name, trial.model),
            "changes": trial.changes and trial.changes.to_dict(),
            "basis": trial.basis,
            "notes": trial.notes,
            "warnings": list(dict.fromkeys(warnings))[:_MAX_WARNINGS],
            "traffic": {"rows": rows, "changed": changed},
        }
        return _Candidate(trial.model, old.id, labels, shown)


def _as_served(settings: Settings, model: Model) -> Model:
    """A view of the model under the server's --reject and --endpoint, which are not to be saved in it."""
    view = copy.copy(model)
    view.decider, view.endpoint = copy.copy(model.decider), settings.endpoint
    if settings.reject is not None:
        view.decider.reject = settings.reject
    return view


@contextmanager
def _warnings_of_this_thread() -> Iterator[list[str]]:
    thread, messages = threading.get_ident(), list[str]()

    def note(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.levelno >= logging.WARNING:
            messages.append(record.getMessage())
        return True

    log.addFilter(note)
    try:
        yield messages
    finally:
        log.removeFilter(note)
