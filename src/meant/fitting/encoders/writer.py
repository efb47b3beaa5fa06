"""Writes ONNX graphs node by node."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.quantize import Range, quantize_linear

CONTRIB = "com.microsoft"


class GraphWriter:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def node(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Returns the name of its output. An input that is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = output or f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linears(self, source: str, layers: Sequence[Affine], seen: Range | None = None) -> list[str]:
        """Several linear layers on one input: in int8 if the range of that input is given."""
        if seen is None:
            return [self.node("Add", self.node("MatMul", source, weight.T), bias) for weight, bias in layers]
        plan = quantize_linear(seen, layers)
        small = self.node("QuantizeLinear", self.node("Mul", source, plan.balance), plan.scale, plan.zero)
        return [
            self.node(
                "MatMulIntegerToFloat",
                *(small, weight, plan.scale, weight_scales, plan.zero, np.int8(0), bias),
                domain=CONTRIB,
            )
            for weight, weight_scales, bias in plan.layers
        ]

    def finish(self, source: str, outputs: Sequence[str], axes: Sequence[str]) -> bytes:
        """`axes` names the axes, all but the last, that the input and the outputs have."""
        first, *others = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [*axes, None])
            for name in (source, *outputs)
        )
        graph = helper.make_graph(self._nodes, "meant", [first], others, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()

    def _constant(self, value: Any) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
