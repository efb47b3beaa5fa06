"""Streams traffic from files, folders, the server's log, or memory."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from meant.core.errors import DataError
from meant.core.prediction import Prediction
from meant.core.progress import log
from meant.core.text import counted
from meant.data.folders import is_litter
from meant.data.texts import open_texts
from meant.runtime.inputs import checked_input

Traffic = str | os.PathLike[str] | Iterable[Any]
"""A file or folder, several of them, or the texts themselves: strings, or mappings with a `text`."""

_SUFFIXES = {".txt", ".log", ".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".xlsx", ".parquet"}


def sources_of(traffic: Traffic) -> list[Path]:
    """The files and folders that `traffic` names. A list of strings names files only if each is one."""
    if isinstance(traffic, str | os.PathLike):
        return [Path(traffic)]
    if isinstance(traffic, list | tuple) and all(map(_names_a_file, traffic)):
        return [Path(each) for each in traffic]
    return []


def read_traffic(traffic: Traffic, text_column: str | None = None) -> Iterator[str]:
    """Every row's text in order, blank ones included, so that positions match the source."""
    if sources := sources_of(traffic):
        files = chain.from_iterable(_files_in(each) if each.is_dir() else [each] for each in sources)
        for file in files:
            with open_texts(file, text_column=text_column) as rows:
                yield from (row.text for row in rows)
        return
    if hasattr(traffic, "columns"):
        raise DataError('Got a table where texts belong. Give its column of texts, such as frame["text"].')
    if isinstance(traffic, Mapping) or not isinstance(traffic, Iterable):
        raise DataError(f"Cannot read traffic from a {type(traffic).__name__}. Give a path, or texts.")
    for item in traffic:
        yield item.text if isinstance(item, Prediction) else checked_input(item)[0]


def _names_a_file(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    # A message may happen to be the name of a folder, such as "docs" or ".".
    is_file_name = bool(_SUFFIXES.intersection(Path(item.lower()).suffixes))
    if is_file_name or os.sep in item.strip(os.sep + "."):
        # A mistyped name must give an error, not become the only text.
        return (is_file_name and len(item.split()) == 1) or os.path.exists(item)  # noqa: PTH110
    return False


def _files_in(folder: Path) -> list[Path]:
    """A rotated log, such as `traffic.jsonl.2.gz` or `traffic.jsonl-20270301`, counts by its inner ending."""
    visible = (
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(map(is_litter, path.relative_to(folder).parts))
    )
    known, others = list[Path](), list[Path]()
    for path in visible:
        endings = {suffix.lower().partition("-")[0] for suffix in path.suffixes}
        (known if endings & _SUFFIXES else others).append(path)
    if others:
        log.warning("Passed over %s of no known format, such as %s.", counted(len(others), "file"), others[0])
    return known
