"""How values are spelled in the cells of a table."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from meant.core.context import NO_CONTEXT, Context
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.errors import DataError, UsageError
from meant.data.documents import WrittenNumber

Intent = str | tuple[str, ...] | None

# Apostrophes already in front count too, so that undoing the guard is exact. A negative number is harmless.
_FORMULA = re.compile(r"'*(?!-\d+(\.\d+)?\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_QUOTED_LIST = re.compile(r"""\[\s*(?:(?:'[^'\\]*+'|"(?:[^"\\]|\\.)*+")\s*(?:,\s*|(?=\])))*+\]""")
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def guarded(cell: str) -> str:
    """Puts an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def cell_of(value: Any) -> str:
    """Lists and mappings are JSON, and nothing is an empty cell."""
    if isinstance(value, list | tuple | dict):
        return json_text(value)
    return "" if is_missing(value) else str(value)


def json_text(value: Any) -> str:
    """A cell's value as JSON. Numbers keep the digits that they were written with, and NaN is null."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(json_text, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_encode(str(key))}: {json_text(each)}' for key, each in value.items())}}}"
    if isinstance(value, WrittenNumber):
        return value.written
    return "null" if isinstance(value, float) and not math.isfinite(value) else _encode(value)


def intent_cell(intent: str | Iterable[str] | None) -> str:
    """A name, `out-of-scope`, or a JSON list of names."""
    if intent is None or isinstance(intent, str):
        return intent or OUT_OF_SCOPE
    return cell_of(names) if (names := list(intent)) else OUT_OF_SCOPE


def intent_named(label: str) -> str | None:
    label = unicodedata.normalize("NFC", label.lstrip("\ufeff").strip())
    return None if label.lower() == OUT_OF_SCOPE else label


def intents_named(labels: Iterable[str]) -> tuple[str, ...] | None:
    return tuple(dict.fromkeys(filter(None, map(intent_named, labels)))) or None


def intent_in(cell: str) -> Intent:
    """Only a bracketed list of quoted names is multi-label, so `a+b`, `a, b` and `[a]` are one label each."""
    names = quoted_list(cell.strip())
    return intent_named(cell) if names is None else intents_named(names)


def quoted_list(cell: str) -> list[str] | None:
    """The strings of a list as JSON or Python spells it. None for any other cell."""
    if _QUOTED_LIST.fullmatch(cell):
        # Python warns of an unknown escape.
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return list(ast.literal_eval(cell) if cell[1:].lstrip()[0] == "'" else json.loads(cell))
    return None


def text_in(value: Any, place: str) -> str | None:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Iterable):
        raise DataError(f"{place}: found a {type(value).__name__} where a text belongs. Give one string.")
    return None if is_missing(value) else scalar_text(value)


def context_in(value: Any, place: str) -> Context:
    """The context that an object, or a cell of JSON, gives. Any other value is an ordinary column's."""
    if not isinstance(given := decoded(value), Mapping):
        return NO_CONTEXT
    try:
        context = Context.of(given, strict=False)
    except UsageError as error:
        raise DataError(f"{place}: {error}") from None
    return NO_CONTEXT if context == NO_CONTEXT else context


def decoded(value: Any) -> Any:
    """What a cell holds as JSON. Other values stay as they are."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas' own two spellings of it."""
    if isinstance(value, str):
        return False
    return value is None or type(value).__name__ in ("NAType", "NaTType") or str(value) == "nan"


def scalar_text(value: Any) -> str:
    """A column of whole numbers with a gap in it arrives as floats."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
