"""A model's answer: one shape in Python, on the command line and over HTTP."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Ranked:
    intent: str
    confidence: float


@dataclass(slots=True)
class Slot:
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

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}


@dataclass(slots=True)
class Word:
    """A word that led to a decision. The weights of one decision's words add up to 1."""

    start: int
    end: int
    text: str
    weight: float


@dataclass(slots=True)
class Evidence:
    start: int
    end: int
    words: list[Word] | None = None
    """Weightiest first, where the model can name them."""
    questions: "dict[str, Evidence] | None" = None
    """The evidence for each of `labels` that has a value."""

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {"start": self.start, "end": self.end}
        if self.words:
            result["words"] = [{name: getattr(word, name) for name in word.__slots__} for word in self.words]
        if self.questions:
            result["questions"] = {question: each.to_dict() for question, each in self.questions.items()}
        return result


@dataclass(slots=True)
class Correction:
    """A misspelled stretch of the text, and the words that the model took it for."""

    start: int
    end: int
    text: str
    corrected: str


@dataclass(slots=True)
class SubRequest:
    """One of the requests in a text. Its offsets, and those of its slots, are the whole text's."""

    start: int
    end: int
    intent: str | None
    confidence: float
    slots: list[Slot]
    negated: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Prediction:
    text: str
    intent: str | None
    """None means out of scope."""
    confidence: float
    """That of `ranking[0]`."""
    ranking: list[Ranked]
    slots: list[Slot]
    intents: list[str] | None = None
    """Multi-label models only: every intent found, best first."""
    labels: dict[str, str | None] | None = None
    """Models that decide several questions only: each question's value."""
    read: int | None = None
    """How many characters were read, where the model may stop before the end."""
    evidence: Evidence | None = None
    """The piece of text on which an early decision was made."""
    negated: list[str] = field(default_factory=list)
    """The intents that the text turns down. `intent` is never one of them."""
    corrections: list[Correction] = field(default_factory=list)
    """The misspellings that the model corrected before it chose the intent."""
    requests: list[SubRequest] | None = None
    """With `split`: each request in the text, in order."""
    model: str | None = None
    """Over HTTP, in the log and with a fallback: the id of the model that answered."""

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {
            "text": self.text,
            "intent": self.intent,
            "confidence": self.confidence,
            "ranking": [{"intent": entry.intent, "confidence": entry.confidence} for entry in self.ranking],
            "slots": [slot.to_dict() for slot in self.slots],
        }
        if self.intents is not None:
            result["intents"] = self.intents
        if self.labels is not None:
            result["labels"] = self.labels
        if self.read is not None:
            result["read"] = self.read
            result["evidence"] = self.evidence and self.evidence.to_dict()
        return result
