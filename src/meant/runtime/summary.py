"""What a model learned from, and how well it should do."""

from dataclasses import dataclass, field
from typing import Any, Literal

from meant.runtime.storage.part import Part


@dataclass
class Estimate(Part, kind="estimate"):
    """How often the best intent was right on training rows that the model was not fitted to."""

    accuracy: float
    rows: int
    untested: list[str]
    """Intents with too few examples to test."""

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        spread = 1.96**2 / self.rows
        half = (spread * self.accuracy * (1 - self.accuracy) + spread**2 / 4) ** 0.5
        centre = self.accuracy + spread / 2
        return (centre - half) / (1 + spread), (centre + half) / (1 + spread)


@dataclass
class Summary(Part, kind="summary"):
    method: str
    encoder: str | None
    examples: int
    out_of_scope_examples: int
    slots: list[str]
    questions: list[str]
    estimate: Estimate | None
    curves: dict[str, list[float]]
    """Figures by epoch, for methods that have epochs."""
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    version: str | None = None
    """The version of meant that trained it."""
    data_hash: str | None = None
    tag: str | None = None
    """The user's own note, such as a commit or a date."""
    reject_source: Literal["user", "default", "examples", "dev"] = "user"
    """What set the share to reject: the user's option, the default, or labelled rows."""
    reject_reason: str | None = None
    """Why the share to reject is what it is, where labelled rows chose it."""
    locale: str | None = None
    timezone: str | None = None
    """The defaults of a text's context."""
