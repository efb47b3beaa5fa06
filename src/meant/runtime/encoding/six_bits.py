"""A table of six-bit numbers, four in three bytes, that is read like an int8 array."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.runtime.storage.part import Part

_ROWS_AT_ONCE = 4096


@dataclass(eq=False, repr=False)
class SixBitRows(Part, kind="six-bit-rows"):
    packed: Ints
    """The high six bits of the bytes hold three quarters of a row, and their low two bits the last."""

    @classmethod
    def quantize(cls, matrix: Floats) -> tuple[Self, Floats]:
        """The table, and each row's scale. A row's length must be a multiple of 4."""
        scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-12) / np.float32(128)
        packed = np.empty((len(matrix), matrix.shape[1] // 4 * 3), np.int8)
        for start in range(0, len(matrix), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            levels = np.floor(matrix[rows] / (4 * scales[rows, None])).clip(-32, 31).astype(np.int8)
            first, last = np.hsplit(levels, [packed.shape[1]])
            packed[rows] = first << 2 | np.hstack([last >> 4, last >> 2, last]) & 3
        return cls(packed), scales

    def __getitem__(self, rows: Ints | slice) -> Ints:
        packed = self.packed[rows]
        low, quarter = packed & 3, packed.shape[-1] // 3
        last = low[..., :quarter] * 64 + low[..., quarter:-quarter] * 16 + low[..., -quarter:] * 4
        return np.concatenate([packed - low, last], axis=-1) + 2  # the middle of each level's four values

    def __array__(self, *_: Any, **__: Any) -> Ints:
        return self[:]
