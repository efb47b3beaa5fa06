"""What a method is given, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from meant.core.arrays import Floats
from meant.core.dataset import Dataset, Example
from meant.fitting.hyperparameters import Hyperparameters
from meant.runtime.deciding.decider import Decider
from meant.runtime.deciding.refiner import Refiner
from meant.runtime.deciding.rescorer import Rescorer
from meant.runtime.predictor import Predictor
from meant.runtime.summary import Estimate

if TYPE_CHECKING:
    from meant.fitting.validation.held_out import HeldOut


@dataclass
class Job:
    data: Dataset
    """The rows to learn from. None is blank."""
    intents: list[str]
    """Sorted; the order of every score's columns. With `descriptions`, one may have no example."""
    dev: list[Example] = field(default_factory=list)
    """Rows to tune on and never to learn from. None repeats a training row. Often there are none."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """The labels that the user listed, each with its description or an empty string."""
    unlabelled: list[str] = field(default_factory=list)
    encoder: str | None = None
    """None leaves the choice to the method."""
    seed: int = 0
    hyperparameters: Hyperparameters = field(default_factory=Hyperparameters)

    @property
    def has_overlapping_intents(self) -> bool:
        """Whether intents are tags that one request has several of, such as "card" and "lost"."""
        several = sum(len(example.intents) > 1 for example in self.data.examples)
        return several > self.hyperparameters.overlapping_share * len(self.data.examples)

    def targets(self, examples: Sequence[Example]) -> Floats:
        """Examples by intents, 1 where the example has the intent. An out-of-scope row is all 0."""
        columns = {intent: column for column, intent in enumerate(self.intents)}
        targets = np.zeros((len(examples), len(columns)), np.float32)
        for row, example in enumerate(examples):
            for intent in example.intents:
                targets[row, columns[intent]] = 1
        return targets


@dataclass
class Fit:
    predictor: Predictor
    decider: Decider
    estimate: Estimate | None = None
    encoder: str | None = None
    """The name of the pretrained model inside, if any."""
    curves: dict[str, list[float]] = field(default_factory=dict)
    """Figures by epoch, such as the loss."""
    held_out: "HeldOut | None" = None
    """The rows behind the decider, with any that are out of scope."""
    rescorers: list[Rescorer] = field(default_factory=list)
    refiners: list[Refiner] = field(default_factory=list)
