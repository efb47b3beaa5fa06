"""Writes a checkpoint's layers as an ONNX graph, in fp32 or in int8."""

from collections.abc import Mapping

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.fitting.encoders.checkpoint import ACTIVATIONS, Affine, Checkpoint, Layer
from meant.fitting.encoders.quantize import Range
from meant.fitting.encoders.writer import CONTRIB, GraphWriter


def build_graph(checkpoint: Checkpoint, ranges: Mapping[str, Range] | None = None) -> bytes:
    """From `embedded` to `layer_1`, `layer_2` and so on; texts in a batch have one length, so no mask.

    A linear layer is in int8 if `ranges` has its input. With no `ranges`, those inputs are outputs too, so
    that they can be measured.
    """
    writer = _LayerWriter(checkpoint, ranges or {})
    states = writer.norm("embedded", checkpoint.embedding_norm)
    bias = None if checkpoint.relative_bias is None else writer.relative_bias(checkpoint.relative_bias)
    outputs = []
    for number, layer in enumerate(checkpoint.layers, 1):
        states = writer.layer(states, layer, bias, f"layer_{number}")
        outputs.append(states)
    if ranges is None:
        outputs = list(dict.fromkeys(outputs + writer.linear_inputs))
    return writer.finish("embedded", outputs, ("texts", "tokens"))


class _LayerWriter(GraphWriter):
    def __init__(self, checkpoint: Checkpoint, ranges: Mapping[str, Range]) -> None:
        super().__init__()
        self.checkpoint = checkpoint
        self.ranges = ranges
        self.linear_inputs: list[str] = []

    def norm(self, states: str, norm: Affine, output: str = "") -> str:
        return self.node("LayerNormalization", states, *norm, epsilon=self.checkpoint.epsilon, output=output)

    def project(self, states: str, *layers: Affine) -> list[str]:
        self.linear_inputs.append(states)
        return self.linears(states, layers, self.ranges.get(states))

    def layer(self, states: str, layer: Layer, bias: str | None, name: str) -> str:
        projected = self.project(states, layer.query, layer.key, layer.value)
        context = self.node(
            "MultiHeadAttention",
            *projected,
            *(("", "", bias) if bias else ()),
            num_heads=self.checkpoint.heads,
            domain=CONTRIB,
            output=f"{name}.context",
        )
        (attended,) = self.project(context, layer.attended)
        states = self.norm(self.node("Add", attended, states), layer.attention_norm, f"{name}.attended")
        (expanded,) = self.project(states, layer.expand)
        activation = ACTIVATIONS[self.checkpoint.activation]
        domain = "" if activation == "Relu" else CONTRIB
        active = self.node(activation, expanded, domain=domain, output=f"{name}.active")
        (contracted,) = self.project(active, layer.contract)
        return self.norm(self.node("Add", contracted, states), layer.output_norm, name)

    def relative_bias(self, table: Floats) -> str:
        length = self.node("Shape", "embedded", start=1, end=2)
        ends = self.node("Concat", length, length, axis=0)
        buckets = distance_buckets(len(self.checkpoint.positions), len(table))
        used = self.node("Slice", buckets, np.zeros(2, np.int64), ends)
        return self.node("Gather", table.T[None], used, axis=2)


def distance_buckets(length: int, count: int) -> Ints:
    """MPNet's buckets: half for each direction, exact when near, logarithmic up to a distance of 128."""
    offsets = np.arange(length)[None, :] - np.arange(length)[:, None]
    half, exact = count // 2, count // 4
    distances = np.abs(offsets)
    growth = np.log2(np.maximum(distances, exact) / exact) / np.log2(128 / exact)
    far = np.minimum(exact + (growth * (half - exact)).astype(int), half - 1)
    return ((offsets > 0) * half + np.where(distances < exact, distances, far)).astype(np.int32)
