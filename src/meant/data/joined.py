"""Tables from files that were joined end to end, each with its own header."""

from collections.abc import Sequence

from meant.data.columns import LABEL, TEXT, Wanted, plain_name
from meant.data.tables import Layout, Line


def joined_tables(lines: Sequence[Line], layout: Layout, wanted: Wanted) -> list[Sequence[Line]]:
    """The tables of files that were joined end to end: each starts at a header, which may differ."""
    if layout.label is None or len(layout.columns) < 2:
        return [lines]
    at = layout.columns.index(layout.label)
    seen = {cells[at] for _, cells in lines[layout.start :] if len(cells) > at}
    names = {each for each in seen if len(each) < 40 and _is_column_name(each, layout)}
    starts = [
        index
        for index, (_, cells) in enumerate(lines if names else ())
        if index >= layout.start
        and cells[at : at + 1]
        and cells[at] in names
        and _is_header(cells, layout, wanted)
    ]
    ends = [*starts, len(lines)]
    tables = [lines[start:end] for start, end in zip([0, *starts], ends, strict=True)]
    return [tables[0], *([(rows[0][0], _unmarked(rows[0][1])), *rows[1:]] for rows in tables[1:])]


def _unmarked(cells: list[str]) -> list[str]:
    """A byte-order mark in front keeps the first cell's quotes from being read."""
    return [cell[1:].strip('"') if cell.startswith("\ufeff") else cell for cell in cells]


def _is_column_name(cell: str, layout: Layout) -> bool:
    is_usual = LABEL.rank(cell) is not None or TEXT.rank(cell) is not None
    return is_usual or plain_name(cell) in map(plain_name, layout.header or ())


def repeats_header(cells: list[str], header: list[str] | None) -> bool:
    return header is not None and cells[1:] == header[1:] and _unmarked(cells[:1]) == header[:1]


def _is_header(cells: list[str], layout: Layout, wanted: Wanted) -> bool:
    if repeats_header(cells, layout.header):
        return True
    ranks = [[role.rank(cell) for cell in cells] for role in (TEXT, LABEL)]
    is_named = wanted.text is None and wanted.label is None
    return is_named and bool({0, 1} & set(ranks[0])) and bool({0, 1, 2, 3, 4} & set(ranks[1]))
