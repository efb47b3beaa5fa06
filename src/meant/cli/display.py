"""Printing that keeps users' text from acting as markup or terminal codes."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from meant.core.text import printable

_UNSAFE_IN_JSON = {
    point: f"\\u{point:04x}" for point in (*range(0x7F, 0xA0), 0x2028, 0x2029, *range(0xD800, 0xE000))
}


def to_json(value: Any) -> str:
    """One line, with letters of any script left readable."""
    line = json.dumps(value, ensure_ascii=False)
    return line if line.isascii() and "\x7f" not in line else line.translate(_UNSAFE_IN_JSON)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """The columns after the first `text_columns` are figures, and align right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(headings))
    for position, heading in enumerate(headings):
        table.add_column(heading, justify="left" if position < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200  # a file has no width, and folded cells cannot be searched
    console.print(table)
    print()
