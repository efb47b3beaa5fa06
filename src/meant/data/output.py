"""Output files that appear whole or not at all, and tables whose cells stay text."""

import csv
import gzip
import io
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from meant.core.errors import MeantError, UsageError
from meant.data.cells import cell_of, guarded

SURROGATE = re.compile("[\ud800-\udfff]")
"""Half a pair, which only JSON can spell."""


@contextmanager
def replacing(
    path: str | os.PathLike[str], *, inputs: Iterable[str | os.PathLike[str]] = ()
) -> Iterator[TextIO]:
    """A UTF-8 stream that takes the place of `path` if the block succeeds. Gzipped for a name in `.gz`.

    A device or pipe is written to as it is. Half a surrogate pair is written as its JSON escape.
    """
    path = Path(path)
    try:
        if path.is_dir():
            raise UsageError(f"{path} is a folder. Name a file to write.")
        refuse_inputs(path, inputs)
        with path.open("ab") if is_special(path) else _draft_of(path) as raw:
            packed = gzip.GzipFile("", "wb", 6, raw, mtime=0) if path.suffix.lower() == ".gz" else raw
            with io.TextIOWrapper(packed, "utf-8", "backslashreplace", newline="") as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "Create its folder" if isinstance(error, FileNotFoundError) else "Make room or allow writing"
        raise MeantError(
            f"Cannot write {path}: {error.strerror or error}. {remedy}, or name another place."
        ) from None


def is_special(path: Path) -> bool:
    """`/dev/stdout` counts even where the shell has pointed it at a file."""
    return (path.exists() and not path.is_file()) or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))


def refuse_inputs(path: Path, inputs: Iterable[str | os.PathLike[str]]) -> None:
    if not path.is_file():
        return
    for source in map(Path, inputs):
        if str(source) == "-":
            source = Path("/dev/stdin")
        if source.is_dir() and any(map(source.samefile, (*path.resolve().parents, path.parent))):
            raise UsageError(f"{path} is a file of the input {source}. Name another output.")
        if source.exists() and source.samefile(path):
            raise UsageError(f"{path} is also an input. Name another output.")


@contextmanager
def _draft_of(path: Path) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    stem = f".meant-draft-{zlib.crc32(os.fsencode(target.name)):08x}"
    draft = target.with_name(f"{stem}-{os.urandom(4).hex()}")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError("it is read-only")
    for left_by_a_kill in target.parent.glob(f"{stem}-????????"):
        with suppress(OSError):
            left_by_a_kill.unlink()
    try:
        with draft.open("xb") as owner:
            if target.exists():
                shutil.copymode(target, draft)
            # The text stream closes what it is given, and the descriptor is still needed after that.
            with open(owner.fileno(), "wb", closefd=False) as stream:
                yield stream
            os.fsync(owner.fileno())
        if not draft.exists():
            raise OSError("a later run is writing to the same place")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class TableWriter:
    """CSV, or TSV for the suffix `.tsv`. Writes the header at once. `read` undoes the formula guard."""

    def __init__(self, stream: TextIO, columns: Sequence[str], suffix: str = ".csv") -> None:
        self._writer = csv.writer(stream, delimiter="\t" if suffix == ".tsv" else ",")
        self.write(columns)

    def write(self, values: Iterable[Any]) -> None:
        """None is an empty cell; lists and mappings are JSON. Spell an intent with `cells.intent_cell`."""
        self._writer.writerow(
            [
                guarded(value)
                if type(value) is str
                else value
                if type(value) is int
                else guarded(cell_of(value))
                for value in values
            ]
        )
