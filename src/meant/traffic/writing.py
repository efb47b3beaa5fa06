"""The files that a person labels or edits, and then trains on."""

import io
import json
import logging
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from meant.core.dataset import OUT_OF_SCOPE, Dataset, Example, Span
from meant.core.errors import DataError, UsageError
from meant.core.progress import log
from meant.data import read, write
from meant.data.cells import intent_cell
from meant.data.files import suffix_of
from meant.data.formats import rasa_yaml
from meant.data.output import SURROGATE, TableWriter, is_special, refuse_inputs, replacing
from meant.data.reading import NoExamplesError
from meant.traffic.discovery import Group

Row = Mapping[str, Any]

YAML_SUFFIXES = (".yml", ".yaml")
_TABLE_SUFFIXES = (".csv", ".tsv")
_SUFFIXES = (*_TABLE_SUFFIXES, ".jsonl", ".ndjson", *YAML_SUFFIXES)
_LINE_BREAKS = {point: f"\\u{point:04x}" for point in (0x85, 0x2028, 0x2029)}  # to some readers
_YAML_EXAMPLE = re.compile(r"^( +)- ", re.MULTILINE)


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Refuses, before any work, a name that could not be written."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file to write.")
    if _suffix(path) not in _SUFFIXES:
        raise UsageError(
            f"Cannot tell what to write as {path}. End its name in one of {', '.join(_SUFFIXES)}."
        )
    if not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: {path.parent} is not a folder. Create it.")
    refuse_inputs(path, inputs)


def write_groups(groups: Sequence[Group], path: Path) -> None:
    """Each group's distinct texts, as examples of an intent with the group's name."""
    write(Dataset([Example(text, group.name) for group in groups for text in group.texts]), path)


def write_picks(rows: Sequence[Row], path: Path) -> None:
    """Writes rows of `Pick.to_dict`. In every format, a row trains only after someone has edited it."""
    suffix = _suffix(path)
    with replacing(path) as stream:
        if suffix in _TABLE_SUFFIXES:
            _write_table(rows, stream, suffix)
        elif suffix in YAML_SUFFIXES:
            _write_commented_yaml(rows, stream)
        else:
            stream.writelines(
                json.dumps(row, ensure_ascii=False).translate(_LINE_BREAKS) + "\n" for row in rows
            )
        _keep_labelled(path)


def _suffix(path: Path) -> str:
    return suffix_of(path) or (".jsonl" if is_special(path) else "")


def _write_table(rows: Sequence[Row], stream: TextIO, suffix: str) -> None:
    has_slots = any(row["suggested_slots"] for row in rows)
    columns = [name for name in rows[0] if has_slots or "slots" not in name]
    table = TableWriter(stream, columns, suffix)
    for row in rows:
        cells = {
            **row,
            "text": SURROGATE.sub("\ufffd", row["text"]),
            "suggested_intent": intent_cell(row["suggested_intent"]),
            "alternatives": ", ".join(row["alternatives"]),
            "slots": None,
            "suggested_slots": row["suggested_slots"] or None,
        }
        table.write(cells[name] for name in columns)


def _write_commented_yaml(rows: Sequence[Row], stream: TextIO) -> None:
    """Rasa's format has no empty label, so each text stands under its suggested intent as a comment."""

    def example(row: Row) -> Example:
        intent = row["suggested_intent"] or OUT_OF_SCOPE
        spans = [
            Span(**{key: value for key, value in slot.items() if key != "text"})
            for slot in row["suggested_slots"]
        ]
        return Example(row["text"], intent if isinstance(intent, str) else tuple(intent), tuple(spans))

    plain = io.StringIO()
    rasa_yaml.write(Dataset(list(map(example, rows))), plain, ".yml")
    stream.write("# To confirm a text, remove the # before it. To correct it, move it to its intent first.\n")
    stream.write(_YAML_EXAMPLE.sub(r"\1# - ", plain.getvalue()))


def _keep_labelled(path: Path) -> None:
    """Last week's labels are someone's work, so a file that holds any is copied before it is replaced."""
    if is_special(path) or not path.exists():
        return
    try:
        with _silenced():
            read(path)
    except DataError as error:
        if not path.stat().st_size or isinstance(error, NoExamplesError):
            return
    stem, dot, endings = path.name.partition(".")
    names = (path.with_name(f"{stem}-{number}{dot}{endings}") for number in count(1))
    copy = shutil.copy2(path, next(name for name in names if not os.path.lexists(name)))
    log.warning("%s had labels in it, which are kept as %s.", path, copy)


@contextmanager
def _silenced() -> Iterator[None]:
    def drop(_record: logging.LogRecord) -> bool:
        return False

    log.addFilter(drop)
    try:
        yield
    finally:
        log.removeFilter(drop)
