"""Spans as JSON spells them: in our own files, in Rasa's, and in those of annotation tools."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from meant.core.dataset import Span
from meant.core.errors import DataError
from meant.data.cells import decoded
from meant.data.documents import entry_at
from meant.data.reading import Reading

plain_span = lru_cache(maxsize=65536)(Span)
"""Equal spans are common, and finding one is several times faster than making it."""


def spans_in(value: Any, text: str, place: str, reading: Reading) -> tuple[Span, ...]:
    items = decoded(value)
    if type(items) is not list:
        if not isinstance(items, Iterable) or (isinstance(items, str) and not items.strip()):
            return ()
        items = [items] if isinstance(items, str) else list(items)
    spans = []
    for item in items:
        if type(item) is dict and len(item) == 3:
            start, end, name = item.get("start"), item.get("end"), item.get("name")
            if type(start) is int and type(end) is int and type(name) is str and name:
                spans.append(plain_span(start, end, name))
                continue
        if isinstance(item, Span):
            spans.append(item)
        elif isinstance(item, Mapping) and "start" in item:
            spans.append(span_in(item, text, place))
        else:
            reading.pass_over("slots that are not a JSON list of start, end and name", place)
    return tuple(spans)


def span_in(item: Mapping[str, Any], text: str, place: str, offset: int = 0) -> Span:
    """`text` starts at `offset`. Rasa's `entity`, or an annotation tool's `label`, stands in for a name."""
    entry = entry_at(place)
    entry.update(item)
    start, end = entry.integer("start"), entry.integer("end")
    entity = entry.optional_text("entity")
    name = entry.optional_text("name") or entity or entry.optional_text("label")
    if not name:
        raise DataError(f"{place}: the span from {start} to {end} has no name. Give it one.")
    value, given = entry.get("value"), entry.optional_text("text")
    surface = text[start - offset : end - offset]
    if given is not None and given != surface:
        raise DataError(
            f"{place}: the span {name!r} is given as {given[:40]!r}, but its offsets hold "
            f"{surface[:40]!r}. Correct them; they count code points."
        )
    if value is not None and not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return Span(
        start,
        end,
        name,
        None if value == surface else value,
        None if entity == name else entity,
        entry.optional_text("role"),
        entry.optional_text("group"),
        _parsed(entry.get("parsed"), name, place),
    )


def _parsed(value: Any, name: str, place: str) -> dict[str, Any] | None:
    if value is None:
        return None
    if not (isinstance(parsed := decoded(value), Mapping) and isinstance(parsed.get("kind"), str)):
        raise DataError(
            f"{place}: 'parsed' of the span {name!r} has no kind. "
            'Write it as {"kind": "number", "value": 2}.'
        )
    return dict(parsed)
