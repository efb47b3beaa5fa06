"""The log of `--log`: one prediction a line, written in the background."""

import json
import os
import stat
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from meant.core.context import Context
from meant.core.errors import UsageError
from meant.core.prediction import Prediction
from meant.core.progress import log
from meant.server.metrics import LOG_DROPPED

_FLUSH_SECONDS = 0.1
_CLOSING_SECONDS = 10
_MAX_BACKLOG_BYTES = 64 * 1024**2
_BYTES_A_PREDICTION, _BYTES_A_RANK = 1_000, 100  # in memory, beside the text
_OWNER_ONLY = 0o600
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class _Entry(NamedTuple):
    time: float
    predictions: Sequence[Prediction]
    contexts: Sequence[Context]
    request_id: str | None
    size: int


class TrafficLog:
    """Appends JSON Lines to a file. What the disk cannot take is dropped and counted, and fails no request.

    The file is opened for each write, so it can be rotated or deleted at any time.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._backlog: deque[_Entry] = deque()
        self._added_bytes = self._flushed_bytes = 0  # each has one thread that writes it
        self._is_failing = False

    def add(
        self, predictions: Sequence[Prediction], contexts: Sequence[Context], request_id: str | None
    ) -> None:
        """Returns at once. Call it from one thread."""
        if self._added_bytes - self._flushed_bytes > _MAX_BACKLOG_BYTES:
            LOG_DROPPED.inc(len(predictions))
            return
        size = sum(
            _BYTES_A_PREDICTION + _BYTES_A_RANK * len(each.ranking) + len(each.text) for each in predictions
        )
        self._added_bytes += size
        self._backlog.append(_Entry(time.time(), predictions, contexts, request_id, size))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Writes in the background for as long as the context lasts, and then what is left."""
        stopped = threading.Event()

        def write() -> None:
            while not stopped.wait(_FLUSH_SECONDS):
                self.flush()
            self.flush()

        writer = threading.Thread(target=write, daemon=True)  # a disk that hangs must not hold up the exit
        writer.start()
        try:
            yield
        finally:
            stopped.set()
            writer.join(_CLOSING_SECONDS)

    def flush(self) -> None:
        entries = [self._backlog.popleft() for _ in range(len(self._backlog))]
        if not (lines := [line for entry in entries for line in _lines(entry)]):
            return
        try:
            _append(self._path, b"".join(lines))
        except OSError as error:
            LOG_DROPPED.inc(len(lines))
            if not self._is_failing:
                log.warning(
                    "Cannot write to %s: %s. Texts are answered but not logged.", self._path, error.strerror
                )
            self._is_failing = True
        else:
            self._is_failing = False
        self._flushed_bytes += sum(entry.size for entry in entries)


def check_log_file(path: Path, model_folders: Iterable[Path]) -> None:
    """Creates the log, or refuses a place that cannot be written or that holds something else."""
    if any(path.resolve().is_relative_to(folder.resolve()) for folder in model_folders):
        raise UsageError(f"The log {path} is inside a model's folder. Give --log a file outside it.")
    try:
        if path.is_file():
            with path.open("rb") as existing:
                first_line = existing.readline(16 * 1024**2)
            if first_line and not (first_line.startswith(b'{"time": ') and b'"text": ' in first_line):
                raise UsageError(f"{path} is not a log of meant serve. Give --log a new file.")
        _append(path, b"")
    except OSError as error:
        raise UsageError(f"Cannot write the log {path}: {error.strerror}. Give --log another file.") from None


def _lines(entry: _Entry) -> Iterator[bytes]:
    moment = datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="milliseconds")
    for prediction, context in zip(entry.predictions, entry.contexts, strict=True):
        row = {"time": moment, **prediction.to_dict()}
        if members := context.to_dict():
            row["context"] = members
        if entry.request_id:
            row["request_id"] = entry.request_id
        line = _encode(row)
        if not line.isprintable():  # a control character would act on a terminal, or break the line
            line = json.dumps(row)
        yield line.encode() + b"\n"


def _append(path: Path, lines: bytes) -> None:
    """Writes all of the lines or none, and never between those of another worker."""
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, _OWNER_ONLY)) as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        status = os.fstat(file.fileno())
        is_regular = stat.S_ISREG(status.st_mode)  # and not a pipe or a terminal
        if is_regular and sys.platform != "win32" and status.st_mode & 0o077:
            os.fchmod(file.fileno(), _OWNER_ONLY)
        if is_regular and lines and status.st_size and not _ends_with_newline(path):
            lines = b"\n" + lines  # a writer was killed in the middle of a line
        try:
            unwritten = memoryview(lines)
            while unwritten:
                unwritten = unwritten[file.write(unwritten) :]
        except OSError:
            with suppress(OSError):
                file.truncate(status.st_size)
            raise


def _ends_with_newline(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:  # it may have been rotated away just now
        file.seek(-1, os.SEEK_END)
        return file.read(1) == b"\n"
    return True
