"""Rewrites any fp32 ONNX graph in int8."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.quantize import Range, quantize_rows
from meant.fitting.encoders.writer import GraphWriter, measure_ranges

_SMALLEST_TABLE = 1_000_000  # numbers; a smaller one costs little room


def int8_forms(exact: bytes, samples: Sequence[Mapping[str, np.ndarray]]) -> Iterator[bytes]:
    """The graph with less and less of it in int8. Scales are measured on `samples` of its inputs."""
    model = onnx.load_from_string(exact)
    narrows = _linears(model.graph)
    ranges = measure_ranges(exact, list(narrows), samples) if narrows else {}
    # The input of a narrowing layer has the largest outliers, so it is the first to stay in fp32.
    even = {name: seen for name, seen in ranges.items() if not narrows[name]}
    return (_quantized(model, attempt) for attempt in (ranges, even, {}))


def _matrices(graph: Any) -> dict[str, Any]:
    return {
        tensor.name: tensor
        for tensor in graph.initializer
        if len(tensor.dims) == 2 and tensor.data_type == TensorProto.FLOAT
    }


def _linears(graph: Any) -> dict[str, bool]:
    """The input of each product with a weight, and whether that product narrows it."""
    matrices = _matrices(graph)
    return {
        node.input[0]: weight.dims[0] > weight.dims[1]
        for node in graph.node
        if node.op_type == "MatMul" and (weight := matrices.get(node.input[1])) is not None
    }


def _quantized(model: onnx.ModelProto, ranges: Mapping[str, Range]) -> bytes:
    """Large look-up tables become int8, and so do the products whose input is in `ranges`."""
    graph = model.graph
    matrices, writer = _matrices(graph), GraphWriter(model.opset_import[0].version)

    @cache
    def table(name: str) -> tuple[str, str]:
        small, scales = quantize_rows(numpy_helper.to_array(matrices[name]))
        return writer.constant(small), writer.constant(scales[:, None])

    for node in graph.node:
        if node.op_type == "MatMul" and node.input[0] in ranges and node.input[1] in matrices:
            states, weight = node.input[0], numpy_helper.to_array(matrices[node.input[1]]).T
            layer = Affine(weight, np.zeros(len(weight), np.float32))
            writer.node("Identity", *writer.linears(states, [layer], ranges[states]), output=node.output[0])
        elif _is_large_look_up(node, matrices):
            rows, scales = (writer.node("Gather", each, node.input[1]) for each in table(node.input[0]))
            writer.node("Mul", writer.node("Cast", rows, to=TensorProto.FLOAT), scales, output=node.output[0])
        else:
            writer.copy(node)
    return writer.finish_like(graph)


def _is_large_look_up(node: Any, matrices: Mapping[str, Any]) -> bool:
    if node.op_type != "Gather" or node.input[0] not in matrices or any(axis.i for axis in node.attribute):
        return False
    return bool(np.prod(matrices[node.input[0]].dims) >= _SMALLEST_TABLE)
