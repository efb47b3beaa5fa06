"""Finds the header and the columns in rows of cells, however a person laid them out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from meant.core.errors import DataError
from meant.data.cells import unguarded
from meant.data.columns import COLUMNS_HINT, LABEL, TEXT, ColumnError, Role, Wanted, listed

Line = tuple[int, list[str]]
"""A row's cells, with the number of the line that it starts on."""

HEADER_WITHIN = 30
"""How many filled rows may stand above the header."""
_SERIAL = re.compile(r"[\W_]*+\d[\W\d_]*+|[\da-f-]{32,36}")


@dataclass(frozen=True)
class _Spill:
    """Tells a row whose text has an unquoted comma, so that its end has spilled into the next column."""

    after: int
    """The index of the cell after the text."""
    label_at: int | None
    width: int
    """How many cells most rows have."""
    labels: frozenset[str]
    has_numbers: bool
    """Whether the cells after the text are often numbers, so that `000` is no sign of a split number."""

    @classmethod
    def of(cls, lines: Sequence[Line], text_at: int, label_at: int | None) -> "_Spill | None":
        """None where the cells after the text usually start with a space."""
        rows = [cells for _, cells in lines if len(cells) > text_at]
        starts = Counter(cells[text_at + 1][:1] for cells in rows if len(cells) > text_at + 1)
        if 2 * starts[" "] >= len(rows):
            return None
        labels = {cells[label_at] for cells in rows if label_at is not None and len(cells) > label_at}
        widths = Counter(map(len, rows))
        width = min(widths, key=lambda each: (-widths[each], each))
        numbers = sum(count for start, count in starts.items() if start.isdecimal())
        return cls(
            text_at + 1, label_at, width, frozenset(filter(str.strip, labels)), numbers > 1 + len(rows) / 10
        )

    def is_in(self, cells: list[str]) -> bool:
        rest = cells[self.after]
        is_number = (
            not self.has_numbers and cells[self.after - 1][-1:].isdecimal() and re.match(r"\d{3}\b", rest)
        )
        if not (is_number or (rest[0] == " " and rest.strip())):
            return False
        if self.label_at is None or self.label_at < self.after:
            return len(cells) > self.width
        if self.label_at >= len(cells) or (cells[self.label_at].strip() in self.labels and not is_number):
            return False
        return not self.labels.isdisjoint(cells[self.label_at + 1 :]) or len(cells) > self.width


@dataclass(frozen=True)
class Layout:
    name: str
    columns: list[str]
    text: str
    label: str | None
    start: int
    """The index of the first row of data."""
    header: list[str] | None
    spill: _Spill | None

    def records(self, lines: Iterable[Line]) -> Iterator[tuple[int, dict[str, str]]]:
        """The rows of data by column. Blank rows are there too; a short row lacks its last columns."""
        columns, width, spill = self.columns, len(self.columns), self.spill
        for number, cells in islice(lines, self.start, None):
            if len(cells) > width and filled(cells[width:]):
                raise DataError(
                    f"{self.name}:{number}: {len(cells)} cells in a table of {width} columns. "
                    "Put quotes round a text that holds the separator, or give the column a name."
                )
            if spill and len(cells) > spill.after and cells[spill.after] and spill.is_in(cells):
                raise DataError(
                    f"{self.name}:{number}: the text seems to run on into the next column, "
                    f"{cells[spill.after][:40]!r}. Put quotes round a text that holds the separator."
                )
            if "'" in "".join(cells):
                cells = list(map(unguarded, cells))
            record = dict(zip(columns, cells, strict=False))
            record.setdefault(self.text, "")
            yield number, record


def filled(cells: Iterable[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(lines: Sequence[Line], wanted: Wanted) -> int | None:
    """The index of the row that names the columns."""
    if (first := first_full_row(lines)) is None:
        return None
    top = list(islice((index for index, (_, cells) in enumerate(lines) if filled(cells)), HEADER_WITHIN))
    for needed, indices in ((2, top), (1, [first] if wanted.labelled else _below_titles(lines, top, first))):
        for index in indices:
            cells = lines[index][1]
            found = (_naming(cells, TEXT, wanted.text), _naming(cells, LABEL, wanted.label))
            named = [cells.index(names[0]) for names in found if names]
            if len(set(named)) >= needed and not _is_data(lines, index, named):
                return index
    return None


def _naming(cells: list[str], role: Role, asked: str | None) -> list[str]:
    """A column's number is no name, unless the whole header is numbers: labels can be numbers too."""
    by_number = asked is not None and asked.isdecimal() and not "".join(cells).isdecimal()
    return role.candidates(cells, None if by_number else asked)


def first_full_row(lines: Sequence[Line]) -> int | None:
    """Skips a title: a lone cell above rows that have several."""
    counts = [filled(cells) for _, cells in lines[:1000]]
    several = 2 * sum(count > 1 for count in counts) >= sum(map(bool, counts))
    return next((index for index, (_, cells) in enumerate(lines) if filled(cells) > several), None)


def _below_titles(lines: Sequence[Line], top: list[int], first: int) -> list[int]:
    """The first full row, and each later one that is fuller than all above it."""
    counts = [filled(lines[index][1]) for index in top]
    fuller = [index for at, index in enumerate(top) if index > first and counts[at] > max(counts[:at])]
    return [first, *(index for index in fuller if filled(lines[first][1]) > 1)]


def _is_data(lines: Sequence[Line], index: int, named: list[int]) -> bool:
    """A label such as `question` only looks like a column's name: it comes again further down."""
    cells, at = lines[index][1], named[0]
    below = (other for _, other in lines[index + 1 : index + 1000] if other != cells)
    return len(named) == 1 and filled(cells) > 1 and any(other[at : at + 1] == [cells[at]] for other in below)


def find_layout(lines: Sequence[Line], wanted: Wanted, name: str) -> Layout | None:
    """None for a table with nothing in it."""
    if (first := first_full_row(lines)) is None:
        return None
    header = find_header(lines, wanted)
    start = first if header is None else header + 1
    number, cells = lines[first if header is None else header]
    place = f"{name}:{number}"
    if header is None:
        width = Counter(len(row) for _, row in lines[first:] if filled(row)).most_common(1)[0][0]
        columns = [f"column {at + 1}" for at in range(width)]
        for role, asked in ((TEXT, wanted.text), (LABEL, wanted.label)):
            if asked and not asked.isdecimal():
                role.choose(cells, asked, place)
    else:
        columns = _distinct([unguarded(cell).strip() for cell in cells])
    shown = cells if header is None else columns
    text = TEXT.choose(columns, wanted.text, place)
    label = LABEL.choose(columns, wanted.label, place) if wanted.labelled else None
    if text == label and text:
        text, label = (None, label) if wanted.text is None else (text, None)

    if text is None or (wanted.labelled and label is None):
        values = _values_by_column(columns, lines[start:]) if wanted.may_guess else {}
        text, label = _guess(values, text, label, wanted.labelled)
        if header is None and len(columns) > 1 and not (text and _starts_with_data(values, text, label)):
            both = wanted.labelled
            raise ColumnError(
                f"{place}: cannot tell the columns from the first row, {listed(cells)}. Name them with "
                f"--text-column{' and --label-column' * both}: by header, or by number if there is none."
                + COLUMNS_HINT
                * both
            )
    if text is None or (wanted.labelled and label is None):
        raise (LABEL if text or header is None else TEXT).not_found(shown, place, in_table=wanted.labelled)
    spill = _Spill.of(lines[start:], columns.index(text), columns.index(label) if label else None)
    return Layout(name, columns, text, label, start, None if header is None else cells, spill)


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name + " " * (seen[name] - 1) if seen[name] < 3 else f"{name} ({seen[name]})")
    return distinct


def _values_by_column(columns: list[str], lines: Sequence[Line]) -> dict[str, list[str]]:
    """Leaves out columns that are empty, that only number or date the rows, or that a model suggested."""
    found = {}
    for at, column in enumerate(columns[:100]):
        values = [value for _, cells in lines if len(cells) > at and (value := cells[at].strip())]
        sample = values[:200]
        is_serial = len(set(sample)) > 0.9 * len(sample) and all(map(_SERIAL.fullmatch, sample[1:] or sample))
        if values and not is_serial and not column.lower().startswith("suggested"):
            found[column] = values
    return found


def _guess(
    values: dict[str, list[str]], text: str | None, label: str | None, labelled: bool
) -> tuple[str | None, str | None]:
    """Only where no other column could be meant: labels repeat, or are one word where texts are several."""
    free = [column for column in values if column not in (text, label)]
    if not labelled and len(free) == 1:
        return free[0], None
    if len(free) != (text is None) + (label is None):
        return text, label
    pairs = [(text or one, label or other) for one in free for other in free]
    fitting = [
        (one, other)
        for one, other in pairs
        if one != other and one in values and other in values and _labels_of(values[other], values[one])
    ]
    return fitting[0] if len(fitting) == 1 else (text, label)


def _labels_of(labels: list[str], texts: list[str]) -> bool:
    if len(set(labels)) / len(labels) < 0.8 * len(set(texts)) / len(texts):
        return True
    return not any(" " in label for label in labels) and 2 * sum(" " in text for text in texts) >= len(texts)


def _starts_with_data(values: dict[str, list[str]], text: str, label: str | None) -> bool:
    """Tells an example from a header in unknown words, whose label would be the only one of its kind."""
    is_sentence = len(values[text][0].split()) > 1
    if label is None:
        return is_sentence and len(values) == 1
    # A name such as `check_balance` above sentences heads its column.
    if "_" in values[text][0] and not is_sentence:
        return False
    counts = Counter(values[label])
    # Plain words that hardly repeat may as well be the short texts of an intent such as `yes`.
    are_words = counts.total() > 3 and not any(
        re.search(r"\w[_./-]\w|[a-z][A-Z]|\d", each) for each in counts
    )
    if (are_words or not is_sentence) and len(counts) > 0.8 * counts.total():
        return False
    return counts[values[label][0]] > 1 or (is_sentence and list(counts.values()).count(1) > 1)
