"""Labelled examples, whatever file they came from."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from meant.core.context import NO_CONTEXT, Context

OUT_OF_SCOPE = "out-of-scope"
"""How a null intent is spelled in a table and on a terminal."""
_OUT_OF_SCOPE_NAMES = re.compile(r"outof(scope|domain)|oos|offtopic|(nlu|default|amazon)?fallback(intent)?")


def is_out_of_scope_name(intent: str) -> bool:
    """Whether this is an intent that a user made for out-of-scope texts, such as Rasa's `out_of_scope`."""
    return bool(_OUT_OF_SCOPE_NAMES.fullmatch(re.sub(r"[\W_]", "", intent.lower())))


@dataclass(frozen=True, slots=True)
class Span:
    """A slot in an example. Offsets count code points; `end` is exclusive."""

    start: int
    end: int
    name: str
    value: str | None = None
    entity: str | None = None
    role: str | None = None
    group: str | None = None
    parsed: Mapping[str, Any] | None = field(default=None, hash=False)
    """The value that a slot of a built-in kind should have."""

    def lies_in(self, text: str) -> bool:
        return 0 <= self.start < self.end <= len(text)


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    intent: str | tuple[str, ...] | None
    """None is out of scope; a tuple, never empty, marks multi-label data."""
    slots: tuple[Span, ...] = ()
    labels: Mapping[str, str | None] | None = None
    """Several decisions on one text: each question's value, or None."""
    clean: str | None = None
    """The reference transcript, where `text` comes from a speech recogniser."""
    split: Literal["dev", "test"] | None = None
    """Set where the source itself holds the row out."""
    place: str = field(default="", compare=False)
    """Where it was read, for messages: `intents.csv:12`."""
    context: Context = NO_CONTEXT
    template: str | None = field(default=None, compare=False)
    """The same for all sentences of one template, which are held out together."""
    slots_unknown: bool = field(default=False, compare=False)
    """Whether nobody has checked its slots, so that having none teaches the tagger nothing."""

    @property
    def intents(self) -> tuple[str, ...]:
        if self.intent is None:
            return ()
        return (self.intent,) if isinstance(self.intent, str) else self.intent


@dataclass
class Lookup:
    """The known values of an entity. A closed lookup allows no others."""

    values: dict[str, list[str]] = field(default_factory=dict)
    """Each canonical value, with its other spellings."""
    closed: bool = False
    strictness: float = 1.0
    """The least share of a spelling's words that a text must have to match it."""
    matches_canonical: bool = True
    """False where a canonical value matches only if it is also listed as a spelling."""


@dataclass
class Lexicon:
    """What is known about slots beside the examples. Lookups and patterns go by entity or slot name."""

    synonyms: dict[str, list[str]] = field(default_factory=dict)
    """Each canonical value, with its other spellings, under any slot."""
    lookups: dict[str, Lookup] = field(default_factory=dict)
    patterns: dict[str, list[str]] = field(default_factory=dict)
    hints: set[str] = field(default_factory=set)
    """Lookups and patterns that only help the tagger and resolve its values. A match alone is no slot."""
    global_slots: set[str] = field(default_factory=set)
    """Lookups and patterns whose matches are slots under every intent."""
    kinds: dict[str, str] = field(default_factory=dict)
    """The built-in kind that the source declares for an entity or slot."""
    value_slots: dict[str, str] = field(default_factory=dict)
    """Slots that no example needs to mark: each is found wherever a value of its built-in kind stands."""

    def __bool__(self) -> bool:
        return bool(self.synonyms or self.lookups or self.patterns)


@dataclass
class Dataset:
    examples: list[Example] = field(default_factory=list)
    lexicon: Lexicon = field(default_factory=Lexicon)
    passed_over: Counter[str] = field(default_factory=Counter)
    """What the source held that is not here, counted by kind: `{"rows with no label": 3}`."""
    locale: str | None = None
    timezone: str | None = None
    """The source's own settings, which become the model's defaults."""

    @property
    def intents(self) -> list[str]:
        return sorted({intent for example in self.examples for intent in example.intents})

    @property
    def is_multi_label(self) -> bool:
        return any(isinstance(example.intent, tuple) for example in self.examples)

    @property
    def has_slots(self) -> bool:
        return any(example.slots for example in self.examples)

    def with_examples(self, examples: Iterable[Example]) -> Self:
        return replace(self, examples=list(examples))
