"""Heads: from a text's vector to a score for each intent."""

from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Floats
from meant.runtime.encoder import Encoded
from meant.runtime.part import Part


class Head(Part):
    def scores(self, encoded: Encoded) -> Floats:
        """Texts by intents. Further columns, such as one for out of scope, are the scope rule's to read."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class LinearHead(Head, kind="linear-head"):
    weights: Floats
    bias: Floats

    def scores(self, encoded: Encoded) -> Floats:
        return encoded.vectors @ self.weights + self.bias


def similarity(vectors: Floats, centres: Floats, sharpness: float) -> Floats:
    """exp(sharpness × (cosine − 1)): 1 at a centre, and falling toward 0 away from it."""
    kernel = (vectors * np.float32(sharpness)) @ centres.T
    kernel -= np.float32(sharpness)
    return np.exp(kernel, out=kernel)


@dataclass(eq=False, repr=False)
class KernelHead(Head, kind="kernel-head"):
    """Likeness to each centre, plus a linear term."""

    centres: Floats
    weights: Floats
    sharpness: float
    linear: LinearHead

    def scores(self, encoded: Encoded) -> Floats:
        return similarity(encoded.vectors, self.centres, self.sharpness) @ self.weights + self.linear.scores(
            encoded
        )
