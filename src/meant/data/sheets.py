"""Sheets as people keep them: a label once for its group, several texts in a cell, a column an intent."""

import re
from collections.abc import Iterator, Sequence

from meant.core.errors import DataError
from meant.core.progress import log
from meant.data.cells import quoted_list, unguarded
from meant.data.columns import LABEL, TEXT, Wanted, plain_name
from meant.data.fields import Fields
from meant.data.reading import Reading
from meant.data.tables import HEADER_WITHIN, Line, filled, first_full_row

Rows = list[tuple[int, dict[str, str]]]
"""Each row's line, and its cells by column."""

_BULLET = re.compile(r"^\s*+(?:[-*•]|\d{1,2}[.)])\s")
_ANSWER_COLUMN = re.compile("confidence|suggest|predict")
_NUMBERED = re.compile(r"(.*?) ?\d+")
_STOP = "To stop that, use --layout rows."
_FLAGS = "Give --layout groups if so, or --layout rows to read each row as it stands."


def read_columns(lines: Sequence[Line], name: str, reading: Reading) -> None:
    """The header names the intents, and each one's texts stand below its name."""
    if (first := first_full_row(lines)) is None:
        return
    if filled(lines[first][1]) < max(filled(cells) for _, cells in lines[first : first + HEADER_WITHIN]):
        raise DataError(f"{name}:{lines[first][0]}: a column has no intent above its texts. Name it.")
    labels = list(map(unguarded, lines[first][1]))
    for label in filter(str.strip, labels):
        reading.declare_intent(label, f"{name}:{lines[first][0]}")
    for number, cells in lines[first + 1 :]:
        if filled(cells[len(labels) :]):
            raise DataError(f"{name}:{number}: more cells than intents. Put quotes round each text.")
        for label, cell in zip(labels, cells, strict=False):
            if cell.strip():
                reading.add(unguarded(cell), label, (), f"{name}:{number}")


def with_one_text_column(lines: Sequence[Line], wanted: Wanted) -> Sequence[Line]:
    """Turns a row for each intent, with `Example 1`, `Example 2` and so on, into a row for each text."""
    if wanted.text is not None or (first := first_full_row(lines)) is None:
        return lines
    header = lines[first][1]
    stems = (_NUMBERED.fullmatch(plain_name(cell)) for cell in header)
    texts = {at for at, stem in enumerate(stems) if stem and TEXT.rank(stem[1]) in (1, 2)}
    labels = LABEL.candidates(header, wanted.label)
    if len(texts) < 2 or len(labels) != 1 or TEXT.candidates(header, None):
        return lines
    label_at = header.index(labels[0])
    rows = [
        (number, [cell, *cells[label_at : label_at + 1]])
        for number, cells in lines[first + 1 :]
        for at, cell in enumerate(cells)
        if at in texts and cell.strip()
    ]
    return [(lines[first][0], ["text", labels[0]]), *rows]


def ungrouped(rows: Rows, columns: list[str], found: Fields, name: str, reading: Reading) -> Rows:
    """A row for each text, with its label. Unless --layout says so, only where each label stands once."""
    layout, text, label = reading.columns.layout, found.text, found.label
    if label is None or layout == "rows":
        return rows
    rows = [(number, row) for number, row in rows if row[text].strip() or filled(row.values())]
    labels = [given for _, row in rows if (given := row.get(label, "").strip())]
    is_label_once = len(set(labels)) == len(labels)
    if layout == "groups":
        return list(_split(_filled_down(rows, text, label), text, _separator(rows, text, is_label_once)))
    # A model's answers, or a file to review, has a row for each text, and empty labels that are just empty.
    if len(labels) < 2 or any(_ANSWER_COLUMN.search(each.lower()) for each in columns):
        return rows
    place, is_label_first = f"{name}:{rows[0][0]}", columns.index(label) < columns.index(text)
    sizes = _group_sizes(rows, label)
    if 2 * sum(size > 1 for size in sizes) > len(sizes):
        if is_label_once and is_label_first:
            log.info("%s: each label is read as that of the rows below it too. %s", name, _STOP)
            return _filled_down(rows, text, label)
        if is_label_once and min(sizes) > 2:
            raise DataError(f"{place}: each label may stand for the unlabelled rows below it. {_FLAGS}")
        log.warning("%s: if a label stands for the unlabelled rows below it, use --layout groups.", name)
    elif is_label_once and not found.slots:
        return _with_cells_split(rows, text, is_label_first, place)
    return rows


def _with_cells_split(rows: Rows, text: str, is_label_first: bool, place: str) -> Rows:
    """For a table with one row for each intent. A plural name, such as `examples`, says most."""
    is_plural = plain_name(text).endswith("s")
    separator = _separator(rows, text, True) or (_separator(rows, text, False) if is_plural else "")
    is_plain = separator in ("\n", "[")
    if (is_plain and (is_plural or is_label_first)) or (separator in (";", "|") and is_plural):
        log.info("%s: each cell is read as several texts. %s", place, _STOP)
        return list(_split(rows, text, separator))
    if separator and is_plural:
        raise DataError(f"{place}: each cell may hold several texts, with commas between. {_FLAGS}")
    if separator:
        log.warning("%s: each intent has one text. If its cell holds several, use --layout groups.", place)
    return rows


def _group_sizes(rows: Rows, label: str) -> list[int]:
    """How many rows run from each label to the next. Empty if the first row has no label."""
    starts = [index for index, (_, row) in enumerate(rows) if row.get(label, "").strip()]
    ends = [*starts[1:], len(rows)]
    return [end - start for start, end in zip(starts, ends, strict=True)] if starts[0] == 0 else []


def _filled_down(rows: Rows, text: str, label: str) -> Rows:
    """A label may also have a row to itself, as a heading."""
    current, result = "", []
    for number, row in rows:
        current = row.get(label, "").strip() or current
        if row[text].strip():
            result.append((number, row | {label: current}))
    return result


def _separator(rows: Rows, text: str, is_label_once: bool) -> str:
    """What parts the texts of a cell: `[` for a list, or a character that most cells have."""
    cells = [cell for _, row in rows if (cell := row[text].strip())]
    counts = {
        "[": sum(quoted_list(cell) is not None for cell in cells),
        "\n": sum("\n" in cell or "\r" in cell for cell in cells),
        "|": sum("|" in cell and "(" not in cell for cell in cells),
        ";": sum(";" in cell for cell in cells),
        ",": sum(cell.count(",") > 1 for cell in cells),
    }
    if not is_label_once:
        return next((each for each in "[\n" if counts[each]), "")
    return next((each for each, count in counts.items() if 2 * count > len(cells)), "")


def _split(rows: Rows, text: str, separator: str) -> Iterator[tuple[int, dict[str, str]]]:
    for number, row in rows:
        if separator == "[":
            pieces = quoted_list(row[text].strip()) or [row[text]]
        elif separator == "\n":
            pieces = [_BULLET.sub("", line) for line in re.split("[\r\n]", row[text])]
        else:
            pieces = row[text].split(separator) if separator else [row[text]]
        yield from ((number, row | {text: piece.strip()}) for piece in pieces if piece.strip())
