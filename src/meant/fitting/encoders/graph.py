"""Writes a checkpoint's layers as an ONNX graph, in fp32 or in int8."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from meant.core.arrays import Floats, Ints
from meant.fitting.encoders.checkpoint import ACTIVATIONS, Affine, Checkpoint, Layer
from meant.fitting.encoders.quantize import Range, quantize_linear

_CONTRIB = "com.microsoft"


def build_graph(checkpoint: Checkpoint, ranges: Mapping[str, Range] | None = None) -> bytes:
    """From `embedded` to `layer_1`, `layer_2` and so on; texts in a batch have one length, so no mask.

    A linear layer is in int8 if `ranges` has its input. With no `ranges`, those inputs are outputs too, so
    that they can be measured.
    """
    writer = _Writer(checkpoint, ranges or {})
    states = writer.norm("embedded", checkpoint.embedding_norm)
    bias = None if checkpoint.relative_bias is None else writer.relative_bias(checkpoint.relative_bias)
    outputs = []
    for number, layer in enumerate(checkpoint.layers, 1):
        states = writer.layer(states, layer, bias, f"layer_{number}")
        outputs.append(states)
    if ranges is None:
        outputs = list(dict.fromkeys(outputs + writer.linear_inputs))

    def floats(name: str) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", "tokens", None])

    graph = helper.make_graph(
        writer.nodes, "encoder", [floats("embedded")], [floats(name) for name in outputs], writer.constants
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()


class _Writer:
    def __init__(self, checkpoint: Checkpoint, ranges: Mapping[str, Range]) -> None:
        self.checkpoint = checkpoint
        self.ranges = ranges
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.linear_inputs: list[str] = []

    def node(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """An input that is not a name becomes a constant."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
                value = self.constants[-1].name
            names.append(value)
        output = output or f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def norm(self, states: str, norm: Affine, output: str = "") -> str:
        return self.node("LayerNormalization", states, *norm, epsilon=self.checkpoint.epsilon, output=output)

    def linears(self, states: str, *layers: Affine) -> list[str]:
        """Several linear layers on one input, which is quantised once."""
        self.linear_inputs.append(states)
        if states not in self.ranges:
            return [self.node("Add", self.node("MatMul", states, weight.T), bias) for weight, bias in layers]
        plan = quantize_linear(self.ranges[states], layers)
        balanced = self.node("Mul", states, plan.balance)
        small = self.node("QuantizeLinear", balanced, plan.scale, plan.zero)
        return [
            self.node(
                "MatMulIntegerToFloat",
                *(small, weight, plan.scale, weight_scales, plan.zero, np.int8(0), bias),
                domain=_CONTRIB,
            )
            for weight, weight_scales, bias in plan.layers
        ]

    def layer(self, states: str, layer: Layer, bias: str | None, name: str) -> str:
        projected = self.linears(states, layer.query, layer.key, layer.value)
        context = self.node(
            "MultiHeadAttention",
            *projected,
            *(("", "", bias) if bias else ()),
            num_heads=self.checkpoint.heads,
            domain=_CONTRIB,
            output=f"{name}.context",
        )
        (attended,) = self.linears(context, layer.attended)
        states = self.norm(self.node("Add", attended, states), layer.attention_norm, f"{name}.attended")
        (expanded,) = self.linears(states, layer.expand)
        activation = ACTIVATIONS[self.checkpoint.activation]
        domain = "" if activation == "Relu" else _CONTRIB
        active = self.node(activation, expanded, domain=domain, output=f"{name}.active")
        (contracted,) = self.linears(active, layer.contract)
        return self.norm(self.node("Add", contracted, states), layer.output_norm, name)

    def relative_bias(self, table: Floats) -> str:
        length = self.node("Shape", "embedded", start=1, end=2)
        ends = self.node("Concat", length, length, axis=0)
        buckets = _distance_buckets(len(self.checkpoint.positions), len(table))
        used = self.node("Slice", buckets, np.zeros(2, np.int64), ends)
        return self.node("Gather", table.T[None], used, axis=2)


def _distance_buckets(length: int, count: int) -> Ints:
    """MPNet's buckets: half for each direction, exact when near, logarithmic up to a distance of 128."""
    offsets = np.arange(length)[None, :] - np.arange(length)[:, None]
    half, exact = count // 2, count // 4
    distances = np.abs(offsets)
    growth = np.log2(np.maximum(distances, exact) / exact) / np.log2(128 / exact)
    far = np.minimum(exact + (growth * (half - exact)).astype(int), half - 1)
    return ((offsets > 0) * half + np.where(distances < exact, distances, far)).astype(np.int32)
