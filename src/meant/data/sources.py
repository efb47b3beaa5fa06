"""Reads examples from whatever holds them."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from meant.core.dataset import Dataset, Example
from meant.core.errors import DataError
from meant.data.columns import ColumnError, Wanted
from meant.data.files import File, input_errors
from meant.data.folders import Parts, archive_files, folder_files, split_texts, splits_by_name
from meant.data.formats import FORMATS, format_of, text_folder
from meant.data.reading import Reading
from meant.data.records import Record, read_records, record_of

_NO_FORMAT = "files in no format that holds examples"


class Frame(Protocol):
    """A DataFrame of pandas or Polars."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, column: Any, /) -> Any: ...


PathLike = str | os.PathLike[str]
Source = PathLike | Iterable[PathLike] | Dataset | Frame | Iterable[Mapping[str, Any] | Example]


def read(
    source: Source,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    language: str | None = None,
    layout: str | None = None,
    keep_bad_spans: bool = False,
) -> Dataset:
    """Every example of the source, repeats included. Logs what was passed over.

    A column is given by its name, or by its number from 1. `language` chooses among those of a Dialogflow
    or CLU export. A span outside its text is an error, unless the caller will report it.
    """
    with _collector_paused():
        return _read(source, Reading(Wanted(text_column, label_column), language, keep_bad_spans))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes many objects and no cycles, so the garbage collector would only go over them in vain."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _read(source: Source, reading: Reading) -> Dataset:
    if isinstance(source, Dataset):
        reading.dataset = source.with_examples([])
        items: list[Any] = source.examples
    else:
        items = _items(source)
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        _read_paths([Path(item) for item in items], reading)
        return reading.finish(", ".join(map(os.fspath, items)))
    if all(isinstance(item, Example) for item in items):
        for number, example in enumerate(items, 1):
            reading.keep(example if example.place else replace(example, place=f"row {number}"))
    else:
        placed = [_placed_record(item, number) for number, item in enumerate(items, 1)]
        read_records(placed, reading, is_table=hasattr(source, "columns"))
    return reading.finish("the data")


def _items(source: Any) -> list[Any]:
    if isinstance(source, str | os.PathLike):
        return [source]
    if hasattr(source, "columns"):
        return list(_frame_rows(source))
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise DataError(
            f"Cannot read examples from a {type(source).__name__}. "
            "Give a path, paths, a DataFrame, or a list of dicts with 'text' and 'intent'."
        )
    return list(source)


def _frame_rows(frame: Any) -> Iterator[Record]:
    names = list(getattr(frame, "column_names", frame.columns))
    if len(set(names)) < len(names):
        raise DataError("Two columns of the DataFrame have the same name. Rename or drop one.")
    if hasattr(frame, "to_pylist"):
        return iter(frame.to_pylist())
    return (dict(zip(names, row, strict=True)) for row in zip(*(frame[name] for name in names), strict=True))


def _placed_record(item: Any, number: int) -> tuple[str, Record]:
    if isinstance(item, Example):
        return item.place or f"row {number}", record_of(item)
    if not isinstance(item, Mapping):
        raise DataError(f"row {number}: found a {type(item).__name__}. Give a dict with 'text' and 'intent'.")
    return f"row {number}", {str(key): value for key, value in item.items()}


def _read_paths(paths: list[Path], reading: Reading) -> None:
    opened = [_open(path, reading) for path in paths]
    for each in opened:
        reading.files += [each] if isinstance(each, File) else each.values()
    for each in opened:
        if not isinstance(each, File):
            _read_folder(each, reading)
        elif each.name not in reading.taken:
            _read_file(each, reading)


def _open(path: Path, reading: Reading) -> File | dict[Parts, File]:
    with input_errors(str(path)):
        if path.is_dir():
            return folder_files(path, reading)
    file = File.at(path)
    if file.archive and "[Content_Types].xml" not in file.archive.namelist():
        return archive_files(file.archive, file.name, reading)
    return file


def _read_file(file: File, reading: Reading) -> None:
    if reader := format_of(file, FORMATS):
        reader.read(file, reading)
        reading.taken.add(file.name)
    else:
        reading.pass_over(_NO_FORMAT, file.name)


def _read_folder(files: dict[Parts, File], reading: Reading) -> None:
    """Tables without known columns, and then plain text, are read only if nothing surer is there."""
    wanted = reading.columns
    splits = dict(zip(files, splits_by_name(list(files)), strict=True))
    any_format = split_texts(files)
    unclear: dict[Parts, ColumnError] = {}

    def unread() -> dict[Parts, File]:
        return {parts: file for parts, file in files.items() if file.name not in reading.taken}

    for may_guess in (False, True):
        reading.columns = replace(wanted, may_guess=may_guess)
        for parts, file in files.items():
            formats = [each for each in FORMATS if parts in any_format or file.suffix in each.suffixes]
            if file.name not in reading.taken and (reader := format_of(file, formats)):
                try:
                    with reading.holding_out(splits[parts]):
                        reader.read(file, reading)
                    reading.taken.add(file.name)
                except ColumnError as error:
                    unclear[parts] = error
        if len(unread()) < len(files):
            break
    reading.columns = wanted
    if len(unread()) == len(files):
        has_tables = any(files[parts].suffix != ".json" for parts in unclear)
        if not has_tables:
            text_folder.read(files, reading)
        if unclear and len(unread()) == len(files):
            raise next(iter(unclear.values()))
    for parts, file in unread().items():
        reading.pass_over(
            "files whose text and label columns are unclear" if parts in unclear else _NO_FORMAT, file.name
        )
