"""What every output format does, and the columns that the tabular ones share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, Self, TextIO

from meant.core.members import Member, members_of
from meant.core.prediction import Prediction
from meant.data.records import Record
from meant.runtime.fallback import models_in
from meant.runtime.model import Model
from meant.runtime.predictor import Request


class Chunk(NamedTuple):
    """A batch of results, ready to write."""

    body: Any
    rows: int
    truncated: int = 0
    """How many texts were read only in part, where the format does not show it."""


class OutputFormat:
    """It holds no stream, so a batch can be rendered in one process and written in another."""

    keeps_columns = False
    """Whether `render` looks into the rows' cells. If not, they need not travel."""

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Chunk:
        raise NotImplementedError

    def write(self, bodies: Iterable[Any], stream: TextIO) -> None:
        for body in bodies:
            stream.write(body)
            stream.flush()


@dataclass(frozen=True)
class Columns:
    """The columns that a table gains: the intent's, and then one for each of `members`."""

    members: list[str]
    multi_label: bool = False

    @classmethod
    def of(cls, model: Model, request: Request, ranking: bool) -> Self:
        """Every member of a prediction has a column, unless this model and request cannot set it."""
        early = request.early or model.predictor.always_early
        models = models_in(model)
        applies = {
            "text": False,  # the input has it
            "intent": False,
            "intents": False,  # they go in the intent's column
            "ranking": ranking,
            "slots": any(each.summary.slots for each in models),
            "labels": any(each.summary.questions for each in models),
            "read": early,
            "evidence": early,
            "negated": any(each.rescorers for each in models),
            "corrections": False,  # they explain an answer, and are not part of it
            "requests": request.split,
            "model": len(models) > 1,
        }
        members = [name for name in members_of(Prediction) if applies.get(name, True)]
        return cls(members, model.decider.multi_label)

    def names(self, given: Sequence[str]) -> list[str]:
        """The new columns' names, kept clear of the input's."""
        taken = {column.strip().lower() for column in given}
        return [free_name(name, taken) for name in ("intent", *self.members)]

    def values(self, predictions: Sequence[Prediction]) -> list[list[Any]]:
        """A list for each of `members`, with None where a prediction's JSON leaves it out."""
        return [_column(predictions, members_of(Prediction)[name]) for name in self.members]

    def truncated(self, predictions: Sequence[Prediction]) -> int:
        return 0 if "read" in self.members else sum(each.read is not None for each in predictions)


def _column(predictions: Sequence[Prediction], member: Member) -> list[Any]:
    """Most values are scalar or empty, and need no dict to be built."""
    values = list(map(attrgetter(member.name), predictions))
    if member.type in (str, int, float, bool):
        return values
    return [
        prediction.to_dict().get(member.name) if value else None if value == member.default else value
        for prediction, value in zip(predictions, values, strict=True)
    ]


def free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name = f"predicted_{name}"
    return name
