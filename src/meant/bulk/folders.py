"""A folder of inputs, and a folder of their results that appears whole or not at all."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from meant.bulk.pipeline import OpenOutput
from meant.core.atomic import atomic_folder, drafts_of
from meant.core.errors import MeantError, UsageError
from meant.core.progress import log
from meant.core.text import counted
from meant.data.files import suffix_of
from meant.data.folders import is_litter
from meant.data.output import refuse_model_folder, replacing

_KEPT_SUFFIXES = (".parquet", ".csv", ".tsv", ".jsonl", ".ndjson")
_ADDED_SUFFIXES = {".txt": ".jsonl", ".json": ".jsonl", ".xlsx": ".csv"}
"""Formats that are read and not written."""
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata", "_temporary")
"""What Spark and Dask leave beside their files."""


def outputs_of(folder: Path, output: Path | None, as_json: bool) -> dict[str, Path | None]:
    """Each file to read, with the file of its results."""
    if output is None:
        raise UsageError(f"{folder} is a folder. Name a new folder for its results with --output.")
    _check_new_folder(output, folder)
    sources: dict[Path, Path] = {}
    skipped = []
    for path in _files(folder):
        suffix, name = suffix_of(path), path.relative_to(folder)
        if suffix not in (*_KEPT_SUFFIXES, *_ADDED_SUFFIXES):
            skipped.append(path)
            continue
        added = (
            ".jsonl" if as_json and suffix not in (".jsonl", ".ndjson") else _ADDED_SUFFIXES.get(suffix, "")
        )
        # The .gz of a Parquet file names the codec inside it.
        name = name.with_name((name.name.removesuffix(".gz") if suffix == ".parquet" else name.name) + added)
        if sources.setdefault(name, path) != path:
            raise UsageError(f"The results of {sources[name]} and {path} would both be {name}. Rename one.")
    if not sources:
        endings = ", ".join((*_KEPT_SUFFIXES, *_ADDED_SUFFIXES))
        raise UsageError(f"{folder} holds no file that ends in {endings}. Name another input.")
    if skipped:
        log.warning(
            "Passed over %s of no known format, such as %s.", counted(len(skipped), "file"), skipped[0]
        )
    return {str(path): output / name for name, path in sources.items()}


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links are followed, except one that leads back up."""
    if (place := folder.resolve()) in above:
        return
    for path in sorted(folder.iterdir()):
        if not (is_litter(path.name) or path.name in _MARKERS):
            yield from _files(path, (*above, place)) if path.is_dir() else [path]


def _check_new_folder(folder: Path, source: Path) -> None:
    target = folder.resolve()
    if target.is_relative_to(source.resolve()):
        raise UsageError(f"{folder} is part of the input {source}. Name an output folder outside it.")
    refuse_model_folder(folder)
    if not target.parent.is_dir():
        raise UsageError(f"Cannot write {folder}: {folder.parent} is not a folder. Create it.")
    if not target.exists():
        if suffix_of(folder) in _KEPT_SUFFIXES[1:]:  # a folder of Parquet files is often named like one
            raise UsageError(
                f"The input is a folder, and {folder} looks like a file. Name a folder to write."
            )
    elif not target.is_dir() or any(target.iterdir()):
        raise UsageError(f"{folder} is already there, and is not an empty folder. Name a new folder.")
    elif target.is_mount() or target == Path.cwd():
        raise UsageError(f"{folder} cannot be replaced in one step. Name a new folder inside it.")


@contextmanager
def drafting(folder: Path) -> Iterator[OpenOutput]:
    """Opens the files of `folder` in a hidden one, which takes its place if the block succeeds."""
    target = folder.resolve()
    for other in drafts_of(target):
        log.warning("%s is from a run that was killed, or is still going. If it is over, delete that.", other)

    def open_output(path: Path) -> AbstractContextManager[TextIO]:
        path = draft / path.relative_to(folder)
        for parent in reversed(path.relative_to(draft).parents[:-1]):
            (draft / parent).mkdir(exist_ok=True)  # never the draft itself: if that is gone, so are results
        return replacing(path)

    with ExitStack() as stack:
        try:
            draft = stack.enter_context(atomic_folder(target))
        except OSError as error:
            raise MeantError(
                f"Cannot write {folder}: {error.strerror}. Name a place in a folder that you can write."
            ) from None
        try:
            yield open_output
        except MeantError as error:
            raise type(error)(str(error).replace(str(draft), str(folder))) from None
