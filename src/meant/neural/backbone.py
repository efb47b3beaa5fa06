"""The one transformer that is fine-tuned. It is built from a Checkpoint, and gives one back."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional

from meant.core.arrays import Floats
from meant.fitting.encoders.checkpoint import (
    Affine,
    Checkpoint,
    Layer,
    check_family,
    read_json,
    read_weights,
    to_checkpoint,
)
from meant.fitting.encoders.conventions import Conventions, read_conventions
from meant.fitting.encoders.graph import distance_buckets
from meant.fitting.encoders.hub import WEIGHTS, locate
from meant.neural.device import best_device
from meant.runtime.encoding.projection import Projection
from meant.runtime.text.tokenizing import open_tokenizer

DROPOUT = 0.1


class Tokens(NamedTuple):
    states: Tensor
    """Texts by tokens by width."""
    mask: Tensor
    """Texts by tokens; False for padding."""


def to_numpy(tensor: Tensor) -> Floats:
    return tensor.detach().float().cpu().numpy().copy()


def _drop(states: Tensor, share: float) -> Tensor:
    """Dropout. On a CPU torch draws a number for each element, and one draw has the bits for eight."""
    if not share or states.device.type != "cpu":
        return functional.dropout(states, share)
    draws = torch.empty(states.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    dropped = round(256 * share)
    kept = draws.view(torch.uint8)[: states.numel()].view(states.shape).ge_(dropped)
    return states * kept.to(states.dtype).mul_(256 / (256 - dropped))


class _Weights(nn.Module):
    """Of a linear layer or a layer norm. Several linear layers on one input are stacked into one."""

    def __init__(self, *parts: Affine) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.from_numpy(np.concatenate([part.weight for part in parts])))
        self.bias = nn.Parameter(torch.from_numpy(np.concatenate([part.bias for part in parts])))
        self.count = len(parts)

    def linear(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.weight, self.bias)

    def norm(self, states: Tensor, epsilon: float) -> Tensor:
        return functional.layer_norm(states, self.weight.shape, self.weight, self.bias, epsilon)

    def parts(self) -> list[Affine]:
        pairs = zip(self.weight.chunk(self.count), self.bias.chunk(self.count), strict=True)
        return [Affine(to_numpy(weight), to_numpy(bias)) for weight, bias in pairs]


class _Block(nn.Module):
    def __init__(self, layer: Layer, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.heads, self.epsilon = checkpoint.heads, checkpoint.epsilon
        gelu = nn.GELU("none" if checkpoint.activation == "gelu" else "tanh")
        self.activation = nn.ReLU() if checkpoint.activation == "relu" else gelu
        self.projections = _Weights(layer.query, layer.key, layer.value)
        self.attended = _Weights(layer.attended)
        self.attention_norm = _Weights(layer.attention_norm)
        self.expand = _Weights(layer.expand)
        self.contract = _Weights(layer.contract)
        self.output_norm = _Weights(layer.output_norm)

    def forward(self, states: Tensor, bias: Tensor, dropout: float) -> Tensor:
        projected = self.projections.linear(states).unflatten(-1, (3, self.heads, -1))
        # On short texts torch's fused attention takes longer than the rest of a CPU's step, and so does bf16.
        with torch.autocast(states.device.type, enabled=False):
            query, key, value = projected.permute(2, 0, 3, 1, 4).to(
                torch.float32, memory_format=torch.contiguous_format
            )
            context = torch.add(bias, query @ key.mT, alpha=query.shape[-1] ** -0.5).softmax(dim=-1) @ value
        attended = self.attended.linear(context.transpose(1, 2).flatten(2))
        states = self.attention_norm.norm(states + _drop(attended, dropout), self.epsilon)
        contracted = self.contract.linear(self.activation(self.expand.linear(states)))
        return self.output_norm.norm(states + _drop(contracted, dropout), self.epsilon)

    def layer(self) -> Layer:
        members = (child for child in self.children() if isinstance(child, _Weights))
        return Layer(*(part for member in members for part in member.parts()))


class _Projection(nn.Module):
    def __init__(self, projection: Projection) -> None:
        super().__init__()
        self.normalizes_input = projection.normalizes_input
        self.dense = _Weights(Affine(projection.weights.T, projection.bias))
        self.activation = getattr(nn, projection.activation)()
        residual = projection.residual
        self.residual = None if residual is None else nn.Parameter(torch.tensor(residual))

    def forward(self, vectors: Tensor) -> Tensor:
        inputs = functional.normalize(vectors) if self.normalizes_input else vectors
        outputs = self.activation(self.dense.linear(inputs))
        return (outputs if self.residual is None else outputs + inputs @ self.residual).float()


class Backbone(nn.Module):
    """The embeddings never learn, and nor do the `frozen` lowest layers or the layers after pooling."""

    def __init__(self, pretrained: Checkpoint, conventions: Conventions, trained_layers: int | None) -> None:
        super().__init__()
        self.pretrained, self.conventions = pretrained, conventions
        self.tokenizer = open_tokenizer(conventions.tokenizer_file)
        self.device = best_device()
        self.token_width = pretrained.words.shape[1]
        self.width = len(conventions.projections[-1].bias) if conventions.projections else self.token_width
        self.depth = len(pretrained.layers)
        self.frozen = max(self.depth - (trained_layers or self.depth), 0)
        self.longest = min(conventions.max_tokens, len(pretrained.positions))
        self.dropout = DROPOUT
        self.embedding_norm = _Weights(pretrained.embedding_norm).requires_grad_(False)
        self.blocks = nn.ModuleList(_Block(layer, pretrained) for layer in pretrained.layers)
        self.blocks[: self.frozen].requires_grad_(False)
        self.projections = nn.Sequential(*map(_Projection, conventions.projections)).requires_grad_(False)
        self.words, self.positions = self.tensor(pretrained.words), self.tensor(pretrained.positions)
        self.distance_bias = None
        if (table := pretrained.relative_bias) is not None:
            self.distance_bias = self.tensor(table.T[:, distance_buckets(self.longest, len(table))])
        self.to(self.device)

    @classmethod
    def load(cls, source: str, trained_layers: int | None = None) -> Self:
        """From a hub id or a folder."""
        folder = locate(source)
        config = read_json(folder / "config.json")
        check_family(config, source)
        checkpoint = to_checkpoint(config, read_weights(folder / WEIGHTS))
        return cls(checkpoint, read_conventions(source, folder), trained_layers)

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.as_tensor(values).to(self.device, non_blocking=self.device.type == "cuda")

    @torch.no_grad()
    def enter(self, ids: Tensor, mask: Tensor) -> Tokens:
        """The states that the first trained layer takes."""
        embedded = self.words[ids] + self.positions[: ids.shape[1]]
        tokens = Tokens(self.embedding_norm.norm(embedded, self.pretrained.epsilon), mask)
        return self._through(tokens, self.blocks[: self.frozen], 0)

    def forward(self, tokens: Tokens, start: int | None = None, stop: int | None = None) -> Tokens:
        """Through the trained layers, or through those from `start` up to `stop`."""
        dropout = self.dropout if self.training else 0
        if start is None:
            start, tokens = self.frozen, Tokens(_drop(tokens.states, dropout), tokens.mask)
        return self._through(tokens, self.blocks[start:stop], dropout)

    def _through(self, tokens: Tokens, blocks: nn.ModuleList, dropout: float) -> Tokens:
        states, mask = tokens
        bias = torch.where(mask, 0.0, -1e4)[:, None, None, :]
        if self.distance_bias is not None:
            bias = bias + self.distance_bias[:, : mask.shape[1], : mask.shape[1]]
        for block in blocks:
            states = block(states, bias, dropout)
        return Tokens(states, mask)

    def pool(self, tokens: Tokens) -> Tensor:
        """From the last layer's states to one vector for each text."""
        states, mask = tokens.states.float(), tokens.mask
        first = (mask.sum(dim=1, keepdim=True) - 1).clamp(max=self.conventions.first_pooled)
        mask = (mask & (torch.arange(mask.shape[1], device=mask.device) >= first))[..., None]
        if self.conventions.pooling == "cls":
            pooled = states.take_along_dim(first[..., None], dim=1)[:, 0]
        elif self.conventions.pooling == "max":
            pooled = states.masked_fill(~mask, -torch.inf).amax(dim=1)
        else:
            pooled = (states * mask).sum(dim=1) / mask.sum(dim=1)
        return self.projections(pooled)

    def vectors(self, tokens: Tokens) -> Tensor:
        return self.pool(self(tokens))

    @torch.no_grad()
    def blend(self, share: float) -> None:
        """Moves every weight this share of the way back to its pretrained value (Wortsman et al. 2022)."""
        for block, layer in zip(self.blocks, self.pretrained.layers, strict=True):
            for tuned, original in zip(
                block.parameters(), _Block(layer, self.pretrained).parameters(), strict=True
            ):
                tuned.lerp_(original.to(self.device), share)

    def checkpoint(self) -> Checkpoint:
        blocks = (block for block in self.blocks if isinstance(block, _Block))
        return replace(self.pretrained, layers=[block.layer() for block in blocks])
