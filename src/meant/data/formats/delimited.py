"""CSV and TSV, with any of the usual separators."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TextIO

from meant.core.dataset import Dataset
from meant.core.errors import DataError
from meant.core.limits import MAX_TEXT_CHARACTERS
from meant.data.cells import intent_cell, intent_in
from meant.data.columns import Wanted
from meant.data.fields import field_names
from meant.data.files import File, split_lines
from meant.data.output import SURROGATE, TableWriter
from meant.data.reading import Reading
from meant.data.records import read_table, record_of
from meant.data.tables import Line, filled, find_header

HOLDS_LEXICON = False

_SEPARATORS = "\t;,|"


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False
    """A space follows each separator."""
    strict: bool = True

    def lines(self, stream: Iterable[str], name: str) -> Iterator[Line]:
        # The limit is one setting for the whole process, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_TEXT_CHARACTERS))
        last = ""

        def remembering() -> Iterator[str]:
            nonlocal last
            for line in stream:
                last = line
                yield line

        reader = csv.reader(
            remembering(),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=self.strict,
        )
        number = 1
        try:
            for cells in reader:
                if reader.line_num > number and self.strict and self._holds_rows(cells, last):
                    raise DataError(
                        f"{name}:{number}: a quote opens a cell here and closes on line {reader.line_num}, "
                        'with rows between. Put each such text in quotes, and write its own quote as "". '
                        "If the lines are one text, save the file as XLSX."
                    )
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            if "limit" in str(error):
                problem = f"a cell is over the limit of {MAX_TEXT_CHARACTERS:,} characters. Split it"
                raise DataError(f"{name}:{number}: {problem}, or close its quote.") from None
            raise DataError(
                f"{name}:{number}: a quote opens a cell and does not close it. "
                'Put the whole cell in quotes, and write a quote inside it as "".'
            ) from None

    def _holds_rows(self, cells: list[str], last_line: str) -> bool:
        """Whether a row of several lines is really several rows, between two stray quotes.

        Its lines then end as the file's do, and each has the same number of cells.
        """
        ending = last_line[len(last_line.rstrip("\r\n")) :]
        joined = self.separator.join(cells)
        if ending and set(re.findall(r"\r\n?|\n", joined)) != {ending}:
            return False
        # In prose a space follows a comma.
        between = re.escape(self.separator) + ("" if self.spaced or self.separator == "\t" else "(?! )")
        rows = [re.split(between, line) for line in joined.splitlines() if line.strip()]
        widths = list(map(len, rows))
        width = widths[-1] if any(filled(row) > 1 for row in rows[:-1]) else 0
        return width >= max(len(cells), 2) and widths.count(width) >= 0.8 * len(widths)


def sample_lines(dialect: Dialect, text: str, count: int) -> list[Line]:
    """The first rows, as far as they can be read: the text may be cut short."""
    lines: list[Line] = []
    with suppress(DataError):
        lines.extend(islice(replace(dialect, strict=False).lines(split_lines(text), ""), count))
    return lines


def dialect_of(text: str, wanted: Wanted, suffix: str, *, whole: bool = True) -> Dialect:
    """The separator that gives a header, or failing that the most even rows."""
    spaced = {}

    def merit(separator: str) -> tuple[bool, bool, float]:
        lines = sample_lines(Dialect(separator, quoted=separator != "\t" or '"\t' in text), text, 200)
        widths = Counter(len(cells) for _, cells in lines if filled(cells))
        evenness = max((count for width, count in widths.items() if width > 1), default=0) / max(
            widths.total(), 1
        )
        header = find_header(lines, wanted)
        telling = [cell for _, cells in (lines if header is None else [lines[header]]) for cell in cells[1:]]
        spaced[separator] = (header is not None or evenness > 0.5) and all(
            cell[:1] == " " for cell in telling
        )
        is_named = evenness > 0 and separator == "\t" and suffix == ".tsv"
        return header is not None and bool(telling), is_named, round(evenness, 1)

    separator = max(_SEPARATORS, key=merit)
    dialect = Dialect(separator, spaced=spaced[separator])
    # Many programs write TSV with no quoting at all. A text that is cut short may end inside a quote.
    texts = [text] if whole else [text, text + '"']
    if separator == "\t" and '"' in text and not any(_quotes_close(dialect, each) for each in texts):
        return replace(dialect, quoted=False)
    return dialect


def _quotes_close(dialect: Dialect, text: str) -> bool:
    try:
        deque(dialect.lines(split_lines(text), ""), maxlen=0)
    except DataError:
        return False
    return True


def recognises(file: File) -> bool:
    return file.suffix not in (".yml", ".yaml", ".md") and not file.text.lstrip().startswith('{"')


def lines_of(file: File, wanted: Wanted, suffix: str) -> list[Line]:
    dialect = dialect_of(file.text, wanted, suffix)
    return list(dialect.lines(split_lines(file.text), file.name))


def read(file: File, reading: Reading) -> None:
    read_table(lines_of(file, reading.columns, file.suffix), file.name, reading)


def write(dataset: Dataset, stream: TextIO, suffix: str) -> Counter[str]:
    records = [record_of(example) for example in dataset.examples]
    columns = field_names(records)
    table = TableWriter(stream, columns, suffix)
    lost: Counter[str] = Counter()
    for example, record in zip(dataset.examples, records, strict=True):
        record["intent"] = intent_cell(example.intent)
        record["text"], surrogates = SURROGATE.subn("\ufffd", example.text)
        lost["halves of surrogate pairs, written as U+FFFD"] += surrogates
        lost["blank texts, which are passed over when read"] += not example.text.strip()
        lost["labels that will be read as lists"] += intent_in(record["intent"]) != example.intent
        table.write([record.get(column) for column in columns])
    return +lost
