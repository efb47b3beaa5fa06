"""One JSON object a line: our own format."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from meant.core.dataset import Dataset
from meant.core.errors import DataError
from meant.core.limits import MAX_NESTING
from meant.data.documents import decode_json, object_starts, parse_float
from meant.data.files import File, split_lines
from meant.data.formats.label_lists import read_rows
from meant.data.reading import Reading
from meant.data.records import record_of

HOLDS_LEXICON = False

_WHOLE_OBJECT_THEN_MORE = re.compile(r'\s*+\{[ \t]*"[^\r\n]*+(?<=[} \t])\s++\{')


def starts_like(text: str) -> bool:
    """A file of one line is left to the readers of JSON documents."""
    match = _WHOLE_OBJECT_THEN_MORE.match(text)
    return bool(match and match[0][:-1].rstrip().endswith("}"))


def recognises(file: File) -> bool:
    if file.suffix in (".jsonl", ".ndjson") and re.match(r"(?!\s*\[)(.*\n)?\s*\{[^\r\n]*\}", file.text):
        return True
    return starts_like(file.text)


def read(file: File, reading: Reading) -> None:
    rows = objects(split_lines(file.text), file.name)
    read_rows([(f"{file.name}:{number}", row) for number, row in rows if row], reading)


def objects(lines: Iterable[str], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object. A blank line gives an empty one, and a bare string is a text."""
    decoder = json.JSONDecoder(parse_float=parse_float)
    for number, line in enumerate(lines, 1):
        # Files that were joined end to end keep their byte-order marks.
        line = line.lstrip("\ufeff").strip()
        row = decode_json(decoder, line, name, number) if line else {}
        if len(line) > 2 * MAX_NESTING and line.count("[") + line.count("{") > MAX_NESTING:
            object_starts(line, name, number)
        if not isinstance(row, dict | str):
            raise DataError(f"{name}:{number}: this line is not a JSON object. Give one object a line.")
        yield number, row if isinstance(row, dict) else {"text": row}


def write(dataset: Dataset, stream: TextIO, suffix: str) -> Counter[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for example in dataset.examples:
        # Raw, these three would end the line for some readers.
        line = encode(record_of(example)).replace("\x85", r"\u0085")
        stream.write(line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n")
    return Counter()
