"""Array types, and the few formulas that several parts share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def softmax(logits: Floats) -> Floats:
    exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def unit_rows(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-12)


def margin(scores: Floats) -> Floats:
    """How far the best score is ahead of the next. A lone one is as far ahead as can be."""
    if scores.shape[-1] == 1:
        return np.full(scores.shape[:-1], np.inf)
    ordered = np.partition(scores, -2, axis=-1)
    return ordered[..., -1] - ordered[..., -2]
