"""Static int8 quantization. Scales are fixed in advance, so a text's vector cannot depend on its batch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.fitting.encoders.checkpoint import Affine

_COPIED_CHANNELS = 16  # the width of one block of an int8 product


class Smoothing(NamedTuple):
    """How the few large channels of a linear layer's input are evened out: SmoothQuant (Xiao et al. 2023)."""

    alpha: float = 0.65
    """How much of each channel's size moves into the weights."""
    floor: float = 0.75
    """Channels count as at least this quantile of the sizes, since other texts may wake a quiet one."""
    headroom: float = 1.1
    """For texts that go further than the measured ones."""


DEFAULT_SMOOTHING = Smoothing()


class Range(NamedTuple):
    """What was seen of each channel of a linear layer's input."""

    lowest: Floats
    highest: Floats
    mean: Floats

    @classmethod
    def of(cls, states: Floats) -> Self:
        rows = states.reshape(-1, states.shape[-1])
        return cls(rows.min(axis=0), rows.max(axis=0), rows.mean(axis=0))

    @classmethod
    def joining(cls, ranges: Sequence[Self]) -> Self:
        lowest, highest, mean = np.stack(ranges, axis=1)
        return cls(lowest.min(axis=0), highest.max(axis=0), mean.mean(axis=0))

    @property
    def size(self) -> Floats:
        return np.maximum(np.maximum(self.highest, -self.lowest), 1e-5)


class InputScales(NamedTuple):
    """An input in uint8 is `input * balance / scale + zero`."""

    balance: Floats
    scale: np.float32
    zero: np.uint8


def input_scales(seen: Range, smoothing: Smoothing) -> InputScales:
    size = np.maximum(seen.size, np.quantile(seen.size, smoothing.floor))
    balance = (size**-smoothing.alpha).astype(np.float32)
    low = min(float((seen.lowest * balance).min()), 0) * smoothing.headroom
    high = max(float((seen.highest * balance).max()), 1e-5) * smoothing.headroom
    scale = (high - low) / 255
    return InputScales(balance, np.float32(scale), np.uint8(round(-low / scale)))


def quantize_rows(matrix: Floats) -> tuple[Ints, Floats]:
    """A look-up table in int8, and each row's scale."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(127)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def quantize_linear(layer: Affine, balance: Floats, seen: Range) -> tuple[Ints, Floats, Floats]:
    """The weight in int8 (inputs by outputs), each output's scale, and a bias that cancels the mean error.

    x86 without VNNI adds the products of two neighbouring inputs in 16 bits, and clips the sum. Here two
    such weights add up to 128 at most, so its quickest instructions are exact too.
    """
    weight = layer.weight / balance
    pairs = np.add.reduceat(weight, np.arange(0, weight.shape[1], 2), axis=1)
    largest = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1))
    scales = np.maximum(largest, 1e-12) / np.float32(127)
    steps = weight / scales[:, None]
    for channel, earlier in _copies(seen):  # equal inputs would otherwise add up their rounding errors
        steps[:, channel] += steps[:, earlier] - np.rint(steps[:, earlier])
    small = np.rint(steps).astype(np.int8)
    rounding_error = layer.weight - small * scales[:, None] * balance
    return small.T, scales, layer.bias + rounding_error @ seen.mean


def _copies(seen: Range) -> Iterator[tuple[int, int]]:
    """Each channel that repeats an earlier one, with the last such one."""
    last: dict[tuple[float, ...], int] = {}
    for channel, values in enumerate(zip(*(each.tolist() for each in seen), strict=True)):
        if values in last:
            yield channel, last[values]
        last[values] = channel


def split_outliers(first: Affine, second: Affine, between: Range) -> tuple[Affine, Affine, Range]:
    """Copies the largest channels between two layers, and shares their outgoing weights among the copies.

    The result is the same, with fewer weights that coarsen the rest (Zhao et al. 2019).
    """
    effects = between.size * np.abs(second.weight).max(axis=0)
    copies = np.ones(len(effects), int)
    channels = np.arange(len(effects) + _COPIED_CHANNELS)
    for added in range(len(effects), len(channels)):
        channels[added] = np.argmax(effects / copies)
        copies[channels[added]] += 1
    return (
        Affine(first.weight[channels], first.bias[channels]),
        Affine((second.weight / copies).astype(np.float32)[:, channels], second.bias),
        Range(*(each[channels] for each in between)),
    )
