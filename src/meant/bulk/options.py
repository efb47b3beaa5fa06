"""The options that every text of a job is predicted with."""

from dataclasses import dataclass

from meant.core.context import NO_CONTEXT, Context
from meant.core.prediction import Prediction
from meant.runtime.inputs import Input
from meant.runtime.model import Model
from meant.runtime.predictor import DEFAULT_TOP, Request


@dataclass(frozen=True)
class PredictOptions:
    top: int | None = None
    """None ranks the usual number of intents, and gives a table no column for the ranking."""
    reject: float | None = None
    early: bool = False
    split: bool = False
    context: Context = NO_CONTEXT
    """The defaults. A row's own context counts over them."""

    @property
    def ranks(self) -> int:
        return DEFAULT_TOP if self.top is None else self.top

    def request(self, model: Model) -> Request:
        """Raises if the model cannot do as they ask."""
        return model.request(
            top=self.ranks, reject=self.reject, early=self.early, split=self.split, context=self.context
        )

    def predict(self, model: Model, inputs: list[Input]) -> list[Prediction]:
        context = self.context.to_dict()
        return model.predict_many(
            inputs, top=self.ranks, reject=self.reject, early=self.early, split=self.split, **context
        )
