"""A model's answer: one shape in Python, on the command line and over HTTP.

These dataclasses are its only definition. A new field, with the docstring under it, reaches JSON, tables,
Parquet and OpenAPI through `meant.core.members`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from meant.core import members
from meant.core.members import OMIT_EMPTY, WRITTEN_WITH


class _Plain:
    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """What its JSON holds. Optional members that are not set are left out."""
        return members.to_dict(self)

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Keys that are not members are ignored."""
        return members.from_dict(cls, given)


@dataclass(slots=True)
class Ranked(_Plain):
    intent: str
    confidence: float


@dataclass(slots=True)
class Slot(_Plain):
    """Offsets count code points of the text as given: `text[start:end]` is the slot's `text`."""

    name: str
    start: int
    end: int
    text: str
    value: str
    confidence: float
    entity: str | None = None
    role: str | None = None
    group: str | None = None
    parsed: dict[str, Any] | None = None
    """Its value, where it is of a built-in kind."""


@dataclass(slots=True)
class Word(_Plain):
    """A word that led to a decision. The weights of one decision's words add up to 1."""

    start: int
    end: int
    text: str
    weight: float


@dataclass(slots=True)
class Evidence(_Plain):
    start: int
    end: int
    words: list[Word] | None = field(default=None, metadata={OMIT_EMPTY: True})
    """Weightiest first, where the model can name them."""
    questions: "dict[str, Evidence] | None" = field(default=None, metadata={OMIT_EMPTY: True})
    """The evidence for each of `labels` that has a value."""


@dataclass(slots=True)
class Correction(_Plain):
    """A misspelled stretch of the text, and the words that the model took it for."""

    start: int
    end: int
    text: str
    corrected: str


@dataclass(slots=True)
class SubRequest(_Plain):
    """One of the requests in a text. Its offsets, and those of its slots, are the whole text's."""

    start: int
    end: int
    intent: str | None
    confidence: float
    slots: list[Slot]
    negated: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Prediction(_Plain):
    text: str
    intent: str | None
    """Null (None in Python) means out of scope."""
    confidence: float
    """That of `ranking[0]`."""
    ranking: list[Ranked]
    """The best known intents, best first."""
    slots: list[Slot]
    """The values found in the text, in order."""
    intents: list[str] | None = None
    """Multi-label models only: every intent found, best first."""
    labels: dict[str, str | None] | None = None
    """Models that decide several questions only: each question's value."""
    read: int | None = None
    """How many characters were read, where the model may stop before the end."""
    evidence: Evidence | None = field(default=None, metadata={WRITTEN_WITH: "read"})
    """The piece of text on which an early decision was made."""
    negated: list[str] = field(default_factory=list)
    """The intents that the text turns down. `intent` is never one of them."""
    corrections: list[Correction] = field(default_factory=list)
    """The misspellings that the model corrected before it chose the intent."""
    requests: list[SubRequest] | None = None
    """With `split`: each request in the text, in order."""
    model: str | None = None
    """Over HTTP, in the log and with a fallback: the id of the model that answered."""


def json_schema(ref_template: str = "#/$defs/{model}") -> dict[str, Any]:
    """The JSON Schema of a prediction. The classes inside it are under `$defs`, as pydantic puts them.

    For OpenAPI, give `#/components/schemas/{model}` and move `$defs` there.
    """
    return members.json_schema(Prediction, ref_template)
