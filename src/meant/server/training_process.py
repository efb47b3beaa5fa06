"""Retraining in a process of its own, which can be stopped, or run out of memory, without the server."""

import copy
import logging
import multiprocessing
import signal
from functools import partial
from logging.handlers import BufferingHandler
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from meant.analysis.views import describe
from meant.api.loading import load
from meant.core.dataset import Dataset
from meant.core.errors import MeantError
from meant.core.progress import log
from meant.data import read
from meant.runtime.model import Model
from meant.runtime.storage.packing import Packed, pack
from meant.server.settings import Settings
from meant.traffic.pool import message_key
from meant.traffic.reading import read_traffic
from meant.traffic.retraining import changed_answers, retrain

_MAX_WARNINGS = 10


class Trained(NamedTuple):
    packed: Packed
    old_id: str
    """That of the model in the folder when training began."""
    shown: dict[str, Any]
    """What the page shows of the new model."""


def train_apart(settings: Settings, data: list[Path], labels: Dataset) -> Trained:
    """Retrains the first model, and waits for the result. The process ends with the server."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_main, args=(sender, settings, data, labels), daemon=True)
    with receiver:
        with sender:
            process.start()
        try:
            outcome = receiver.recv()
        except EOFError:
            outcome = "Its process was stopped. The machine may have run out of memory."
    process.join()
    if isinstance(outcome, str):
        raise MeantError(outcome)
    return outcome


def _main(sender: Connection, settings: Settings, data: list[Path], labels: Dataset) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which ends this process
    try:
        sender.send(_train(settings, data, labels))
    except Exception as error:
        sender.send(
            str(error) if isinstance(error, MeantError) else f"{type(error).__name__}: {error!s:.300}"
        )


def _train(settings: Settings, data: list[Path], labels: Dataset) -> Trained:
    warnings = BufferingHandler(capacity=1_000_000)
    warnings.setLevel(logging.WARNING)
    log.addHandler(warnings)
    name, folder = next(iter(settings.models.items()))
    old, as_served = load(folder), partial(_as_served, settings)
    trial = retrain(old, read(data, **settings.reading), labels, settings.examples, as_served)
    rows, changed = 0, list[dict[str, str | None]]()
    if settings.traffic and not old.predictor.remote:
        labelled = {message_key(example.text) for example in labels.examples}
        traffic = read_traffic(list(settings.traffic))
        rows, changed = changed_answers(as_served(old), as_served(trial.model), traffic, labelled)
    shown = {
        "id": trial.model.id,
        "model": describe(name, trial.model),
        "changes": trial.changes and trial.changes.to_dict(),
        "basis": trial.basis,
        "notes": trial.notes,
        "warnings": list(dict.fromkeys(record.getMessage() for record in warnings.buffer))[:_MAX_WARNINGS],
        "traffic": {"rows": rows, "changed": changed},
    }
    return Trained(pack(trial.model), old.id, shown)


def _as_served(settings: Settings, model: Model) -> Model:
    """A view of the model under the server's --reject and --endpoint, which are not to be saved in it."""
    view = copy.copy(model)
    view.decider, view.endpoint = copy.copy(model.decider), settings.endpoint
    if settings.reject is not None:
        view.decider.reject = settings.reject
    return view
