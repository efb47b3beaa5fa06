"""Adam, for weights in NumPy arrays."""

from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Floats, Ints


@dataclass(eq=False)
class Parameter:
    """An array that learns, with Adam's running means."""

    values: Floats
    rate: float = 1.0
    decay: float = 0.0

    def __post_init__(self) -> None:
        self._mean, self._square = np.zeros_like(self.values), np.zeros_like(self.values)

    def update(self, gradient: Floats, rate: float) -> None:
        """Spoils `gradient`. The means are kept unscaled, which saves passes over them."""
        self._mean *= 0.9
        self._mean += gradient
        gradient *= gradient
        gradient += 1e-10  # also keeps the slow subnormal numbers away
        self._square *= 0.99
        self._square += gradient
        np.divide(self._mean, np.sqrt(self._square, out=gradient), out=gradient)
        gradient *= rate * self.rate
        self.values -= gradient
        if self.decay:
            self.values *= 1 - rate * self.decay

    def update_rows(self, rows: Ints, gradient: Floats, rate: float) -> None:
        """Only these rows move, with no momentum. One that is seldom used moves less at first."""
        square = 0.99 * self._square[rows] + gradient * gradient
        self._square[rows] = square
        self.values[rows] -= rate * self.rate * gradient / np.sqrt(0.01 * square + 1e-6)
