"""A layer between an encoder's pooling and its vectors: a Dense module of sentence-transformers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.runtime.storage.part import Part

Activation = Literal["Identity", "Tanh", "ReLU", "Sigmoid"]
"""By the name of its class in torch."""

_ACTIVATIONS: dict[Activation, Callable[[Floats], Floats]] = {
    "Identity": lambda values: values,
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
    "Sigmoid": lambda values: (np.tanh(values / 2) + 1) / 2,
}


@dataclass(eq=False, repr=False)
class Projection(Part, kind="projection"):
    weights: Floats
    """Inputs by outputs."""
    bias: Floats
    activation: Activation
    normalizes_input: bool
    residual: Floats | None
    """Maps the input to what is added to the output."""

    def __call__(self, vectors: Floats) -> Floats:
        # One product for each row, since a product of many rows rounds differently from that of one.
        rows = (unit_rows(vectors) if self.normalizes_input else vectors)[:, None]
        outputs = _ACTIVATIONS[self.activation](rows @ self.weights + self.bias)
        return (outputs if self.residual is None else outputs + rows @ self.residual)[:, 0]
