"""Output files that appear whole or not at all, and tables whose cells stay text."""

import csv
import gzip
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from meant.core.atomic import atomic_file, drafts_of
from meant.core.errors import MeantError, UsageError
from meant.core.model_files import is_model_folder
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
        refuse_model_folder(path)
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


def check_writable(path: Path, inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Raises what `replacing` would at its start, and changes nothing. Call it before long or paid work."""
    if path.is_dir() or not is_special(path):
        with suppress(_DryRun), replacing(path, inputs=inputs):
            raise _DryRun
    else:
        refuse_inputs(path, inputs)  # opening a pipe would end it


class _DryRun(Exception):
    pass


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


def refuse_model_folder(path: Path) -> None:
    """A model's folder that holds any other file cannot be trained into again."""
    if folder := next(filter(is_model_folder, Path(os.path.realpath(path)).parents), None):
        raise UsageError(
            f"{path} is inside the model {folder.name}, which needs a folder of its own. "
            "Name an output outside it."
        )


def _draft_of(path: Path) -> AbstractContextManager[BinaryIO]:
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError("it is read-only")
    for left_by_a_kill in drafts_of(target):
        with suppress(OSError):
            left_by_a_kill.unlink()
    return atomic_file(target)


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
