"""The contract of every predictor: texts in, scores out. Deciding is the Decider's job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from meant.core.arrays import Bools, Floats
from meant.core.context import NO_CONTEXT, Context
from meant.runtime.storage.part import Part

DEFAULT_TOP = 3
_MASKED = -1e4  # finite, so that no arithmetic on it gives NaN


@dataclass(frozen=True, slots=True)
class Request:
    """How to answer a batch of texts.

    `contexts` and `allowed` have one entry for each text, or a single one for all. Whoever hands on only
    some of the texts hands on `take` of the same rows.
    """

    contexts: Sequence[Context] = (NO_CONTEXT,)
    allowed: Bools | None = None
    """Texts by intents: which may be the answer. None allows all."""
    threshold: float = -np.inf
    """The scope below which the answer will be null."""
    top: int = DEFAULT_TOP
    early: bool = False
    split: bool = False
    slots: bool = True
    """False where the caller will not look at slots."""
    endpoint: str | None = None
    thorough: bool = False
    """Takes no shortcut, for a caller that weighs one text's scores against another's."""
    rescore: bool = True
    """False asks for the predictor's own scores, with no correction."""

    def context(self, row: int) -> Context:
        return self.contexts[row if len(self.contexts) > 1 else 0]

    def take(self, rows: Sequence[int]) -> "Request":
        """The request for those rows of the batch. A row may be named more than once."""
        taken = self
        if len(self.contexts) > 1:
            taken = replace(taken, contexts=[self.contexts[row] for row in rows])
        if self.allowed is not None and len(self.allowed) > 1:
            taken = replace(taken, allowed=self.allowed[list(rows)])
        return taken

    def narrow(self, scores: Floats) -> Floats:
        """Masks the scores of intents that are not allowed."""
        return scores if self.allowed is None else np.where(self.allowed, scores, _MASKED)


@dataclass(slots=True)
class Scores:
    """A predictor's output, with one row for each text."""

    probabilities: Floats
    """Texts by intents, calibrated and never narrowed. A negative entry leaves its intent unranked."""
    scope: Floats
    """Higher for a text more like the allowed intents. Minus infinity is null at any threshold."""
    members: dict[str, list[Any]] = field(default_factory=dict)
    """Further members of the Prediction by name, such as `slots`, which are handed on as they are."""

    def take(self, rows: Sequence[int]) -> "Scores":
        members = {name: [values[row] for row in rows] for name, values in self.members.items()}
        return Scores(self.probabilities[list(rows)], self.scope[list(rows)], members)

    def put(self, rows: Sequence[int], others: "Scores") -> None:
        """Replaces those rows, but for the members that `others` lacks."""
        self.probabilities[rows], self.scope[rows] = others.probabilities, others.scope
        for name, values in others.members.items():
            for row, value in zip(rows, values, strict=True):
                self.set(name, row, value)

    def get(self, member: str, row: int) -> Any:
        return self.members[member][row] if member in self.members else None

    def set(self, member: str, row: int, value: Any) -> None:
        if member not in self.members:
            self.members[member] = [None] * len(self.scope)
        self.members[member][row] = value

    @staticmethod
    def joined(parts: Sequence["Scores"]) -> "Scores":
        """A member that some part lacks is None in its rows."""
        members = {
            name: [value for part in parts for value in part.members.get(name) or [None] * len(part.scope)]
            for name in {name for part in parts for name in part.members}
        }
        probabilities = np.concatenate([part.probabilities for part in parts])
        return Scores(probabilities, np.concatenate([part.scope for part in parts]), members)


Score = Callable[[Sequence[str], Request], Scores]


class Predictor(Part):
    always_early: ClassVar[bool] = False
    """Whether it may stop before the end of a text without being asked to."""
    remote: ClassVar[bool] = False
    """Whether each text costs a call to another server."""

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        """Scores texts as the user gave them, never blank. One's scores do not depend on the others."""
        raise NotImplementedError

    def check(self) -> Scores | None:
        """Runs at load: scores a trial text, which opens every part and raises if they do not fit."""
        return self.score(["hello"], Request())

    def saving_notice(self) -> str | None:
        """What a user should know before sharing the saved folder."""
        return None
