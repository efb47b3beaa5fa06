"""The contract of every predictor: texts in, scores out. Deciding is the Decider's job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from meant.core.arrays import Bools, Floats
from meant.core.prediction import Evidence, Slot
from meant.runtime.part import Part

_RULED_OUT = -1e4  # finite, so that no arithmetic on it gives NaN
EXTRAS = ("slots", "labels", "read", "evidence")
"""The members that Scores hands on to a Prediction as they are."""


@dataclass(frozen=True, slots=True)
class Request:
    allowed: Bools | None = None
    """Which intents may be the answer; None allows all."""
    early: bool = False
    slots: bool = True
    """False where the caller will not look at slots."""
    threshold: float = -np.inf
    """The scope below which the answer will be null."""
    endpoint: str | None = None
    thorough: bool = False
    """Takes no shortcut, for a caller that weighs one text's scores against another's."""

    def narrow(self, scores: Floats) -> Floats:
        """Sinks the scores of intents that are not allowed."""
        return scores if self.allowed is None else np.where(self.allowed, scores, _RULED_OUT)


@dataclass(slots=True)
class Scores:
    """Each member has one entry a text. An optional one is None where the predictor has no such thing."""

    probabilities: Floats
    """Texts by intents, calibrated. A negative entry leaves that intent out of the ranking."""
    scope: Floats
    """Higher for a text more like the known intents. Only its order matters."""
    slots: list[list[Slot]] | None = None
    labels: list[dict[str, str | None]] | None = None
    read: Sequence[int | None] | None = None
    evidence: list[Evidence | None] | None = None

    def take(self, rows: Sequence[int]) -> "Scores":
        extras = {name: [values[row] for row in rows] for name in EXTRAS if (values := getattr(self, name))}
        return Scores(self.probabilities[list(rows)], self.scope[list(rows)], **extras)

    def put(self, rows: Sequence[int], others: "Scores") -> None:
        """Replaces those rows. Both have the same optional members."""
        self.probabilities[rows], self.scope[rows] = others.probabilities, others.scope
        for name in EXTRAS:
            for row, value in zip(rows, getattr(others, name) or (), strict=False):
                getattr(self, name)[row] = value

    @staticmethod
    def joined(parts: Sequence["Scores"]) -> "Scores":
        present = [name for name in EXTRAS if getattr(parts[0], name)]
        extras = {name: [value for part in parts for value in getattr(part, name)] for name in present}
        probabilities = np.concatenate([part.probabilities for part in parts])
        return Scores(probabilities, np.concatenate([part.scope for part in parts]), **extras)


Score = Callable[[Sequence[str], Request], Scores]


class Predictor(Part):
    always_early: ClassVar[bool] = False
    """Whether it may stop before the end of a text without being asked to."""
    remote: ClassVar[bool] = False
    """Whether each text costs a call to another server."""

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        """Texts come as the user gave them, never blank. One's scores do not depend on the others."""
        raise NotImplementedError

    def check(self) -> Scores | None:
        """Runs at load: scores a trial text, which opens every part and raises if they do not fit."""
        return self.score(["hello"], Request())

    def saving_notice(self) -> str | None:
        """What a user should know before sharing the saved folder."""
        return None
