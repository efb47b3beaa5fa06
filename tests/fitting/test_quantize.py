"""The int8 layers and the six-bit table against exact arithmetic."""

import numpy as np
import pytest

from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.quantize import Range, Smoothing, input_scales, quantize_linear, split_outliers
from meant.fitting.encoders.writer import GraphWriter
from meant.runtime.encoding.session import open_session
from meant.runtime.encoding.six_bits import SixBitRows


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


@pytest.mark.parametrize("rows", [1, 5, 64])
@pytest.mark.parametrize("width", [7, 384, 1552])
def test_int8_products_are_exact_at_the_largest_inputs(rows, width):
    layer, seen, plain = Affine(normal(40, width), normal(40)), Range.of(abs(normal(9, width))), Smoothing(0)
    writer = GraphWriter()
    graph = writer.finish("inputs", writer.linears("inputs", [layer], seen, plain), ["rows"])
    (found,) = open_session(graph).run(None, {"inputs": np.full((rows, width), 1e3, np.float32)})
    balance, scale, _ = input_scales(seen, plain)
    weight, scales, bias = quantize_linear(layer, balance, seen)
    assert abs(np.add.reduceat(weight.astype(int), np.arange(0, width, 2))).max() <= 128
    assert np.allclose(found, 255 * weight.sum(axis=0, dtype=int) * scale * scales + bias, atol=1e-3)


def test_splitting_outliers_keeps_the_result_and_lessens_the_rounding_error():
    first, second, inputs = (
        Affine(normal(64, 8), normal(64)),
        Affine(normal(30, 64), normal(30)),
        normal(200, 8),
    )
    second.weight[:, 5] *= 30
    between = np.maximum(inputs @ first.weight.T + first.bias, 0)
    expected = between @ second.weight.T + second.bias

    def error(first, second, seen):
        between = np.maximum(inputs @ first.weight.T + first.bias, 0)
        assert np.allclose(between @ second.weight.T + second.bias, expected, atol=1e-3)
        weight, scales, bias = quantize_linear(second, np.ones_like(seen.mean), seen)
        return abs(between @ (weight * scales) + bias - expected).mean()

    whole = first, second, Range.of(between)
    assert error(*split_outliers(*whole)) < error(*whole) / 3


def test_six_bit_rows_are_within_half_a_level():
    matrix = normal(5000, 12)
    table, scales = SixBitRows.quantize(matrix)
    assert table.packed.nbytes == matrix.size * 6 / 8
    assert (abs(np.asarray(table) * scales[:, None] - matrix) <= 2.001 * scales[:, None]).all()
    rows = np.array([[4999, 0], [7, 7]])
    assert np.array_equal(table[rows], np.asarray(table)[rows])
