"""A bottom-up chart parser: applies rules to the words of a text, in time linear in its length."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import product
from operator import attrgetter
from typing import Any, NamedTuple

LONGEST_PHRASE = 40
"""In tokens. With the two bounds below, it bounds the work that one token can cause."""
_READINGS_OF_A_PHRASE = 3
_ITEMS_AT_A_TOKEN = 120
_CUE_REACH = 8
_PHRASE_ENDS = frozenset(".,;:!?)-'\"")
_SURE = attrgetter("sure")
_NONE: Set[str] = frozenset()


class Item(NamedTuple):
    """One reading of the tokens from `start` up to `end`."""

    category: str
    start: int
    end: int
    value: Any
    sure: bool
    """False where the words often mean something else, as "may" does. `find` reports only sure items."""
    cost: int
    """Of two readings of the same tokens, the cheaper is the likelier."""
    first: int
    """Where the reported span starts, which is after any word that is only context."""


Certainty = Callable[["Chart", Sequence[Item]], bool | None]
"""Says whether what a rule made of these items is sure. None says that it is no reading at all."""


def always(chart: "Chart", parts: Sequence[Item]) -> bool:
    return True


def never(chart: "Chart", parts: Sequence[Item]) -> bool:
    return False


def at_phrase_end(chart: "Chart", parts: Sequence[Item]) -> bool:
    """Sure unless a noun may follow: "at 5 please", but not "at 5 shops"."""
    return chart.ends_phrase(parts[-1].end)


def if_any(chart: "Chart", parts: Sequence[Item]) -> bool:
    return True in map(_SURE, parts)


def if_all(chart: "Chart", parts: Sequence[Item]) -> bool:
    return all(part.sure for part in parts if part.value is not None)


def if_first(chart: "Chart", parts: Sequence[Item]) -> bool:
    return parts[0].sure


def if_last(chart: "Chart", parts: Sequence[Item]) -> bool:
    return parts[-1].sure


def if_any_at_phrase_end(chart: "Chart", parts: Sequence[Item]) -> bool:
    """Sure if the last part is, or if another is and no noun may follow."""
    return parts[-1].sure or (if_any(chart, parts) and at_phrase_end(chart, parts))


def _same(value: Any) -> Any:
    return value


class Rule(NamedTuple):
    """Makes an item of `category` from neighbouring items that match `pattern`.

    A pattern is a row of categories. `a|b` matches either, `a?` is optional, and a leading `~a` is context
    that stays out of the reported span. `build` gets the values of the upper-case categories, with None for
    an absent one, and returns the new value, or None where the rule does not apply.
    """

    category: str
    pattern: str
    build: Callable[..., Any] = _same
    sure: Certainty = if_any
    cost: int = 0


class _Variant(NamedTuple):
    """A rule with its options and alternatives decided."""

    rule: Rule
    arguments: tuple[int | None, ...]
    context: int


class Grammar:
    """Rules as a trie of their patterns, read from the last category backwards."""

    __slots__ = ("before", "variants")

    def __init__(self) -> None:
        self.before: dict[str, Grammar] = {}
        self.variants: list[_Variant] = []

    @classmethod
    def of(cls, rules: Iterable[Rule]) -> "Grammar":
        root = cls()
        for rule in rules:
            symbols = rule.pattern.split()
            choices = [[*symbol.strip("~?").split("|"), *[""] * symbol.endswith("?")] for symbol in symbols]
            for chosen in product(*choices):
                root._add(rule, symbols, chosen)
        return root

    def _add(self, rule: Rule, symbols: Sequence[str], chosen: Sequence[str]) -> None:
        arguments: list[int | None] = []
        position = context = 0
        for symbol, category in zip(symbols, chosen, strict=True):
            if symbol.lstrip("~")[0].isupper():
                arguments.append(position if category else None)
            if category:
                position += 1
                context += symbol[0] == "~"
        node = self
        for category in filter(None, reversed(chosen)):
            node = node.before.get(category) or node.before.setdefault(category, Grammar())
        node.variants.append(_Variant(rule, tuple(arguments), context))


class Chart:
    """Every reading of a text's phrases. Items must be added in the order of their ends."""

    def __init__(self, grammar: Grammar, words: Sequence[str], classes: Mapping[str, Set[str]]) -> None:
        self.words = words
        self._classes = classes
        self.ending: list[dict[str, list[Item]]] = [{} for _ in range(len(words) + 1)]
        """For each position, the items that end there, by category."""
        self._last = grammar.before
        self._counts = [0] * (len(words) + 1)

    def precedes(self, position: int, *categories: str) -> bool:
        """Whether the word at this position is of one of these categories."""
        return position < len(self.words) and not self._classes.get(self.words[position], _NONE).isdisjoint(
            categories
        )

    def is_known(self, position: int) -> bool:
        """Whether the language's table has the word at this position."""
        return position < len(self.words) and self.words[position] in self._classes

    def starts(self, position: int, *categories: str) -> bool:
        """Whether a short item of one of these categories starts here. It needs the finished chart."""
        return any(
            item.start == position
            for ending in self.ending[position + 1 : position + 1 + _CUE_REACH]
            for category in categories
            for item in ending.get(category, ())
        )

    def ends_phrase(self, position: int) -> bool:
        """Whether what comes at this position cannot be a noun that is being counted."""
        if self.precedes(position, "or", "and", "to") and self._is_number(position + 1):
            position += 2  # "2 or 3 attempts"
        word = self.words[position] if position < len(self.words) else "."
        return word in _PHRASE_ENDS or self.precedes(position, "no_noun", "MERIDIEM", "oclock")

    def _is_number(self, position: int) -> bool:
        return self.precedes(position, "WORDS") or "".join(self.words[position : position + 1]).isdigit()

    def follows(self, position: int, *categories: str) -> bool:
        """Whether an item of one of these categories ends at this position."""
        return not self.ending[position].keys().isdisjoint(categories)

    def mentions(self, position: int, category: str) -> bool:
        """Whether one of the few words before this position is of this category."""
        return any(self.precedes(at, category) for at in range(max(position - _CUE_REACH, 0), position))

    def add(self, item: Item) -> None:
        category, start, end = item[:3]
        if (items := self.ending[end].get(category)) is None:
            self.ending[end][category] = [item]
        elif self._counts[end] < _ITEMS_AT_A_TOKEN and _admit(item, items):
            items.append(item)
        else:
            return
        self._counts[end] += 1
        if node := self._last.get(category):
            self._extend(node, (item,), start, end)

    def _extend(self, node: Grammar, parts: tuple[Item, ...], start: int, end: int) -> None:
        for rule, arguments, context in node.variants:
            value = rule.build(*[None if at is None else parts[at].value for at in arguments])
            if value is not None and (sure := rule.sure(self, parts)) is not None:
                cost = rule.cost
                for part in parts:
                    cost += part.cost
                self.add(Item(rule.category, start, end, value, sure, cost, parts[context].first))
        if before := node.before:
            for category, items in self.ending[start].items():
                if earlier := before.get(category):
                    for item in items:
                        if end - item.start <= LONGEST_PHRASE:
                            self._extend(earlier, (item, *parts), item.start, end)


def _admit(item: Item, items: Sequence[Item]) -> bool:
    """Whether an item adds to those of its category and end: a new reading, or a surer or cheaper one."""
    rivals = 0
    for other in items:
        if other.start == item.start and other.sure >= item.sure and other.cost <= item.cost:
            rivals += 1
            if rivals == _READINGS_OF_A_PHRASE or other.value == item.value:
                return False
    return True
