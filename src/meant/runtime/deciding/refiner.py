"""The contract of a step that refines answers after the decision."""

from collections.abc import Callable, Sequence

from meant.core.prediction import Prediction
from meant.runtime.predictor import Request
from meant.runtime.storage.part import Part

Answer = Callable[[Sequence[str], Request], list[Prediction]]
"""Predicts texts that are not blank, with the refiners that come before the caller."""


class Refiner(Part):
    def refine(self, predictions: list[Prediction], request: Request, answer: Answer) -> None:
        """Changes the predictions in place. `answer` predicts other texts, such as parts of these."""
        raise NotImplementedError
