"""Reads examples from whatever holds them."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from meant.core.dataset import Dataset, Example
from meant.core.errors import DataError, UsageError
from meant.data.columns import LAYOUTS, Wanted
from meant.data.formats.label_lists import read_rows
from meant.data.paths import read_paths
from meant.data.reading import Reading
from meant.data.records import Record, read_records, record_of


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

    A column is given by its name, or by its number from 1. `language` chooses among those of an export.
    `layout` is `rows`, `groups` or `columns`, for a table whose layout cannot be told. A span outside its
    text is an error, unless the caller will report it.
    """
    if layout not in (None, *LAYOUTS):
        raise UsageError(f"There is no layout {layout!r:.60}. Give --layout one of {', '.join(LAYOUTS)}.")
    wanted = Wanted(text_column, label_column, layout=layout)
    with _collector_paused():
        return _read(source, Reading(wanted, language, keep_bad_spans))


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
        read_paths([Path(item) for item in items], reading)
        return reading.finish(", ".join(map(os.fspath, items)))
    if all(isinstance(item, Example) for item in items):
        for number, example in enumerate(items, 1):
            reading.keep(example if example.place else replace(example, place=f"row {number}"))
    else:
        placed = [_placed_record(item, number) for number, item in enumerate(items, 1)]
        if hasattr(source, "columns"):
            read_records(placed, reading, is_table=True)
        else:
            read_rows(placed, reading)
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
