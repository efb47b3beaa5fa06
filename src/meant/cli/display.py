"""Printing that keeps users' text from acting as markup or terminal codes."""

import codecs
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from meant.core.json_line import escape_to_ascii, json_line
from meant.core.text import printable


def to_json(value: Any) -> str:
    """One line of JSON that standard output can carry, whatever its encoding."""
    return json_line(value) if stdout_is_utf8() else escape_to_ascii(json_line(value))


def stdout_is_utf8() -> bool:
    return codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"


def value_in_words(parsed: Mapping[str, Any]) -> str:
    """A parsed value in short, such as `40 USD` or `2027-03-02`."""
    if "from" in parsed:
        return " ".join(f"{end} {parsed[end]}" for end in ("from", "to") if parsed[end])
    if parsed.get("grain") in ("day", "week", "month", "quarter", "year"):
        day = parsed["value"].partition("T")[0]
        return day if parsed["grain"] == "day" else f"the {parsed['grain']} from {day}"
    unit = {"duration": "seconds", "percent": "%"}.get(parsed["kind"]) or parsed.get("unit")
    return f"{parsed['value']} {unit}" if unit else str(parsed["value"])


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
