"""JSON and YAML as mappings that know where they stand, and that complain with that place."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from meant.core.errors import DataError
from meant.core.limits import MAX_NESTING

_NEXT_BRACKET = re.compile(r'(?:[^"{}\[\]]++|"(?:[^"\\]++|\\.)*+")*+[{}\[\]]')
_MAX_ALIAS_GROWTH = 10
"""How many times its own size a YAML file may grow to by aliases."""


class Entry(dict[str, Any]):
    """An object of a document. Its messages name keys but never values, which may be secrets."""

    __slots__ = ("place",)
    place: str

    def text(self, key: str) -> str:
        if (value := self.optional_text(key)) is None:
            raise self._expected("text", key)
        return value

    def optional_text(self, key: str) -> str | None:
        value = self.get(key)
        if isinstance(value, dict | list):
            raise self._expected("text", key)
        return None if value is None else str(value)

    def integer(self, key: str) -> int:
        if (value := whole_number(self.get(key))) is None:
            raise self._expected("a whole number", key)
        return value

    def share(self, key: str) -> float:
        """A number from 0 to 1, which is 1 where it is not given."""
        with suppress(ValueError):
            if 0 <= (value := float(self.optional_text(key) or 1)) <= 1:
                return value
        raise self._expected("a number from 0 to 1", key)

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.get(key)
        return default if value in (None, "") else str(value).lower() in ("true", "yes", "on", "y", "1")

    def entry(self, key: str) -> "Entry":
        value = self.get(key) or entry_at(self.place)
        if not isinstance(value, Entry):
            raise self._expected("a mapping", key)
        return value

    def items_of(self, key: str) -> list[Any]:
        value = self.get(key) or []
        if not isinstance(value, list):
            raise self._expected("a list", key)
        return value

    def entries(self, key: str) -> list["Entry"]:
        values = self.items_of(key)
        if not all(isinstance(value, Entry) for value in values):
            raise self._expected("a list of mappings", key)
        return values

    def texts(self, key: str) -> list[str]:
        values = self.items_of(key)
        if any(isinstance(value, dict | list) for value in values):
            raise self._expected("a list of texts", key)
        return [str(value) for value in values if value is not None]

    def _expected(self, kind: str, key: str) -> DataError:
        return DataError(f"{self.place}: expected {kind} under {key!r}. Correct it, or export again.")


def entry_at(place: str, **values: Any) -> Entry:
    entry = Entry(values)
    entry.place = place
    return entry


def whole_number(value: Any) -> int | None:
    if type(value) is int:
        return value
    digits = re.fullmatch(r"(-?\d{1,18})(\.0*)?", str(value))
    return int(digits[1]) if digits else None


class WrittenNumber(float):
    """A JSON number that a float would round or respell, such as 1.10. It prints as it was written."""

    written: str

    def __repr__(self) -> str:
        return self.written


def parse_float(written: str) -> float:
    if repr(number := float(written)) != written:
        number = WrittenNumber(written)
        number.written = written
    return number


class Scalar(str):
    """A YAML scalar as it was written: `yes` and `007` stay text."""

    line: int
    """The line on which its text begins."""
    style: str
    """`|` or `>` for a block, a quote, or nothing."""


def line_of(text: str) -> int:
    """Of a key or a value that came from YAML."""
    return cast(Scalar, text).line


def parse_json(text: str, name: str) -> Any:
    closed: list[Entry] = []
    repeated: dict[int, str] = {}

    def keep(pairs: list[tuple[str, Any]]) -> Entry:
        closed.append(entry := Entry(pairs))
        if len(entry) < len(pairs):
            repeated[len(closed) - 1] = Counter(key for key, _ in pairs).most_common(1)[0][0]
        return entry

    value = decode_json(json.JSONDecoder(object_pairs_hook=keep, parse_float=parse_float), text, name, 1)
    one_line = "\n" not in text.strip()
    for entry, (line, offset) in zip(closed, object_starts(text, name, 1), strict=True):
        entry.place = f"{name}:{line}:{offset + 1}" if one_line else f"{name}:{line}"
    for index, key in repeated.items():
        raise _repeated_key(key, closed[index].place)
    return value


def decode_json(decoder: json.JSONDecoder, text: str, name: str, first_line: int) -> Any:
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + min(error.lineno - 1, text.rstrip().count("\n"))
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise DataError(f"{name}:{line}: not valid JSON ({problem}). Correct that line.") from None
    except RecursionError:
        raise _too_deep(f"{name}:{first_line}") from None
    except ValueError:
        raise DataError(f"{name}:{first_line}: a number is too long to read. Put it in quotes.") from None


def object_starts(text: str, name: str, line: int) -> list[tuple[int, int]]:
    """The line and offset of each object of valid JSON, in the order they close. Refuses deep nesting."""
    opened: list[tuple[int, int]] = []
    starts = []
    end = 0
    while match := _NEXT_BRACKET.match(text, end):
        line += text.count("\n", end, end := match.end())
        if text[end - 1] in "{[":
            opened.append((line, end - 1))
            if len(opened) > MAX_NESTING:
                raise _too_deep(f"{name}:{line}")
        elif text[end - 1] == "}":
            starts.append(opened.pop())
        else:
            opened.pop()
    return starts


def parse_yaml(text: str, name: str) -> list[Any]:
    """Each document as Entries, lists and Scalars. Built from events, so that limits apply before harm."""
    import yaml

    try:
        events = yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        builder = _YamlBuilder(events, name, budget=_MAX_ALIAS_GROWTH * len(text) + 100_000)
        return [builder.node(next(events), 0) for event in events if type(event) is yaml.DocumentStartEvent]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        is_bracketed = re.match(r"\s*(-|[^:]*:) +[\[{]", "".join(text.split("\n", line)[line - 1 : line]))
        advice = "Put quotes round a text that starts with [ or {" if is_bracketed else "Correct that line"
        raise DataError(f"{name}:{line}: not valid YAML ({error.problem}). {advice}.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
        raise DataError(f"{name}:{line}: not valid YAML ({error.reason}). Correct that line.") from None


class _YamlBuilder:
    def __init__(self, events: Iterator[Any], name: str, budget: int) -> None:
        self._events = events
        self._name = name
        self._budget = budget
        self._size = 0
        self._anchors: dict[str, tuple[Any, int]] = {}

    def node(self, event: Any, depth: int) -> Any:
        kind, line, size_before = type(event).__name__, event.start_mark.line + 1, self._size
        self._size += 1
        value: Any
        if kind == "ScalarEvent":
            value = Scalar(event.value)
            value.style = event.style or ""
            value.line = line + (value.style in ("|", ">"))
            self._size += len(value)
        elif kind == "AliasEvent":
            return self._alias(event.anchor, f"{self._name}:{line}")
        elif depth >= MAX_NESTING:
            raise _too_deep(f"{self._name}:{line}")
        elif kind == "SequenceStartEvent":
            value = list(self._children(depth))
        else:
            value = self._mapping(self._children(depth), f"{self._name}:{line}")
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size_before
        return value

    def _children(self, depth: int) -> Iterator[Any]:
        for event in self._events:
            if type(event).__name__.endswith("EndEvent"):
                return
            yield self.node(event, depth + 1)

    def _mapping(self, children: Iterator[Any], place: str) -> Entry:
        entry = entry_at(place)
        for key, value in zip(children, children, strict=False):
            if not isinstance(key, Scalar):
                raise DataError(f"{place}: a key is not text. Put it in quotes.")
            if key in entry:
                raise _repeated_key(key, f"{self._name}:{key.line}")
            entry[key] = value
        merged = entry.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if isinstance(defaults, Entry):
                entry.update(defaults | entry)
        return entry

    def _alias(self, anchor: str, place: str) -> Any:
        if anchor not in self._anchors:
            raise DataError(
                f"{place}: an alias has no anchor before it. Put text that starts with * in quotes."
            )
        value, size = self._anchors[anchor]
        self._size += size
        if self._size > self._budget:
            raise DataError(f"{place}: aliases make this file many times its size. Write the values out.")
        return value


def _too_deep(place: str) -> DataError:
    return DataError(f"{place}: nested more than {MAX_NESTING} deep, which is the limit. Flatten it.")


def _repeated_key(key: str, place: str) -> DataError:
    return DataError(f"{place}: the key {key!r} is repeated, and one would hide the other. Keep one.")
