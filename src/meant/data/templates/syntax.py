"""Parses a template into text, choices and slots."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from meant.core.errors import DataError

MAX_DEPTH = 20
MAX_PARTS = 10_000
"""How many pieces one template may have, with its expansion rules written out."""
MAX_ALL_PARTS = 1_000_000
"""The same for all templates together."""

_TOKEN = re.compile(r"\\.|\{[^{}]*+\}|<[\w.-]++>|[^\\{}<()\[\]|;]++|.", re.DOTALL)
_CLOSERS = {"(": ")", "[": "]"}


class UnknownRuleError(DataError):
    """A template uses an expansion rule that is not defined."""


class Slot(NamedTuple):
    name: str
    entity: str | None = None
    role: str | None = None


@dataclass(frozen=True, eq=False)
class Choice:
    options: tuple["Parts", ...]


Part = str | Slot | Choice
Parts = tuple[Part, ...]
SlotNamed = Callable[[str], Slot]
"""Reads what stands between braces, which each platform spells in its own way."""


def has_markup(text: str) -> bool:
    """Round brackets alone are ordinary text."""
    return any(mark in text for mark in "{[|")


def size_of(parts: Parts) -> int:
    return sum(sum(map(size_of, part.options)) + 1 if isinstance(part, Choice) else 1 for part in parts)


def plain_slot(written: str) -> Slot:
    """`{room}`, or `{to:city}` for a slot and its entity."""
    name, _, entity = written.partition(":")
    return Slot(name.strip(), entity.strip() or None)


def parse(
    text: str, place: str, slot_named: SlotNamed = plain_slot, rules: Mapping[str, str] | None = None
) -> Parts:
    """`rules` are the templates that `<name>` stands for. With None, angle brackets are text."""
    return _Parser(place, slot_named, rules).template(text, 0)


@dataclass
class _Parser:
    place: str
    slot_named: SlotNamed
    rules: Mapping[str, str] | None
    size: int = 0

    def template(self, text: str, depth: int) -> Parts:
        return self._group((match[0] for match in _TOKEN.finditer(text)), "", depth)

    def _group(self, tokens: Iterator[str], opener: str, depth: int) -> Parts:
        if depth > MAX_DEPTH:
            raise self._error(f"it is nested over {MAX_DEPTH} deep, or a rule uses itself. Flatten it")
        options: list[list[Part]] = [[]]
        separators = set()
        for token in tokens:
            if token == _CLOSERS.get(opener):
                break
            if token == "|" or (token == ";" and opener):
                separators.add(token)
                options.append([])
            else:
                options[-1] += self._parts(token, tokens, depth)
        else:
            if opener:
                raise self._error(f"{opener} is never closed. Close it, or write \\{opener} for the sign")
        if ";" in separators:
            options = self._orders(options, separators)
        if opener == "[":
            options.append([])
        return (Choice(tuple(map(tuple, options))),) if options[1:] else tuple(options[0])

    def _orders(self, items: list[list[Part]], separators: set[str]) -> list[list[Part]]:
        """`(a;b)` is both items, in either order."""
        self.size += (len(items) - 1) * self.size
        if "|" in separators or self.size > MAX_PARTS:
            raise self._error("a group with ; also has |, or is too large. Put each item in brackets")
        turns = (items[first:] + items[:first] for first in range(len(items)))
        return [[part for item in turn for part in (*item, " ")] for turn in turns]

    def _parts(self, token: str, tokens: Iterator[str], depth: int) -> Parts:
        self.size += 1
        if self.size > MAX_PARTS:
            raise self._error(f"it has over {MAX_PARTS:,} pieces. Split it, or put the values in a lookup")
        if token in _CLOSERS:
            return self._group(tokens, token, depth + 1)
        if token in (")", "]", "{", "}"):
            raise self._error(f"{token} has no partner. Add it, or write \\{token} for the sign")
        if token[0] == "{":
            if not (slot := self.slot_named(token[1:-1].strip())).name:
                raise self._error("a slot has no name. Write it as {name}")
            return (slot,)
        if token[0] == "<" and token[1:] and self.rules is not None:
            if token[1:-1] not in self.rules:
                raise UnknownRuleError(f"{self.place}: there is no expansion rule {token[:40]}. Define it.")
            return self.template(self.rules[token[1:-1]], depth + 1)
        return (token[1:] or token if token[0] == "\\" else token,)

    def _error(self, problem: str) -> DataError:
        return DataError(f"{self.place}: the template does not parse: {problem}.")
