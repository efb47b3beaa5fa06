"""Streams the texts to predict on: a table, JSON Lines, or plain lines."""

import codecs
import io
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from meant.core.context import NO_CONTEXT, Context
from meant.core.errors import DataError, UsageError
from meant.core.limits import MAX_TEXT_CHARACTERS
from meant.data.cells import context_in, intent_cell, text_in
from meant.data.columns import TEXT, Wanted
from meant.data.encodings import MARK_ERRORS, STRAY, encoding_of, stray_bytes
from meant.data.fields import field_names
from meant.data.files import ZIP_MAGIC, File, input_errors, suffix_of, unzipped
from meant.data.formats import delimited, json_lines, json_list, parquet, xlsx
from meant.data.joined import repeats_header
from meant.data.paths import read_export
from meant.data.reading import check_length
from meant.data.records import Record
from meant.data.tables import Line, filled, find_header, find_layout

_HEAD_BYTES = 4 * 1024**2
_HEAD_ROWS = 1000
_MAX_LINE_CHARACTERS = 16 * MAX_TEXT_CHARACTERS
"""Room for the longest text, escaped, and its row's other cells."""
_LINES = ("", ".txt", ".csv", ".tsv", ".in")
"""Endings under which every line is a row, whatever else the file could be taken for."""


class Row(NamedTuple):
    text: str
    cells: Record
    """The input's values by column. A short row, or a JSON object, may lack some."""
    context: Context = NO_CONTEXT


class Texts:
    """The rows of an input, in order, blank ones included. It can be iterated once."""

    def __init__(self, rows: Iterator[Row], columns: Callable[[], list[str]], text_column: str) -> None:
        self._rows = rows
        self._columns = columns
        self.text_column = text_column

    @cached_property
    def columns(self) -> list[str]:
        """For JSON Lines this takes a pass of its own, since any line may bring a new key."""
        return self._columns()

    def __iter__(self) -> Iterator[Row]:
        return self._rows


@contextmanager
def open_texts(path: str | os.PathLike[str], *, text_column: str | None = None) -> Iterator[Texts]:
    """`-` is standard input, as plain lines, each yielded as it arrives."""
    name = os.fspath(path)
    with ExitStack() as stack:
        if name == "-":
            if text_column is not None:
                raise UsageError("Standard input is read as plain lines. For --text-column, name a file.")
            stream = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace", newline="")
            stack.callback(stream.detach)
            yield _plain(_lines(stream, "standard input"), "standard input")
            return
        with input_errors(name):
            texts = _Input(_rereadable(Path(path), stack), name, text_column, stack).texts()
        yield texts


def _rereadable(path: Path, stack: ExitStack) -> Path:
    """A named pipe is copied to disk, because the head of an input is read twice."""
    if path.is_file():
        return path
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
    with path.open("rb") as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return copy


class _Input:
    def __init__(self, path: Path, name: str, text_column: str | None, stack: ExitStack) -> None:
        self._path, self._name, self._stack = path, name, stack
        self._wanted = Wanted(text_column, labelled=False)
        self._suffix = suffix_of(name)

    def texts(self) -> Texts:
        with self._path.open("rb") as stream:
            data = unzipped(stream).read(_HEAD_BYTES)
        file = File(self._path, self._name, self._path.parent)
        if data.startswith(ZIP_MAGIC):
            if texts := self._export(file):
                return texts
            sheet = xlsx.main_sheet(file, self._wanted)
            return self._table(sheet, sheet)
        if parquet.is_parquet(data):
            return self._records(partial(parquet.rows, self._path, self._name))

        whole = len(data) < _HEAD_BYTES
        encoding = encoding_of(data, self._name)
        head = codecs.getincrementaldecoder(encoding)(MARK_ERRORS).decode(data, whole)
        if not whole:
            head = head[: head.rfind("\n") + 1] or head
        read_lines = partial(self._read_lines, encoding)
        start = head.lstrip()[:200]
        if json_lines.starts_like(head) or (self._suffix in (".jsonl", ".ndjson") and start[:1] != "["):
            return self._records(lambda: json_lines.objects(read_lines(), self._name))
        may_be_export = self._suffix in (".json", ".yml", ".yaml") or (whole and self._suffix not in _LINES)
        if may_be_export and not self._has_rows(file) and (texts := self._export(file)):
            return texts
        is_yaml = self._suffix in (".yml", ".yaml") and isinstance(file.document, list | dict)
        if is_yaml or self._suffix == ".json" or "".join(start.split()).startswith(('{"', '[{"')):
            return self._json_document(file)
        dialect = delimited.dialect_of(head, self._wanted, self._suffix, whole=whole)
        sample = delimited.sample_lines(dialect, head, _HEAD_ROWS)
        if not self._is_table(sample):
            return _plain(read_lines(), self._name)
        header = find_header(sample, self._wanted)
        if self._is_prose(sample, dialect) if header is None else len(sample[header][1]) == 1:
            # With one column there is nothing to separate, so people leave commas unquoted.
            dialect = replace(dialect, spaced=False)
            sample = delimited.sample_lines(dialect, head, _HEAD_ROWS)
            lines = _joined(dialect.lines(read_lines(), self._name), dialect.separator)
            return self._table(list(_joined(sample, dialect.separator)), lines)
        return self._table(sample, dialect.lines(read_lines(), self._name))

    def _export(self, file: File) -> Texts | None:
        """The examples of a bot's file."""
        if (reading := read_export(file)) is None:
            return None
        examples = reading.finish(self._name).examples
        rows = [{"text": each.text, "intent": intent_cell(each.intent)} for each in examples]
        return self._records(lambda: enumerate(rows, 1))

    def _has_rows(self, file: File) -> bool:
        """A list of objects that each have a text keeps all its rows and keys."""
        if self._suffix != ".json":
            return False
        first = file.json[0] if isinstance(file.json, list) and file.json else None
        keys = TEXT.candidates(first, self._wanted.text) if isinstance(first, dict) else []
        return any(not isinstance(file.json[0][key], list) for key in keys)

    def _read_lines(self, encoding: str) -> Iterator[str]:
        with input_errors(self._name):
            raw = self._stack.enter_context(self._path.open("rb"))
            stream = self._stack.enter_context(
                io.TextIOWrapper(unzipped(raw), encoding, MARK_ERRORS, newline="")
            )
        return _lines(stream, self._name)

    def _is_table(self, sample: list[Line]) -> bool:
        """Under another name than `.csv` or `.tsv`, only a header over even rows makes a table."""
        if not any(filled(cells) for _, cells in sample):
            return False
        if self._wanted.text is not None or self._suffix in (".csv", ".tsv"):
            return True
        header = find_header(sample, self._wanted)
        return (
            header is not None and not any(filled(cells) for _, cells in sample[:header]) and _is_even(sample)
        )

    def _is_prose(self, sample: list[Line], dialect: delimited.Dialect) -> bool:
        """Whether the separators of a table with no header belong to its texts."""
        if not _is_even(sample):
            return True
        if self._wanted.text is not None or dialect.separator not in ",;":
            return False
        after = [cell for _, cells in sample for cell in cells[1:]]
        is_numbered = all(cells[0].strip().isdecimal() for _, cells in sample if filled(cells))
        return not is_numbered and (
            dialect.spaced or 2 * sum(cell[:1] == " " for cell in after) >= len(after)
        )

    def _table(self, sample: list[Line], lines: Iterable[Line]) -> Texts:
        if (layout := find_layout(sample, self._wanted, self._name)) is None:
            return _plain([], self._name)
        columns, column = layout.columns, layout.text
        first = sample[layout.start - 1][0] if layout.header and len(columns) > 1 else math.inf
        # Files that were joined end to end repeat their header.
        records = layout.records(
            line for line in lines if line[0] <= first or not repeats_header(line[1], layout.header)
        )
        if layout.header is None and len(columns) == 1:
            return _plain(("".join(cells) for _, cells in lines), self._name)
        return Texts(_rows(records, column, self._name), lambda: columns, column)

    def _json_document(self, file: File) -> Texts:
        if isinstance(file.document, list) and all(isinstance(item, str) for item in file.document):
            rows: list[Any] = [{"text": item} for item in file.document]
        else:
            rows = list(chain.from_iterable(json_list.lists_in(file, self._wanted.text).values()))
        return self._records(lambda: enumerate(rows, 1))

    def _records(self, records: Callable[[], Iterator[tuple[int, Record]]]) -> Texts:
        names = field_names(islice((record for _, record in records() if record), _HEAD_ROWS)) or ["text"]
        if (column := TEXT.choose(names, self._wanted.text, self._name)) is None:
            raise TEXT.not_found(names, self._name)
        return Texts(
            _rows(records(), column, self._name),
            lambda: field_names(record for _, record in records()) or names,
            column,
        )


def _is_even(sample: list[Line]) -> bool:
    widths = {len(cells) for _, cells in sample if filled(cells)}
    return len(widths) == 1 and widths != {1}


def _joined(lines: Iterable[Line], separator: str) -> Iterator[Line]:
    return ((number, [separator.join(cells)]) for number, cells in lines)


def _lines(stream: TextIO, name: str) -> Iterator[str]:
    with input_errors(name):
        for number, line in enumerate(iter(partial(stream.readline, _MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == _MAX_LINE_CHARACTERS:
                check_length(line, f"{name}:{number}")
            if STRAY in line:
                raise stray_bytes(f"{name}:{number}", stream.encoding)
            yield line


def _plain(lines: Iterable[str], name: str) -> Texts:
    records = ((number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(lines, 1))
    return Texts(_rows(records, "text", name), lambda: ["text"], "text")


def _rows(records: Iterable[tuple[int, Record]], column: str, name: str) -> Iterator[Row]:
    for number, record in records:
        text = record.get(column)
        if type(text) is not str:
            if record and column not in record:
                raise DataError(f"{name}:{number}: this row has no {column!r}. Give every row its text.")
            text = text_in(text, f"{name}:{number}") or ""
        if len(text) > MAX_TEXT_CHARACTERS:
            check_length(text, f"{name}:{number}")
        if context := record.get("context") or record.get("Context"):
            yield Row(text, record, context_in(context, f"{name}:{number}"))
        else:
            yield Row(text, record)
