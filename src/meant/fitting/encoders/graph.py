"""Writes a checkpoint's layers as an ONNX graph, in fp32 or in int8."""

from collections.abc import Mapping

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.fitting.encoders.checkpoint import ACTIVATIONS, Affine, Checkpoint, Layer
from meant.fitting.encoders.quantize import DEFAULT_SMOOTHING, Range, Smoothing, split_outliers
from meant.fitting.encoders.writer import CONTRIB, GraphWriter

_OPSET = 23  # the first with Attention
_OF_CONTEXTS = Smoothing(alpha=0)  # they have no outliers, so a multiplication is saved
_OF_ACTIVATIONS = Smoothing(0.9, 0.95, 1.25)  # they are sparse, so a few sentences show little of their range


def build_graph(checkpoint: Checkpoint, ranges: Mapping[str, Range]) -> bytes:
    """From `embedded` to `layer_1`, `layer_2` and so on; texts in a batch have one length, so no mask.

    A linear layer is in int8 if `ranges` has its input, by its name in `linear_inputs`.
    """
    writer = _LayerWriter(checkpoint, ranges)
    states = writer.norm("embedded", checkpoint.embedding_norm, "layer_0")
    bias = None if checkpoint.relative_bias is None else writer.relative_bias(checkpoint.relative_bias)
    outputs = []
    for number, layer in enumerate(checkpoint.layers, 1):
        states = writer.layer(states, layer, bias, f"layer_{number}")
        outputs.append(states)
    return writer.finish("embedded", outputs, ("texts", "tokens"))


def linear_inputs(depth: int) -> list[str]:
    """The names of the tensors that the graph's linear layers take."""
    inner = [f"layer_{at + 1}.{step}" for at in range(depth) for step in ("context", "attended", "active")]
    return [*(f"layer_{at}" for at in range(depth)), *inner]


class _LayerWriter(GraphWriter):
    def __init__(self, checkpoint: Checkpoint, ranges: Mapping[str, Range]) -> None:
        super().__init__(_OPSET)
        self.checkpoint = checkpoint
        self.ranges = ranges

    def norm(self, states: str, norm: Affine, output: str) -> str:
        return self.node("LayerNormalization", states, *norm, epsilon=self.checkpoint.epsilon, output=output)

    def project(self, states: str, *layers: Affine, smoothing: Smoothing = DEFAULT_SMOOTHING) -> list[str]:
        return self.linears(states, layers, self.ranges.get(states), smoothing)

    def layer(self, states: str, layer: Layer, bias: str | None, name: str) -> str:
        context = self.node(
            "Attention",
            *self.project(states, layer.query, layer.key, layer.value),
            *([bias] if bias else []),
            q_num_heads=self.checkpoint.heads,
            kv_num_heads=self.checkpoint.heads,
            output=f"{name}.context",
        )
        (attended,) = self.project(context, layer.attended, smoothing=_OF_CONTEXTS)
        states = self.norm(self.node("Add", attended, states), layer.attention_norm, f"{name}.attended")
        contracted = self.feed_forward(states, layer, f"{name}.active")
        return self.norm(self.node("Add", contracted, states), layer.output_norm, name)

    def feed_forward(self, states: str, layer: Layer, active: str) -> str:
        expand, contract, seen = layer.expand, layer.contract, self.ranges.get(active)
        activation = ACTIVATIONS[self.checkpoint.activation]
        if seen is not None:
            expand, contract, seen = split_outliers(expand, contract, seen)
            # The tanh form is quicker, and its error of 0.0005 is lost in the rounding that follows.
            activation = "FastGelu" if activation == "Gelu" else activation
        (expanded,) = self.project(states, expand)
        self.node(activation, expanded, domain="" if activation == "Relu" else CONTRIB, output=active)
        return self.linears(active, [contract], seen, _OF_ACTIVATIONS)[0]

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
