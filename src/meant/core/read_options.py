"""The options of every call that reads examples."""

from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    text_column: str | None
    """The column of texts, by name or by number from 1."""
    label_column: str | None
    """The column of labels, by name or by number from 1."""
    language: str | None
    """The language to take from an export that has several."""
    layout: str | None
    """A table's layout: `rows`, `groups` (a label once for each) or `columns` (one for each intent)."""
