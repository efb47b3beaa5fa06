"""Retrains the first model in the background, and puts the result into service when asked."""

import threading
from dataclasses import dataclass
from typing import Any

from meant.analysis.report import file_names
from meant.api.loading import load
from meant.core.dataset import Dataset
from meant.core.errors import MeantError
from meant.core.progress import log
from meant.runtime.model import Model
from meant.runtime.storage.folder import check_replaceable, save_folder
from meant.runtime.storage.packing import unpack
from meant.server.errors import HttpError
from meant.server.settings import Settings
from meant.server.training_process import Trained, train_apart
from meant.traffic.label_file import LabelFile
from meant.traffic.retraining import is_training_data


@dataclass(frozen=True)
class _Candidate:
    trained: Trained
    labels: Dataset
    served_id: str

    @property
    def id(self) -> str:
        return self.trained.shown["id"]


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
            "candidate": candidate and candidate.id,
            "has_other_labels": bool(candidate and candidate.labels != self._labels.last_read),
            "kept_in": self._kept_in,
        }

    def trial(self) -> dict[str, Any]:
        candidate = self._waiting()
        return candidate.trained.shown | {"old_id": candidate.served_id}

    def start(self, served_id: str) -> None:
        if not self._data:
            raise HttpError(409, "The server has no data to retrain on. Start it with --train FILE.")
        with self._lock:
            if self._is_running:
                raise HttpError(409, "A model is being trained already. Wait for it.")
            self._is_running, self._candidate, self._error, self._kept_in = True, None, None, None
        threading.Thread(target=self._run, args=[served_id], daemon=True).start()

    def discard(self) -> None:
        self._candidate = None

    def adopt(self, model_id: str) -> None:
        """Saves the new model in the served folder, from which it is reloaded, and the old one beside it."""
        with self._lock:
            candidate, old = self._waiting(model_id), load(self._folder)
            if old.id != candidate.trained.old_id:
                raise HttpError(409, f"{self._name} has been replaced since this comparison. Retrain again.")
            folder = self._folder.resolve()
            previous = folder.with_name(f"{folder.name}.previous")
            check_replaceable(folder)
            old.save(previous)
            save_folder(unpack(candidate.trained.packed), folder)
            self._candidate, self._kept_in = None, previous.name
        log.info("Saved the retrained model in %s, and the one before it in %s.", self._folder, previous)

    def _waiting(self, model_id: str | None = None) -> _Candidate:
        if (candidate := self._candidate) and model_id in (None, candidate.id):
            return candidate
        raise HttpError(409, "That model has been served or discarded already. Retrain for another.")

    def _run(self, served_id: str) -> None:
        try:
            labels = self._labels.dataset()
            trained = train_apart(self._settings, self._data, labels)
            self._candidate = _Candidate(trained, labels, served_id)
        except (MeantError, OSError) as error:
            self._error = f"Training failed. {error}"
        finally:
            self._is_running = False
