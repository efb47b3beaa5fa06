"""Keeps a costly model's answers on disk as they come, so that an interrupted run does not pay twice."""

import hashlib
import json
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO, cast

from meant.bulk.options import PredictOptions
from meant.core.errors import MeantError
from meant.core.prediction import Prediction
from meant.core.progress import log
from meant.core.text import counted, is_blank
from meant.data.output import replacing
from meant.runtime.costly import CostlyPredictor, run_together
from meant.runtime.fallback import ModelWithFallback, Predict, Question, as_inputs, models_in
from meant.runtime.inputs import Input, checked_input
from meant.runtime.model import Model

Advance = Callable[[int], None]


class AnswerStore:
    """Each answer is filed under a hash of its text and of all else that it depends on."""

    def __init__(self, database: sqlite3.Connection, settings: Any) -> None:
        self._database = database
        self._run = _digest(settings)
        self._lock = threading.Lock()

    def count(self) -> int:
        return self._execute("SELECT count(*) FROM answers WHERE run = ?", self._run)[0]

    def count_all(self) -> int:
        return self._execute("SELECT count(*) FROM answers")[0]

    def predict(
        self, model: Model, predict: Predict, advance: Advance, inputs: list[Input]
    ) -> list[Prediction]:
        """`predict(inputs)`. A costly model is asked only what is not stored, and each answer is stored."""
        if not isinstance(model.predictor, CostlyPredictor):
            return predict(inputs)
        questions, pace = list(map(checked_input, inputs)), model.predictor.pace
        missing = [
            each for each in dict.fromkeys(questions) if not (is_blank(each[0]) or self._find(model, each))
        ]

        def ask(group: list[Question]) -> None:
            for question, prediction in zip(group, predict(as_inputs(group)), strict=True):
                self._keep(model, question, prediction)
            advance(len(group))

        run_together(ask, pace.groups(missing), pace.workers)
        return [self._find(model, each) or predict(as_inputs([each]))[0] for each in questions]

    def close(self) -> None:
        with self._lock:  # a request that was given up on may still end
            self._database.close()

    def _keep(self, model: Model, question: Question, prediction: Prediction) -> None:
        answer = json.dumps(prediction.to_dict() | {"text": None})
        self._execute(
            "REPLACE INTO answers VALUES (?, ?, ?)", self._run, _digest((model.id, question)), answer
        )

    def _find(self, model: Model, question: Question) -> Prediction | None:
        key = _digest((model.id, question))
        row = self._execute("SELECT answer FROM answers WHERE run = ? AND text = ?", self._run, key)
        return row and Prediction.from_dict(json.loads(row[0]) | {"text": question[0]})

    def _execute(self, statement: str, *values: Any) -> Any:
        with self._lock:
            return self._database.execute(statement, values).fetchone()


@contextmanager
def resuming(output: Path, model: Model, options: PredictOptions, advance: Advance) -> Iterator[Predict]:
    """Yields a function that predicts, and keeps answers beside `output` until the block succeeds."""
    path = output.with_name(f".{output.name}.resume")
    settings = [options, *map(_source_of_answers, models_in(model))]
    try:
        with closing(AnswerStore(_open(path), settings)) as store:
            _announce(store)
            try:
                yield partial(_predict, store, model, options, advance)
            except BaseException:
                if store.count_all():
                    log.info("Kept %s in %s. The same command goes on from there.", _count(store), path)
                else:
                    store.close()
                    path.unlink(missing_ok=True)
                raise
        path.unlink(missing_ok=True)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
            raise MeantError(
                f"Another run is writing {output}. Wait for it, or name another output."
            ) from None
        raise MeantError(f"Cannot keep answers in {path}: {error}. Make room, or delete it.") from None


def _source_of_answers(model: Model) -> tuple[Any, ...]:
    origin = model.predictor.origin(model.endpoint) if isinstance(model.predictor, CostlyPredictor) else None
    return model.id, model.decider.reject, origin


def _predict(
    store: AnswerStore, model: Model, options: PredictOptions, advance: Advance, inputs: list[Input]
) -> list[Prediction]:
    first, asked = models_in(model)[0], list[int]()

    def advance_early(rows: int) -> None:
        asked.append(rows)
        advance(rows)

    predictions = store.predict(first, partial(options.predict, first), advance_early, inputs)
    if isinstance(model, ModelWithFallback):
        second = model.fallback.model
        ask = partial(second.predict_many, top=options.ranks, split=options.split)
        contexts = [checked_input(each)[1].over(options.context) for each in inputs]
        stored = partial(store.predict, second, ask, lambda _: None)
        predictions = model.fallback.complete(predictions, contexts, first_id=first.id, predict=stored)
    advance(len(inputs) - sum(asked))
    return predictions


@contextmanager
def spooling(output: Path) -> Iterator[TextIO]:
    """`replacing`, through a file with no name: a long run leaves no draft behind, however it ends."""
    with tempfile.TemporaryFile(
        "w+", encoding="utf-8", errors="backslashreplace", newline="", dir=output.parent
    ) as spool:
        yield spool
        spool.seek(0)
        with replacing(output) as stream:
            stream.buffer.writelines(cast(TextIO, spool).buffer)


def _open(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path.absolute(), 0, isolation_level=None, check_same_thread=False)
    try:
        database.executescript(
            """
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS answers (run, text, answer, PRIMARY KEY (run, text)) WITHOUT ROWID;
            """
        )
    except sqlite3.Error:
        database.close()
        raise
    return database


def _announce(store: AnswerStore) -> None:
    if store.count():
        log.info("Going on with %s from an earlier run.", _count(store))
    elif store.count_all():
        log.warning("Starting afresh: the interrupted run had another model, endpoint or options.")


def _count(store: AnswerStore) -> str:
    return counted(store.count(), "answer")


def _digest(value: Any) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), digest_size=16).digest()
