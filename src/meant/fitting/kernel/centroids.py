"""What `fast` adds to the ridge's scores, so that an intent with few examples gets its due."""

import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.rows import Rows, typical_size

_WEIGHT = 0.45
_THIN_INTENT_BOOST = 1.4
_HEAD_START = 0.05  # on lopsided data, scores rise with the logarithm of an intent's size


class Centroids:
    """The cosine to each intent's mean vector, and a head start for the smaller intents."""

    def __init__(self, rows: Rows, vectors: Floats, baseline: float) -> None:
        trusted = rows.targets / rows.looseness[:, None]
        self.sums = (trusted.T @ vectors).astype(np.float32)
        thinness = 1 / np.maximum(trusted.sum(axis=0)[:-1], 1)
        weights = _WEIGHT * (1 + _THIN_INTENT_BOOST * np.maximum(thinness - np.median(thinness), 0))
        weights /= 1 - baseline
        sizes = ((rows.looseness == 1) @ rows.targets)[:-1]
        bias = _HEAD_START * np.log((typical_size(sizes) + 1) / (sizes + 1)) - baseline * weights
        # The last column, for out of scope, has no centre.
        self._weights, self._bias = np.pad([weights, bias], ((0, 0), (0, 1))).astype(np.float32)

    def layer(self) -> Affine:
        return Affine(unit_rows(self.sums) * self._weights[:, None], self._bias)

    def held_out(self, vectors: Floats, targets: Floats) -> Floats:
        """The scores of training rows against the centroids that the other rows make."""
        products = vectors @ self.sums.T
        lengths = (self.sums**2).sum(axis=1) - 2 * targets * products + targets**2
        return (products - targets) / np.sqrt(np.maximum(lengths, 1e-4)) * self._weights + self._bias
