"""A model's answer: one shape in Python, on the command line and over HTTP."""

from dataclasses import dataclass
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
