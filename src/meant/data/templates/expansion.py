"""Turns templates into a bounded, repeatable sample of their sentences."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, islice, product
from math import prod
from random import Random
from typing import Any, Literal, TypeVar

from meant.core.dataset import Example, Span
from meant.core.limits import MAX_TEXT_CHARACTERS
from meant.data.templates.syntax import Choice, Parts, Slot

MAX_SENTENCES = 60
"""For the templates of one intent together. Each template gives one, however many there are."""
_FILLINGS = 3
"""A template with slots gives this many sentences even if it has fewer wordings."""
_DRAWS_A_WORDING = 10

T = TypeVar("T")
Wording = tuple[str | Slot, ...]
"""A template with every choice made."""


@dataclass(frozen=True)
class Template:
    parts: Parts
    intent: str | None
    place: str
    split: Literal["dev", "test"] | None = None
    foreign: bool = False
    """From another platform, which may know values that its export lacks."""


Values = Callable[[Slot, Template], Sequence[str]]
"""The texts that can fill a slot; never none."""


def expand(templates: Sequence[Template], values: Values) -> Iterator[Example]:
    """The sentences of each intent depend on its own templates and values alone."""
    by_intent = defaultdict(list)
    for template in templates:
        by_intent[template.intent, template.split].append(template)
    for (intent, _), own in by_intent.items():
        sampler = _Sampler(Random(0), values)
        wanted = [max(_count(each.parts), _FILLINGS if _has_slot(each.parts) else 1) for each in own]
        for number, (template, quota) in enumerate(zip(own, _shares(wanted), strict=True), 1):
            yield from sampler.examples(template, quota, f"{template.place}#{intent}#{number}")


def spellings_of(parts: Parts) -> list[str]:
    """The texts of a template that has no slots, up to the bound."""
    wordings = _Sampler(Random(0), lambda *_: ()).wordings(parts, MAX_SENTENCES)
    texts = ("".join(part for part in wording if isinstance(part, str)) for wording in wordings)
    return [" ".join(text.split()) for text in texts if text.strip()]


def _count(parts: Parts) -> int:
    """The number of wordings, or just over the bound."""
    count = prod(sum(map(_count, part.options)) for part in parts if isinstance(part, Choice))
    return min(count, MAX_SENTENCES + 1)


def _has_slot(parts: Parts) -> bool:
    return any(
        any(map(_has_slot, part.options)) if isinstance(part, Choice) else isinstance(part, Slot)
        for part in parts
    )


def _shares(wanted: list[int]) -> list[int]:
    """Shares the bound evenly. What a small template leaves goes to the larger ones."""
    shares, left = [1] * len(wanted), MAX_SENTENCES
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        shares[index] = max(min(wanted[index], left // (len(wanted) - done)), 1)
        left -= shares[index]
    return shares


def _every_wording(parts: Parts) -> Iterator[Wording]:
    each = [
        chain.from_iterable(map(_every_wording, part.options)) if isinstance(part, Choice) else [(part,)]
        for part in parts
    ]
    return (tuple(chain.from_iterable(pieces)) for pieces in product(*each))


class _Sampler:
    """Draws without replacement, so that every option and value comes once before any comes twice."""

    def __init__(self, random: Random, values: Values) -> None:
        self._random, self._values = random, values
        self._remaining: dict[Hashable, list[Any]] = {}

    def examples(self, template: Template, quota: int, key: str) -> Iterator[Example]:
        seen = set()
        for wording in islice(cycle(self.wordings(template.parts, quota)), quota):
            text, spans = self._filled(wording, template)
            if text and text not in seen:
                seen.add(text)
                yield Example(
                    text, template.intent, spans, split=template.split, place=template.place, template=key
                )

    def wordings(self, parts: Parts, quota: int) -> list[Wording]:
        if _count(parts) <= quota:
            return list(_every_wording(parts))
        found: dict[Wording, None] = {}
        for _ in range(_DRAWS_A_WORDING * quota):
            if len(found) < quota and (wording := tuple(self._chosen(parts))):
                found[wording] = None
        return list(found)

    def _chosen(self, parts: Parts) -> Iterator[str | Slot]:
        for part in parts:
            if isinstance(part, Choice):
                yield from self._chosen(self._draw(part, part.options))
            else:
                yield part

    def _draw(self, key: Hashable, items: Sequence[T]) -> T:
        if not self._remaining.get(key):
            self._remaining[key] = self._random.sample(items, min(len(items), MAX_SENTENCES))
        item: T = self._remaining[key].pop()
        return item

    def _filled(self, wording: Wording, template: Template) -> tuple[str, tuple[Span, ...]]:
        """A part that is left out leaves no double space, and none before a punctuation mark."""
        text, spans = "", []
        for part in wording:
            if len(text) > MAX_TEXT_CHARACTERS:
                return text, ()  # which the reader refuses
            if isinstance(part, Slot):
                value = self._draw(part.entity or part.name, self._values(part, template))
                entity = None if part.entity == part.name else part.entity
                spans.append(Span(len(text), len(text) + len(value), part.name, None, entity, part.role))
                text += value
            else:
                piece = re.sub(r"\s+", " ", part)
                if re.match(r" |[,.?!](?!\w)", piece):
                    text = text.rstrip(" ")
                text += piece if text else piece.lstrip()
        return text.rstrip(" "), tuple(spans)
