"""Keeps a costly model's answers on disk as they come, so that an interrupted run does not pay twice."""

import hashlib
import json
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TextIO, cast

from meant.cli.pieces import Answer
from meant.core.errors import MeantError
from meant.core.prediction import Prediction, Ranked
from meant.core.progress import log
from meant.core.text import counted, is_blank
from meant.data.output import replacing
from meant.runtime.costly import Pace, run_together


class Answers:
    """Each answer is filed under a hash of its text and of all else that it depends on."""

    def __init__(self, database: sqlite3.Connection, circumstances: Any) -> None:
        self._database = database
        self._run = _digest(circumstances)
        self._lock = threading.Lock()

    def count(self) -> int:
        return self._execute("SELECT count(*) FROM answers WHERE run = ?", self._run)[0]

    def count_all(self) -> int:
        return self._execute("SELECT count(*) FROM answers")[0]

    def predict(
        self, predict: Answer, pace: Pace, advance: Callable[[int], None], texts: list[str]
    ) -> list[Prediction]:
        missing = [text for text in dict.fromkeys(texts) if not (is_blank(text) or self._find(text))]
        advance(len(texts) - len(missing))

        def ask(piece: list[str]) -> None:
            for prediction in predict(piece):
                self._keep(prediction)
            advance(len(piece))

        pieces = [missing[start : start + pace.texts] for start in range(0, len(missing), pace.texts)]
        run_together(ask, pieces, pace.workers)
        return [self._find(text) or predict([text])[0] for text in texts]

    def _keep(self, prediction: Prediction) -> None:
        ranking = [(entry.intent, entry.confidence) for entry in prediction.ranking]
        answer = json.dumps([prediction.intent, prediction.confidence, ranking, prediction.read])
        self._execute("REPLACE INTO answers VALUES (?, ?, ?)", self._run, _digest(prediction.text), answer)

    def _find(self, text: str) -> Prediction | None:
        row = self._execute("SELECT answer FROM answers WHERE run = ? AND text = ?", self._run, _digest(text))
        if row is None:
            return None
        intent, confidence, ranking, read = json.loads(row[0])
        return Prediction(text, intent, confidence, [Ranked(*entry) for entry in ranking], [], read=read)

    def _execute(self, statement: str, *values: Any) -> Any:
        with self._lock:
            return self._database.execute(statement, values).fetchone()


@contextmanager
def resuming(output: Path, circumstances: Any) -> Iterator[Answers]:
    """The answers so far, kept beside `output`. They are deleted if the block succeeds."""
    path = output.with_name(f".{output.name}.resume")
    try:
        with closing(_open(path)) as database:
            answers = Answers(database, circumstances)
            _announce(answers)
            try:
                yield answers
            except BaseException:
                if answers.count_all():
                    log.info("Kept %s in %s. The same command goes on from there.", _count(answers), path)
                else:
                    database.close()
                    path.unlink(missing_ok=True)
                raise
        path.unlink(missing_ok=True)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
            raise MeantError(
                f"Another run is writing {output}. Wait for it, or name another output."
            ) from None
        raise MeantError(f"Cannot keep answers in {path}: {error}. Make room, or delete it.") from None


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


def _announce(answers: Answers) -> None:
    if answers.count():
        log.info("Going on with %s from an earlier run.", _count(answers))
    elif answers.count_all():
        log.warning("Starting afresh: the interrupted run had another model, endpoint or options.")


def _count(answers: Answers) -> str:
    return counted(answers.count(), "answer")


def _digest(value: Any) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), digest_size=16).digest()
