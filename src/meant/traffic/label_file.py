"""A file of training examples that grows one decision at a time, and is whole after each."""

import io
import shutil
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from meant.core.dataset import Dataset, Example
from meant.core.errors import DataError, MeantError, UsageError
from meant.core.progress import log
from meant.data import read, write
from meant.data.files import suffix_of
from meant.data.formats import FORMATS
from meant.data.output import SURROGATE, check_writable, is_special
from meant.data.reading import NoExamplesError
from meant.traffic.pool import message_key

_SUFFIXES = (".jsonl", ".csv", ".tsv")  # Rasa's YAML has no null intent, and cannot spell every text
_LOCK_SECONDS = 10


@dataclass(frozen=True)
class _Content:
    dataset: Dataset
    keys: list[str]
    """The `message_key` of each example."""
    stamp: tuple[int, int, int] | None
    """Changes when the file does."""
    is_own: bool
    """Whether writing `dataset` is known to lose nothing that the file holds."""


def check_label_file(path: Path, inputs: Sequence[Path]) -> None:
    """Refuses, before any work, a file that decisions could not be added to."""
    if is_special(path) or path.suffix.lower() not in _SUFFIXES:
        raise UsageError(
            f"Cannot keep labels in {path}. Name a file that ends in one of {', '.join(_SUFFIXES)}. "
            "It trains beside data of any format, and meant convert turns it into YAML."
        )
    if any(path.resolve().is_relative_to(each.resolve()) for each in inputs):
        raise UsageError(f"{path} is also an input, or inside one. Name another file.")
    check_writable(path, inputs)
    _read(path)


class LabelFile:
    """The file is the only record. What an editor or another server changes in it is taken up, and kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.version = 0
        """Rises with every change that has been seen, and across restarts."""
        self._content = _Content(Dataset(), [], None, is_own=True)
        self._lock = threading.RLock()

    def labelled(self) -> list[tuple[str, Example]]:
        """Each example with its `message_key`, the oldest first."""
        content = self._current()
        return list(zip(content.keys, content.dataset.examples, strict=True))

    def dataset(self) -> Dataset:
        return self._current().dataset

    @property
    def last_read(self) -> Dataset:
        return self._content.dataset

    def change(self, save: Sequence[Example] = (), remove: Iterable[str] = ()) -> None:
        """Saves examples in place of any with the same text, and removes those with the texts of `remove`."""
        # Half a surrogate pair has no spelling in a table. A space keeps the key and the offsets.
        added = {message_key(each.text): replace(each, text=SURROGATE.sub(" ", each.text)) for each in save}
        dropped = {*added, *map(message_key, remove)}
        with self._lock, self._other_servers_waiting():
            before = self._current()
            rows = [*(row for row in self.labelled() if row[0] not in dropped), *added.items()]
            dataset = before.dataset.with_examples(example for _, example in rows)
            if dataset.examples == before.dataset.examples:
                return
            if not before.is_own and self._rendered(before.dataset) != self.path.read_bytes():
                _keep_a_copy(self.path)
            write(dataset, self.path)
            self._take(_Content(dataset, [key for key, _ in rows], self._stamp(), is_own=True))

    def _current(self) -> _Content:
        with self._lock:
            if (stamp := self._stamp()) != self._content.stamp:
                dataset = _read(self.path)
                keys = [message_key(example.text) for example in dataset.examples]
                self._take(_Content(dataset, keys, stamp, is_own=stamp is None or not stamp[1]))
            return self._content

    def _take(self, content: _Content) -> None:
        self._content, self.version = content, next_version(self.version)

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _rendered(self, dataset: Dataset) -> bytes:
        suffix, stream = suffix_of(self.path), io.StringIO(newline="")
        next(each for each in FORMATS if suffix in each.writes).module.write(dataset, stream, suffix)
        return stream.getvalue().encode(errors="backslashreplace")

    @contextmanager
    def _other_servers_waiting(self) -> Iterator[None]:
        from filelock import FileLock

        target = self.path.resolve()
        lock = target.with_name(f".{target.name}.lock")
        try:
            with FileLock(lock, timeout=_LOCK_SECONDS):
                try:
                    yield
                finally:
                    with suppress(OSError):  # whoever waits for the lock notices, and makes another
                        lock.unlink()
        except OSError as error:
            raise MeantError(f"Cannot write {self.path}: {error.strerror or error}.") from None


def _read(path: Path) -> Dataset:
    """A file that is absent, or whose last label was removed, has no examples and is no error."""
    if not (path.exists() and path.stat().st_size):
        return Dataset()
    try:
        return read(path)
    except DataError as error:
        if isinstance(error, NoExamplesError):
            return Dataset()
        raise


def _keep_a_copy(path: Path) -> None:
    copy = shutil.copy2(path, path.with_name(f"{path.name}.{time.strftime('%Y%m%d-%H%M%S')}.bak"))
    log.warning(
        "Saving drops the extra columns, unlabelled rows or layout of %s, so it is kept as %s.", path, copy
    )


def next_version(version: int) -> int:
    """The time in microseconds, which JavaScript can still count exactly."""
    return max(version + 1, time.time_ns() // 1000)
