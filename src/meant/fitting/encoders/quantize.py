"""Static int8 scales. Being fixed in advance, they cannot make a text's vector depend on its batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.fitting.encoders.checkpoint import Affine

_HEADROOM = 1.1  # for texts that go further than the measured ones
_MOVED_TO_WEIGHTS = 0.65


class Range(NamedTuple):
    """What was seen of each channel of a linear layer's input."""

    lowest: Floats
    highest: Floats
    mean: Floats


class QuantizedLinear(NamedTuple):
    balance: Floats
    scale: np.float32
    zero: np.uint8
    layers: list[tuple[Ints, Floats, Floats]]
    """For each layer: its weight (inputs by outputs), each output's scale, and its bias."""


def quantize_rows(matrix: Floats) -> tuple[Ints, Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(127)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def quantize_linear(seen: Range, layers: Sequence[Affine]) -> QuantizedLinear:
    """A few channels are far larger than the rest, so part of their size moves into the weights.

    This is SmoothQuant (Xiao et al. 2023).
    """
    size = np.maximum(np.maximum(seen.highest, -seen.lowest), 1e-5)
    size = np.maximum(size, np.quantile(size, 0.75))  # a quiet channel may only not have been woken yet
    balance = (size**-_MOVED_TO_WEIGHTS).astype(np.float32)
    low = min(float((seen.lowest * balance).min()), 0) * _HEADROOM
    high = max(float((seen.highest * balance).max()), 1e-5) * _HEADROOM
    scale = (high - low) / 255
    quantized = []
    for weight, bias in layers:
        small, scales = quantize_rows(weight / balance)
        rounding_error = weight - small * scales[:, None] * balance
        quantized.append((small.T, scales, bias + rounding_error @ seen.mean))
    return QuantizedLinear(balance, np.float32(scale), np.uint8(round(-low / scale)), quantized)
