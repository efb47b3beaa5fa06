"""The labels, with their descriptions, that a model can be made from without examples."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from meant.core.dataset import OUT_OF_SCOPE
from meant.core.errors import DataError
from meant.core.limits import MAX_INTENTS
from meant.data.cells import intent_named, text_in, unguarded
from meant.data.columns import LABEL, Role, Wanted
from meant.data.documents import Scalar, parse_yaml
from meant.data.files import File
from meant.data.formats import delimited, json_lines, parquet, xlsx
from meant.data.paths import read_export
from meant.data.reading import check_length
from meant.data.tables import HEADER_WITHIN, Line, filled

LabelSource = str | os.PathLike[str] | Iterable[str] | Mapping[str, str | None]
_Item = tuple[str, Any, Any]
"""A place, a label and its description."""

_TABLES = (".csv", ".tsv")
_COMMENT = re.compile(r"\s*+(?:#|//)(?:\s|$|#|\w++ \w)")
_NUMBER = re.compile(r"\s*+\d++[.)] ")
_DESCRIBED = re.compile(r"([^:]++(?=:)|\S++)(?::(?= |$)| [-–—=](?= )) *+(.*)")
_NAME = Role(
    "label",
    "the header 'label'",
    (
        *LABEL.usual_names[:5],
        "name|tag|topic",
        "etiqueta|[eé]tiquette|etichetta|rótulo|intenci[oó]n|intention|intenção|absicht|categor[ií]a|catégorie"
        "|kategorie|nombre|nom|nome|метка|标签|意图|ラベル",
    ),
)
_DESCRIPTION = Role(
    "description",
    "the header 'description'",
    (
        "descriptions?",
        "desc|definition|meaning|text",
        "descripci[oó]n|descrição|descrizione|beschreibung|beschrijving|omschrijving|opis|описание|描述|说明|説明",
    ),
)


def read_labels(source: LabelSource) -> dict[str, str]:
    """Each label with its description, which is "" where there is none."""
    if isinstance(source, str | os.PathLike):
        name, items = os.fspath(source), _file_items(File.at(Path(source)))
    else:
        name, items = "labels", _items(source, "labels")
    labels: dict[str, str] = {}
    places: dict[str, str] = {}
    for place, given, description in items:
        if (label := intent_named(text_in(given, place) or "")) is None:
            raise DataError(f"{place}: {OUT_OF_SCOPE!r} is the answer where no label fits. Remove it.")
        if not label:
            raise DataError(f"{place}: a label is empty. Name it, or remove it.")
        if label.startswith("```"):
            raise DataError(f"{place}: {label[:40]!r} is Markdown's fence, and no label. Remove that line.")
        if label in labels:
            raise DataError(f"{place}: the label {label!r} is repeated from {places[label]}. Keep one.")
        if len(labels) == MAX_INTENTS:
            raise DataError(f"{name} has over {MAX_INTENTS:,} labels, which is the limit. Use fewer.")
        labels[label], places[label] = (text_in(description, place) or "").strip(), place
        check_length(label + labels[label], place)
    if not labels:
        raise DataError(f"No label found in {name}. Give a label a line, or map each to its description.")
    return labels


def _items(labels: Any, name: str) -> Iterator[_Item]:
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise DataError(f"{name} is neither a list of labels nor a mapping of label to description.")
    for number, label in enumerate(labels, 1):
        place = f"{name}:{label.line}" if isinstance(label, Scalar) else f"{name}, item {number}"
        if isinstance(labels, Mapping):
            yield place, label, labels[label]
        else:
            yield _record_item(label, place) if isinstance(label, Mapping) else (place, label, "")


def _record_item(record: Mapping[str, Any], place: str) -> _Item:
    names = list(record)
    if label := _NAME.choose(names, None, place):
        return place, record[label], record.get(_DESCRIPTION.choose(names, None, place) or "")
    if len(record) != 1:
        raise _NAME.not_found(names, place)
    return place, names[0], record[names[0]]


def _file_items(file: File) -> Iterable[_Item]:
    if (reading := read_export(file)) and (labels := reading.labels()):
        return [(file.name, *item) for item in labels.items()]
    if xlsx.recognises(file):
        return _table_items(xlsx.main_sheet(file, Wanted()), file.name)
    if parquet.recognises(file):
        return (_record_item(row, f"{file.name}:{number}") for number, row in parquet.rows_of(file))
    lines = [(place, line) for place, line in file.lines() if line.strip() and not _COMMENT.match(line)]
    if json_lines.recognises(file):
        rows = json_lines.objects((line for _, line in file.lines()), file.name)
        return (_record_item(row, f"{file.name}:{number}") for number, row in rows if row)
    if file.json is not None:
        return _items(_unwrapped(file.json), file.name)
    if file.suffix in (".yml", ".yaml") or (file.suffix not in _TABLES and _looks_like_yaml(lines)):
        documents = filter(None, parse_yaml(file.text, file.name))
        return [item for document in documents for item in _items(_unwrapped(document), file.name)]
    suffix = ".tsv" if any("\t" in line.strip() for _, line in lines) else file.suffix
    words = re.split("[,;|]", lines[0][1]) if lines else []
    if suffix in _TABLES or (_NAME.candidates(words, None) and _DESCRIPTION.candidates(words, None)):
        return _table_items(delimited.lines_of(file, Wanted(), suffix), file.name)
    return _line_items(lines)


def _line_items(lines: list[tuple[str, str]]) -> list[_Item]:
    """A label a line. `faq: hours` may be a name, but `transfer: send money` shows a description."""
    if all(_NUMBER.match(line) for _, line in lines):
        lines = [(place, _NUMBER.sub("", line, count=1)) for place, line in lines]
    parts = [(place, line, _DESCRIBED.fullmatch(line.strip())) for place, line in lines]
    is_described = any(match and " " in match[2] for _, _, match in parts)
    return [
        (place, match[1], match[2]) if match and is_described else (place, line, "")
        for place, line, match in parts
    ]


def _looks_like_yaml(lines: list[tuple[str, str]]) -> bool:
    """Every line is a key, an item or a comment, or carries on the one above."""
    outer = [line for _, line in lines if not line.startswith(" ")]
    return bool(outer) and all(re.match(r"---|# |- |[^:\t]+:( |$)", line) for line in outer)


def _unwrapped(document: Any) -> Any:
    """The labels may stand under one key, such as the `intents` of a Rasa domain."""
    if isinstance(document, Mapping):
        for key in ("labels", "intents"):
            if isinstance(document.get(key), list | Mapping):
                return document[key]
    return document


def _table_items(lines: list[Line], name: str) -> Iterator[_Item]:
    rows = [
        (f"{name}:{number}", list(map(unguarded, cells)))
        for number, cells in lines
        if filled(cells) and not (filled(cells[1:]) == 0 and _COMMENT.match(cells[0]))
    ]
    label_at, description_at = 0, 1
    for index, (_, cells) in enumerate(rows[:HEADER_WITHIN]):
        label, description = _NAME.candidates(cells, None), _DESCRIPTION.candidates(cells, None)
        if label and (description or index == 0):
            label_at = cells.index(label[0])
            beside = 1 if label_at == 0 and len(cells) == 2 else len(cells)
            description_at = cells.index(description[0]) if description else beside
            width, rows = len(cells), rows[index + 1 :]
            break
    else:
        width = 2
        if _starts_with_unknown_header([cells for _, cells in rows]):
            raise DataError(
                f"{rows[0][0]}: this row looks like a header. Name the columns 'label' and 'description', "
                "in that row or in a new one above it."
            )
    for place, cells in rows:
        if filled(cells[width:]):
            raise DataError(
                f"{place}: {len(cells)} cells in a table of {width} columns. Put quotes round a description "
                "that holds the separator, or head the columns 'label' and 'description'."
            )
        cells = cells + [""] * (width + 1)
        yield place, cells[label_at], cells[description_at]


def _starts_with_unknown_header(rows: list[list[str]]) -> bool:
    """A capitalised word above descriptions of several words, or above labels in lower case."""
    if len(rows) < 3 or filled(rows[0]) != 2 or not all(cell.strip().istitle() for cell in rows[0][:2]):
        return False
    described = [cells[1].strip() for cells in rows[1:] if filled(cells[1:2])]
    is_one_word = " " not in rows[0][1].strip() and all(" " in each for each in described)
    return is_one_word or not any(cells[0][:1].isupper() for cells in rows[1:])
