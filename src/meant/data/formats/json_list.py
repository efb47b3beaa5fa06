"""A JSON list of objects: bare, or under keys such as `data`, or `train` and `test`."""

from typing import Any

from meant.core.errors import DataError
from meant.data.columns import TEXT, ColumnError
from meant.data.documents import Entry
from meant.data.fields import field_names
from meant.data.files import File
from meant.data.folders import splits_by_name
from meant.data.reading import Reading
from meant.data.records import read_records


def recognises(file: File) -> bool:
    return file.json is not None


def read(file: File, reading: Reading) -> None:
    lists = lists_in(file, reading.columns.text)
    for rows, split in zip(lists.values(), splits_by_name([(key,) for key in lists]), strict=True):
        with reading.holding_out(split):
            read_records([(row.place, row) for row in rows], reading)


def lists_in(file: File, text_column: str | None) -> dict[str, list[Entry]]:
    """The lists of rows, by their key. A lone object is a list of one."""
    document = file.json
    if isinstance(document, Entry):
        wrapped = {
            key: rows
            for key, rows in document.items()
            if _has_objects(rows) and TEXT.candidates(field_names(rows), text_column)
        }
        has_text = any(isinstance(document[key], str) for key in TEXT.candidates(document, text_column))
        return wrapped if wrapped and not has_text else {"": [document]}
    if document == [] or _has_objects(document):
        return {"": document}
    error = DataError if isinstance(document, list) and _has_objects(document[:1]) else ColumnError
    raise error(f"{file.name} is JSON, but not a list of objects. Give each a 'text' and an 'intent'.")


def _has_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Entry) for item in value)
