"""From a torch network to an ONNX graph that is checked against it, in int8 where its answers allow."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from meant.core.arrays import Floats
from meant.core.errors import ModelError
from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.quantize import Range, quantize_linear, quantize_rows
from meant.runtime.encoding.session import open_session
from meant.runtime.storage.part import File

Sample = Mapping[str, np.ndarray]
"""One batch of the network's inputs by name, in the order that its `forward` takes them."""
Results = list[list[Floats]]
"""For each sample, each of the network's outputs."""

_TOLERANCE = 2e-3
_SMALLEST_TABLE = 1_000_000  # numbers; a smaller one costs little room
_CONTRIB = "com.microsoft"


def export_graph(
    network: torch.nn.Module,
    samples: Sequence[Sample],
    outputs: Sequence[str],
    agrees: Callable[[Results, Results], bool] | None = None,
) -> File:
    """A graph for `open_session`. An input's axis is free if its size differs among `samples`.

    The first sample is traced, so none of its free axes should have size 1. With `agrees`, the graph is the
    smallest for which `agrees(its results, torch's results)` holds; without, it is fp32. Scales are fixed
    on `samples`, so no answer depends on its batch.
    """
    network = network.cpu().eval()
    expected = [_run_torch(network, sample) for sample in samples]
    exact = _trace(network, samples, outputs)
    for found, wanted in zip(_run_graph(exact, samples, outputs), expected, strict=True):
        for one, other in zip(found, wanted, strict=True):
            if one.shape != other.shape or not np.allclose(one, other, _TOLERANCE, _TOLERANCE):
                raise ModelError(
                    "This network gives other answers once it is exported to ONNX. Choose another model."
                )
    if agrees:
        linears = _linears(onnx.load_from_string(exact).graph)
        ranges = _measure(exact, list(linears), samples)
        # The input of a narrowing layer has the wildest outliers, so it is the first to stay in fp32.
        tame = {name: seen for name, seen in ranges.items() if not linears[name]}
        for attempt in (ranges, tame, {}):
            small = _quantized(exact, attempt)
            if agrees(_run_graph(small, samples, outputs), expected):
                return File(".onnx", small)
    return File(".onnx", exact)


def _run_torch(network: torch.nn.Module, sample: Sample) -> list[Floats]:
    with torch.no_grad():
        result = network(*map(torch.tensor, sample.values()))
    return [tensor.numpy() for tensor in (result if isinstance(result, tuple) else (result,))]


def _run_graph(graph: bytes, samples: Sequence[Sample], outputs: Sequence[str]) -> Results:
    session = open_session(graph)
    return [session.run(list(outputs), dict(sample)) for sample in samples]


def _trace(network: torch.nn.Module, samples: Sequence[Sample], outputs: Sequence[str]) -> bytes:
    free = {
        name: {
            axis: f"{name}_{axis}"
            for axis, size in enumerate(first.shape)
            if any(sample[name].shape[axis] != size for sample in samples)
        }
        for name, first in samples[0].items()
    }
    written = io.BytesIO()
    # The tracer warns of every branch that it fixes; the check on other shapes shows whether one mattered.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network,
            tuple(map(torch.tensor, samples[0].values())),
            written,  # type: ignore[arg-type]
            input_names=list(free),
            output_names=outputs,
            dynamic_axes=free,
            opset_version=17,
            dynamo=False,  # the other exporter takes several times as long, and needs onnxscript
        )
    return written.getvalue()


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


def _measure(exact: bytes, names: list[str], samples: Sequence[Sample]) -> dict[str, Range]:
    model = onnx.load_from_string(exact)
    model.graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names)
    session = open_session(model.SerializeToString())
    seen: dict[str, list[Range]] = {name: [] for name in names}
    for sample in samples:
        for name, states in zip(names, session.run(names, dict(sample)), strict=False):
            rows = states.reshape(-1, states.shape[-1])
            seen[name].append(Range(rows.min(axis=0), rows.max(axis=0), rows.mean(axis=0)))
    stacked = {name: np.stack(each, axis=1) for name, each in seen.items()}
    return {
        name: Range(lowest.min(axis=0), highest.max(axis=0), mean.mean(axis=0))
        for name, (lowest, highest, mean) in stacked.items()
    }


def _quantized(exact: bytes, ranges: Mapping[str, Range]) -> bytes:
    """Large look-up tables become int8, and so do the products whose input is in `ranges`."""
    model = onnx.load_from_string(exact)
    graph, matrices = model.graph, _matrices(model.graph)
    nodes: list[Any] = []
    constants: list[Any] = []
    made: dict[Any, Any] = {}

    def constant(value: Any) -> str:
        constants.append(numpy_helper.from_array(np.asarray(value), f"int8.c{len(constants)}"))
        return constants[-1].name

    def add(operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else constant(value) for value in inputs]
        nodes.append(helper.make_node(operator, names, [output or f"int8.n{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    for node in graph.node:
        if node.op_type == "MatMul" and node.input[0] in ranges and node.input[1] in matrices:
            states, weight = node.input[0], numpy_helper.to_array(matrices[node.input[1]]).T
            plan = quantize_linear(ranges[states], [Affine(weight, np.zeros(len(weight), np.float32))])
            if states not in made:
                made[states] = add("QuantizeLinear", add("Mul", states, plan.balance), plan.scale, plan.zero)
            ((small, scales, bias),) = plan.layers
            inputs = (made[states], small, plan.scale, scales, plan.zero, np.int8(0), bias)
            add("MatMulIntegerToFloat", *inputs, output=node.output[0], domain=_CONTRIB)
        elif _is_large_look_up(node, matrices):
            table, ids = node.input
            if table not in made:
                small, scales = quantize_rows(numpy_helper.to_array(matrices[table]))
                made[table] = constant(small), constant(scales[:, None])
            rows = add("Cast", add("Gather", made[table][0], ids), to=TensorProto.FLOAT)
            add("Mul", rows, add("Gather", made[table][1], ids), output=node.output[0])
        else:
            nodes.append(node)

    used = {name for node in nodes for name in node.input}
    constants += [tensor for tensor in graph.initializer if tensor.name in used]
    rewritten = helper.make_graph(nodes, graph.name, graph.input, graph.output, constants)
    versions = [*model.opset_import, helper.make_opsetid(_CONTRIB, 1)]
    model = helper.make_model(rewritten, opset_imports=versions, ir_version=model.ir_version)
    return model.SerializeToString()


def _is_large_look_up(node: Any, matrices: Mapping[str, Any]) -> bool:
    if node.op_type != "Gather" or node.input[0] not in matrices or any(axis.i for axis in node.attribute):
        return False
    return bool(np.prod(matrices[node.input[0]].dims) >= _SMALLEST_TABLE)
