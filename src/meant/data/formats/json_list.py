"""A list of objects in JSON or YAML: bare, or under keys such as `data`, or `train` and `test`."""

from typing import Any

from meant.core.errors import DataError
from meant.data.columns import TEXT, ShapeError, listed
from meant.data.documents import Entry, entry_at
from meant.data.fields import field_names
from meant.data.files import File
from meant.data.folders import splits_by_name
from meant.data.formats.label_lists import read_rows
from meant.data.reading import Reading

_SHAPES = (
    'meant reads a list of objects such as {"text": "hello", "intent": "greet"}, labels with lists of texts '
    'such as {"greet": ["hello", "hi"]}, and the files of Rasa, Snips, Dialogflow, LUIS, CLU, Watson, Alexa, '
    "Lex, Wit.ai, nlp.js and Home Assistant. For other keys, use --text-column and --label-column."
)


def recognises(file: File) -> bool:
    return file.document is not None


def read(file: File, reading: Reading) -> None:
    lists = lists_in(file, reading.columns.text)
    for rows, split in zip(lists.values(), splits_by_name([(key,) for key in lists]), strict=True):
        with reading.holding_out(split):
            read_rows([(row.place, row) for row in rows], reading)


def lists_in(file: File, text_column: str | None) -> dict[str, list[Entry]]:
    """The lists of rows, by their key. A lone object is a list of one."""
    document = file.document
    if isinstance(document, Entry):
        texts = [document[key] for key in TEXT.candidates(document, text_column)]
        if any(isinstance(text, str) for text in texts):
            return {"": [document]}
        wrapped = {
            key: rows
            for key, rows in document.items()
            if _has_objects(rows) and TEXT.candidates(field_names(rows), text_column)
        }
        if found := wrapped or (texts and _rows_of_columns(document)):
            return found
        shape = f"an object with the keys {listed(list(document))}"
    elif document == [] or (_has_objects(document) and TEXT.candidates(field_names(document), text_column)):
        return {"": document}
    elif _has_objects(document):
        shape = f"a list of objects with the keys {listed(field_names(document))}"
    elif isinstance(document, list) and _has_objects(document[:1]):
        raise DataError(f"{file.name} is not a list of objects alone. Give each a 'text' and an 'intent'.")
    else:
        shape = "not a list of objects"
    raise ShapeError(f"{file.name} has a shape that is not known: it is {shape}. {_SHAPES}")


def _rows_of_columns(columns: Entry) -> dict[str, list[Entry]]:
    """A table by columns, as pandas writes it: each is a list, or a mapping from the row's number."""
    lists = [list(each.values()) if isinstance(each, Entry) else each for each in columns.values()]
    if not all(isinstance(each, list) and len(each) == len(lists[0]) for each in lists):
        return {}
    rows = [entry_at(f"{columns.place}, row {number + 1}") for number in range(len(lists[0]))]
    for row, cells in zip(rows, zip(*lists, strict=True), strict=True):
        row.update(zip(columns, cells, strict=True))
    return {"": rows}


def _has_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Entry) for item in value)
