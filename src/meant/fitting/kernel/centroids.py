"""A nearest-centroid classifier, which `fast` adds to the kernel ridge's scores."""

import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.hyperparameters import Hyperparameters
from meant.fitting.rows import Rows, typical_size


class Centroids:
    """The cosine to each intent's mean vector, and a logit adjustment for the smaller intents."""

    def __init__(self, rows: Rows, vectors: Floats, baseline: float, hyper: Hyperparameters) -> None:
        weighted = rows.targets * rows.sample_weight[:, None]
        self.sums = (weighted.T @ vectors).astype(np.float32)
        scarcity = 1 / np.maximum(weighted.sum(axis=0)[:-1], 1)
        weights = hyper.centroid_weight * (
            1 + hyper.few_shot_boost * np.maximum(scarcity - np.median(scarcity), 0)
        )
        weights /= 1 - baseline
        sizes = ((rows.sample_weight == 1) @ rows.targets)[:-1]
        bias = hyper.logit_adjustment * np.log((typical_size(sizes) + 1) / (sizes + 1)) - baseline * weights
        # The last column, for out of scope, has no centre.
        self._weights, self._bias = np.pad([weights, bias], ((0, 0), (0, 1))).astype(np.float32)

    def layer(self) -> Affine:
        return Affine(unit_rows(self.sums) * self._weights[:, None], self._bias)

    def held_out(self, vectors: Floats, targets: Floats) -> Floats:
        """The scores of training rows against the centroids that the other rows make."""
        products = vectors @ self.sums.T
        lengths = (self.sums**2).sum(axis=1) - 2 * targets * products + targets**2
        return (products - targets) / np.sqrt(np.maximum(lengths, 1e-4)) * self._weights + self._bias
