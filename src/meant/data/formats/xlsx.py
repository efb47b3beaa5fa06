"""Excel workbooks. Every visible sheet whose header names the columns is read."""

import io
import re
import warnings
from typing import Any

from meant.core.errors import DataError
from meant.data.cells import scalar_text
from meant.data.columns import ColumnError, Wanted
from meant.data.files import BYTES_A_CELL, File, check_size
from meant.data.folders import splits_by_name
from meant.data.reading import Reading
from meant.data.records import read_table
from meant.data.tables import Line, filled, find_header

_LAST_ROW = 1_048_576
_MAX_COLUMNS = 256
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')


def recognises(file: File) -> bool:
    return file.archive is not None


def read(file: File, reading: Reading) -> None:
    sheets, hidden = _sheets(file)
    reading.pass_over("hidden sheets", file.name, hidden)
    headed = [title for title, lines in sheets.items() if find_header(lines, reading.columns) is not None]
    chosen = list(sheets) if reading.columns.layout == "columns" else headed or list(sheets)[:1]
    problems = {}
    for title, split in zip(chosen, splits_by_name([(title,) for title in chosen]), strict=True):
        try:
            with reading.holding_out(split):
                read_table(sheets[title], f"{file.name}[{title}]" if len(sheets) > 1 else file.name, reading)
        except ColumnError as error:
            problems[title] = error
    if problems and len(problems) == len(chosen):
        raise problems[chosen[0]]
    for title in sheets:
        if title in problems or title not in chosen:
            reading.pass_over("sheets with no text and label columns", f"{file.name}[{title}]")


def main_sheet(file: File, wanted: Wanted) -> list[Line]:
    """The first with a header, or else the first."""
    sheets = list(_sheets(file)[0].values())
    headed = [lines for lines in sheets if find_header(lines, wanted) is not None]
    if len(headed) > 1:
        raise DataError(
            f"{file.name} has {len(headed)} sheets that could be meant. Save one as its own file."
        )
    return next(iter(headed + sheets), [])


def _sheets(file: File) -> tuple[dict[str, list[Line]], int]:
    """The visible sheets that hold anything, and how many are hidden."""
    from openpyxl.reader.excel import ExcelReader

    if file.archive is None or not any(name.startswith("xl/") for name in file.archive.namelist()):
        raise DataError(f"{file.name} is an archive but not an XLSX workbook. Save it as XLSX or CSV.")
    try:
        with warnings.catch_warnings(action="ignore"):
            reader = ExcelReader(io.BytesIO(file.data), read_only=True, data_only=True, keep_links=False)
            reader.read()
            book, paths = reader.wb, {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            visible, size = {}, 0
            for sheet in book:
                if sheet.sheet_state == "visible":
                    visible[sheet.title], size = _lines(sheet, file.name, size)
                    _fill_merged(visible[sheet.title], file.archive.read(paths[sheet.title]))
    except DataError:
        raise
    except Exception as error:  # openpyxl lets through whatever its XML parser or its own lookups raise
        raise DataError(f"{file.name} is a damaged workbook ({error}). Save it again, or as CSV.") from None
    return {title: lines for title, lines in visible.items() if lines}, len(book.worksheets) - len(visible)


def _lines(sheet: Any, name: str, size: int) -> tuple[list[Line], int]:
    """Takes the workbook's size so far, and returns it with this sheet's."""
    sheet.reset_dimensions()  # programs other than Excel often record the wrong size
    lines = []
    for number, row in zip(range(1, _LAST_ROW + 1), sheet.iter_rows(), strict=False):
        if any(cell.value is not None for cell in row[_MAX_COLUMNS:]):
            raise DataError(f"{name}:{number}: over {_MAX_COLUMNS} columns, which is the limit. Remove some.")
        lines.append((number, [_shown(cell) for cell in row[:_MAX_COLUMNS]]))
        size += BYTES_A_CELL * (len(row) + 2) + sum(map(len, lines[-1][1]))
        check_size(size, name)
    while lines and not filled(lines[-1][1]):
        lines.pop()
    # A column needs no header here: a cell cannot spill into the next, as it can in CSV.
    width = max((len(cells) for _, cells in lines), default=0)
    size += BYTES_A_CELL * sum(width - len(cells) for _, cells in lines if cells)
    check_size(size, name)
    return [(number, cells and cells + [""] * (width - len(cells))) for number, cells in lines], size


def _fill_merged(lines: list[Line], sheet_xml: bytes) -> None:
    """A label that is merged down several rows belongs to each. openpyxl's quick mode does not see merges."""
    from openpyxl.utils import range_boundaries

    done = (0, 0)
    for column, top, _, bottom in sorted(
        range_boundaries(each.decode()) for each in _MERGED.findall(sheet_xml)
    ):
        if (column, top) > done and 0 < top <= len(lines) and column <= len(first := lines[top - 1][1]):
            done = column, bottom
            for _, cells in lines[top:bottom]:
                if cells and not cells[column - 1] and any(cells):
                    cells[column - 1] = first[column - 1]


def _shown(cell: Any) -> str:
    """A cell as Excel shows it, so that the number 7 in the format `000` is `007`."""
    value = cell.value
    if value is None or isinstance(value, str):
        return re.sub("_x(00[01][0-9A-F]|005F)_", lambda code: chr(int(code[1], 16)), value) if value else ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and (digits := re.fullmatch(r"0+(?:\.(0+))?", cell.number_format)):
        return f"{value:0{len(digits[0])}.{len(digits[1] or '')}f}"
    return scalar_text(value).removesuffix(" 00:00:00")
