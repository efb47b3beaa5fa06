"""Faults that show in the data itself, with no model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from meant.core.dataset import Example, Span
from meant.core.repeats import conflicts, group_repeats
from meant.core.text import counted
from meant.data.cells import intent_cell
from meant.runtime.slots.units import cut

_FEWEST_EXAMPLES = 5
_IMBALANCE = 10  # times the median intent's examples


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    places: list[str]
    text: str | None = None


def plain_findings(examples: Sequence[Example]) -> list[Finding]:
    by_intent: dict[str, list[Example]] = {}
    for example in examples:
        for intent in example.intents:
            by_intent.setdefault(intent, []).append(example)
    return [
        *_conflicts(examples),
        *_similar_labels(by_intent),
        *_bad_spans(examples),
        *_sizes(by_intent),
        *_repeats(examples),
    ]


def _places(examples: Sequence[Example]) -> list[str]:
    return [example.place for example in examples]


def _conflicts(examples: Sequence[Example]) -> Iterator[Finding]:
    for group in conflicts(examples):
        labels = " and ".join(intent_cell(example.intent) for example in group)
        yield Finding("conflict", f"labelled {labels}", _places(group), group[0].text)


def _repeats(examples: Sequence[Example]) -> Iterator[Finding]:
    for group in group_repeats(examples):
        for intent, count in Counter(example.intent for example in group).items():
            if count > 1:
                same = [example for example in group if example.intent == intent]
                yield Finding(
                    "repeat", f"{count} times under {intent_cell(intent)}", _places(same), same[0].text
                )


def _similar_labels(by_intent: dict[str, list[Example]]) -> Iterator[Finding]:
    spellings: dict[str, list[str]] = {}
    for intent in by_intent:
        spellings.setdefault(re.sub(r"[\s_-]+", "", intent.casefold()), []).append(intent)
    for names in spellings.values():
        if len(names) > 1:
            message = f"{' and '.join(map(repr, names))} differ only by case or spacing"
            yield Finding("similar-labels", message, _places([by_intent[name][0] for name in names]))


def _sizes(by_intent: dict[str, list[Example]]) -> Iterator[Finding]:
    sizes = {intent: len(group_repeats(rows)) for intent, rows in by_intent.items()}
    ordered = sorted(sizes.values())
    for intent, size in sizes.items():
        place, median = [by_intent[intent][0].place], ordered[(len(ordered) - 1) // 2]
        if size < _FEWEST_EXAMPLES:
            yield Finding("thin-intent", f"{intent} has {counted(size, 'distinct example')}", place)
        elif max(size / median, median / size) >= _IMBALANCE:
            yield Finding(
                "lopsided", f"{intent} has {size:,} examples, and the median intent has {median:,}", place
            )


def _bad_spans(examples: Sequence[Example]) -> Iterator[Finding]:
    for example in examples:
        spans = sorted(example.slots, key=lambda span: (span.start, span.end))
        faults = [f"{span.name} {fault}" for span in spans if (fault := _span_fault(example.text, span))]
        faults += [
            f"{one.name} overlaps {other.name}" for one, other in pairwise(spans) if other.start < one.end
        ]
        for fault in faults:
            yield Finding("bad-span", fault, [example.place], example.text)


def _span_fault(text: str, span: Span) -> str | None:
    if not span.lies_in(text):
        return f"runs from {span.start} to {span.end}, which is no part of the text"
    covered = text[span.start : span.end]
    if covered != covered.strip():
        return f"starts or ends with a space: {covered!r}"
    edges = (text[edge - 1 : edge + 1] for edge in (span.start, span.end) if 0 < edge < len(text))
    if any(pair.isalnum() and len(cut(pair)) == 1 for pair in edges):
        return f"starts or ends inside a word: {covered!r}"
    return None
