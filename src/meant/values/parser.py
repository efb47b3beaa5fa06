"""Runs the grammar over a text, and chooses among the readings that it gives."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cache
from itertools import pairwise
from typing import Any

from meant.values.chart import Chart, Grammar, Item
from meant.values.contacts import MAY_HOLD_ONE, contacts
from meant.values.language import Language
from meant.values.lexer import Lexer
from meant.values.numerals import Reading
from meant.values.surroundings import completed, has_an_unknown_zone, is_partial

KIND_OF = {
    "email": "email",
    "url": "url",
    "phone": "phone",
    "MONEY": "money",
    "PERCENT": "percent",
    "TEMPERATURE": "temperature",
    "NUMBER": "number",
    "DURATION": "duration",
    "QUANTITY": "quantity",
    "DATE": "time",
    "MOMENT": "time",
    "INSTANT": "time",
    "RANGE": "time",
    "BARE_TIME": "time",
    "BARE_NUMBER": "number",
    "ORDINAL": "ordinal",
}
"""The categories that are values. Of two readings that are otherwise level, the earlier one here wins."""
_PRECEDENCE = {category: place for place, category in enumerate(KIND_OF)}
_CONTACTS = ("email", "url", "phone")
_JOINED_BEFORE = re.compile(r"(?<=[A-Za-z\d_])|(?<=\d[-/:.,])|(?<=[A-Za-z]-)(?=\d)")
_JOINED_AFTER = re.compile(r"[A-Za-z\d_]|[-/:]\d")
_MARKS = frozenset(".,;:!?()\"'“”«»¿¡")


@cache
def _grammar() -> Grammar:
    from meant.values.rules import RULES

    return Grammar.of(RULES)


class Parse:
    """All readings of one text."""

    def __init__(self, text: str, language: Language, offset: int = 0, lenient: bool = False) -> None:
        """`offset` is where the text starts in a longer one."""
        self.text, self.language, self.offset = text, language, offset
        self.tokens = language.tokenize(text)
        self._is_upper = text.isupper()
        self.chart = Chart(_grammar(), self.tokens.words, language.classes)
        for item in Lexer(text, self.tokens, language, _alias).items():
            self.chart.add(item)
        self.items = [
            item
            for ending in self.chart.ending
            for category in ending.keys() & KIND_OF.keys()
            for item in ending[category]
        ]
        for start, end, kind, value in contacts(text, language, lenient) if MAY_HOLD_ONE.search(text) else ():
            first, last = bisect_left(self.tokens.starts, start), bisect_left(self.tokens.starts, end)
            self.items.append(Item(kind, first, last, value, True, -9, first))

    def span(self, item: Item) -> tuple[int, int]:
        start, end = self.tokens.starts[item.first], self.tokens.ends[item.end - 1]
        has_inner_dot = self.text[end - 2 : end + 1 : 2] == ".." and self.text[end - 1].isalpha()  # "p.m."
        return self.offset + start, self.offset + end + has_inner_dot

    def found(self, kinds: Collection[str] | None) -> list[Item]:
        """The sure values, without overlap. The digits of a time or a phone are never a number."""
        idioms = {
            at
            for ending in self.chart.ending
            for item in ending.get("idiom", ())
            for at in range(item.start, item.end)
        }
        sure = [
            item
            for item in self.items
            if item.sure and not idioms.issuperset(range(item.first, item.end)) and self._stands_apart(item)
        ]
        sure.sort(key=lambda item: (item.start - item.end, item.cost, _PRECEDENCE[item.category], item.first))
        chosen = _without_overlap(sure)
        if kinds is not None and not all(KIND_OF[item.category] in kinds for item in chosen):
            owners = {at: item.category for item in chosen for at in range(item.start, item.end)}
            wanted = [item for item in chosen if KIND_OF[item.category] in kinds]
            inside = (item for item in sure if _shows_through(item, owners.get(item.end - 1), kinds))
            chosen = _without_overlap([*wanted, *inside])
        chosen.sort(key=lambda item: item.start)
        unclear = {id(item) for pair in pairwise(chosen) if self._run_together(*pair) for item in pair}
        chosen = [item for item in chosen if id(item) not in unclear and not self._is_partial(item)]
        times = [item for item in chosen if KIND_OF[item.category] == "time"]
        if len(times) < 2:
            return chosen
        by_start = {item.first: item for item in completed(self.chart, times)}
        return [by_start.get(item.first, item) for item in chosen]

    def whole(self, categories: Collection[str], sure_first: bool = False) -> list[Item]:
        """The readings that leave over nothing but edge words and marks, from the likeliest."""
        words, ending = self.tokens.words, self.chart.ending
        starts, ends = {0}, {len(words)}
        for position in range(len(words)):
            edges = [item.start for item in ending[position + 1].get("edge", ())]
            if not starts.isdisjoint([position] if words[position] in _MARKS else edges):
                starts.add(position + 1)
        for position in range(len(words), 0, -1):
            if position in ends:
                edges = [item.start for item in ending[position].get("edge", ())]
                ends.update([position - 1] if words[position - 1] in _MARKS else edges)
        fitting = [
            item
            for item in self.items
            if item.category in categories and item.start in starts and item.end in ends
        ]
        return sorted(
            fitting,
            key=lambda item: (
                item.start - item.end,
                sure_first and not item.sure,
                item.cost,
                not item.sure,
                _PRECEDENCE[item.category],
            ),
        )

    def rivals(self, time: Item) -> list[Any]:
        """The other readings of a time's words, where they are as sure."""
        ending = self.chart.ending[time.end]
        return [
            item.value
            for category in ("MOMENT", "RANGE")
            if category != time.category
            for item in ending.get(category, ())
            if item.start == time.start and item.sure >= time.sure
        ]

    def _is_partial(self, item: Item) -> bool:
        if KIND_OF[item.category] not in ("time", "duration"):
            return False
        return is_partial(self.chart, item) or has_an_unknown_zone(self.chart, item, self._typed(item.end))

    def _typed(self, position: int) -> str:
        """The word at a position with its capitals, unless the whole text is in capitals."""
        words, starts, ends, _ = self.tokens
        if position == len(words):
            return ""
        return words[position] if self._is_upper else self.text[starts[position] : ends[position]]

    def _run_together(self, first: Item, second: Item) -> bool:
        """Neither half of "twelve fifty dollars" is the amount, and no group of a card's digits is one."""
        if first.end != second.first or first.category != "NUMBER" or KIND_OF[second.category] == "time":
            return False
        left, right = self.tokens.words[first.end - 1 : first.end + 1]
        if left.isdigit() and right.isdigit():
            return len(left) > 2 < len(right)
        return self.chart.follows(first.end, "WORDS") and self.chart.follows(first.end + 1, "WORDS")

    def _stands_apart(self, item: Item) -> bool:
        """False for a piece of a code, such as AB-123 or 4x4, and for a piece of a compound word."""
        if item.category in _CONTACTS:
            return True
        starts = self.tokens.starts
        start, end = starts[item.first], self.tokens.ends[item.end - 1]
        if starts[item.first - 1 : item.first] == [start] or starts[item.end : item.end + 1] == [
            starts[item.end - 1]
        ]:
            return False
        joined_before = self.text[start].isalnum() and _JOINED_BEFORE.match(self.text, start)
        return not (joined_before or _JOINED_AFTER.match(self.text, end))


def _alias(meaning: str, language: Language) -> list[Reading]:
    if meaning not in language.aliases:
        best = Parse(meaning, language).whole(KIND_OF)[:1]
        language.aliases[meaning] = [Reading(item.category, item.value) for item in best]
    return language.aliases[meaning]


def _shows_through(item: Item, owner: str | None, kinds: Collection[str]) -> bool:
    """Whether a value counts although one of a kind that was not asked for holds it."""
    kind = KIND_OF[item.category]
    if kind not in kinds or owner in _CONTACTS:
        return False
    return kind != "number" or KIND_OF.get(owner or "") != "time"


def _without_overlap(items: Iterable[Item]) -> list[Item]:
    taken: set[int] = set()
    chosen = []
    for item in items:
        if taken.isdisjoint(positions := range(item.first, item.end)):
            taken.update(positions)
            chosen.append(item)
    return chosen
