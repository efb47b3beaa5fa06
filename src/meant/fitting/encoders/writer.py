"""Writes ONNX graphs node by node, with their linear layers in fp32 or in int8."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.quantize import DEFAULT_SMOOTHING, Range, Smoothing, input_scales, quantize_linear
from meant.runtime.encoding.session import BOUNDED_PAIRS, open_session

CONTRIB = "com.microsoft"


class GraphWriter:
    def __init__(self, opset: int = 17) -> None:
        self._opset = opset
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._quantized_inputs: dict[tuple[str, bytes], str] = {}

    def node(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Returns the name of its output. An input that is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = output or f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def copy(self, node: onnx.NodeProto) -> None:
        """Adds a node of another graph."""
        self._nodes.append(node)

    def linears(
        self,
        source: str,
        layers: Sequence[Affine],
        seen: Range | None = None,
        smoothing: Smoothing = DEFAULT_SMOOTHING,
    ) -> list[str]:
        """Several linear layers on one input: in int8 if the range of that input is given."""
        if seen is None:
            return [self.node("Add", self.node("MatMul", source, weight.T), bias) for weight, bias in layers]
        balance, scale, zero = input_scales(seen, smoothing)
        key = source, balance.tobytes() + scale.tobytes() + zero.tobytes()
        if key not in self._quantized_inputs:
            balanced = self.node("Mul", source, balance) if smoothing.alpha else source
            # ONNX Runtime 1.23 has no kernel for the standard operator of opset 23.
            self._quantized_inputs[key] = self.node("QuantizeLinear", balanced, scale, zero, domain=CONTRIB)
        outputs = []
        for layer in layers:
            weight, weight_scales, bias = quantize_linear(layer, balance, seen)
            inputs = self._quantized_inputs[key], weight, scale, weight_scales, zero, np.int8(0), bias
            outputs.append(self.node("MatMulIntegerToFloat", *inputs, domain=CONTRIB))
        return outputs

    def finish(self, source: str, outputs: Sequence[str], axes: Sequence[str]) -> bytes:
        """`axes` names the axes, all but the last, that the input and the outputs have."""
        first, *others = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [*axes, None])
            for name in (source, *outputs)
        )
        return self.finish_like(helper.make_graph([], "meant", [first], others))

    def finish_like(self, other: onnx.GraphProto) -> bytes:
        """With the inputs and outputs of another graph, and those of its constants that are in use."""
        used = {name for node in self._nodes for name in node.input}
        constants = [*self._constants, *(tensor for tensor in other.initializer if tensor.name in used)]
        return helper.make_model(
            helper.make_graph(self._nodes, "meant", other.input, other.output, constants),
            opset_imports=[helper.make_opsetid("", self._opset), helper.make_opsetid(CONTRIB, 1)],
            ir_version=8,
            producer_name=BOUNDED_PAIRS,
        ).SerializeToString()


def measure_ranges(
    graph: bytes, names: Sequence[str], samples: Iterable[Mapping[str, np.ndarray]]
) -> dict[str, Range]:
    """Runs a graph on each sample of its inputs, and gives the range of the tensors that are named."""
    model = onnx.load_from_string(graph)
    del model.graph.output[:]
    model.graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names)
    session = open_session(model.SerializeToString())
    seen = [list(map(Range.of, session.run(names, dict(sample)))) for sample in samples]
    return dict(zip(names, map(Range.joining, zip(*seen, strict=True)), strict=True))
