"""Reads the supported transformer families into one shape."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from meant.core.arrays import Floats
from meant.core.errors import ModelError

FAMILIES = "BERT, RoBERTa, XLM-R, DistilBERT and MPNet"


class Affine(NamedTuple):
    """A linear layer (weight: outputs by inputs) or a layer norm (weight: its gain)."""

    weight: Floats
    bias: Floats


class Layer(NamedTuple):
    query: Affine
    key: Affine
    value: Affine
    attended: Affine
    attention_norm: Affine
    expand: Affine
    contract: Affine
    output_norm: Affine


class _Family(NamedTuple):
    layer: str
    members: tuple[str, ...]
    """In the order of Layer's fields."""
    counts_positions_from_padding: bool


_FEED_FORWARD = ("intermediate.dense", "output.dense", "output.LayerNorm")
_BERT = (
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    *("attention.output.dense", "attention.output.LayerNorm", *_FEED_FORWARD),
)
_MPNET = (*(f"attention.attn.{name}" for name in "qkvo"), "attention.LayerNorm", *_FEED_FORWARD)
_DISTILBERT = (
    *(f"attention.{name}_lin" for name in ("q", "k", "v", "out")),
    *("sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_FAMILIES = {
    "bert": _Family("encoder.layer", _BERT, False),
    "roberta": _Family("encoder.layer", _BERT, True),
    "xlm-roberta": _Family("encoder.layer", _BERT, True),
    "distilbert": _Family("transformer.layer", _DISTILBERT, False),
    "mpnet": _Family("encoder.layer", _MPNET, True),
}
ACTIVATIONS = {"gelu": "Gelu", "gelu_new": "FastGelu", "gelu_pytorch_tanh": "FastGelu", "relu": "Relu"}


@dataclass
class Checkpoint:
    words: Floats
    positions: Floats
    """From the first position that a text uses, with the first token type's vector added."""
    embedding_norm: Affine
    layers: list[Layer]
    heads: int
    epsilon: float
    activation: str
    relative_bias: Floats | None
    """MPNet's attention bias: distance buckets by heads."""


def read_json(path: Path) -> Any:
    """An absent file reads as empty, since most of a model's settings files are optional."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise ModelError(f"{path} is damaged ({error}). Fetch the encoder again.") from error


def check_family(config: Mapping[str, Any], source: str) -> None:
    family = config.get("model_type")
    positions = config.get("position_embedding_type", "absolute")
    if family not in _FAMILIES or positions != "absolute" or _activation(config) not in ACTIVATIONS:
        found = f"a {family} model" if family not in _FAMILIES else f"an unusual variant of {family}"
        raise ModelError(f"The encoder {source} is {found}. meant runs the {FAMILIES} families.")


def read_weights(path: Path) -> dict[str, Floats]:
    import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return load_file(path)
    except SafetensorError as error:
        raise ModelError(f"{path} is damaged ({error}). Fetch the encoder again.") from error


def to_checkpoint(config: Mapping[str, Any], weights: Mapping[str, Floats]) -> Checkpoint:
    """`weights` are named as transformers names them, with or without a task head's prefix."""
    family = _FAMILIES[config["model_type"]]
    named = {_plain_name(name): tensor for name, tensor in weights.items()}

    def tensor(name: str) -> Floats:
        if name not in named:
            raise ModelError(f"The encoder's weights lack {name}, which a {config['model_type']} model has.")
        return np.asarray(named[name], np.float32)

    def affine(name: str) -> Affine:
        return Affine(tensor(f"{name}.weight"), tensor(f"{name}.bias"))

    first_position = config.get("pad_token_id", 1) + 1 if family.counts_positions_from_padding else 0
    positions = tensor("embeddings.position_embeddings.weight")[first_position:]
    if (token_types := "embeddings.token_type_embeddings.weight") in named:
        positions = positions + tensor(token_types)[0]
    relative_bias = "encoder.relative_attention_bias.weight"
    return Checkpoint(
        words=tensor("embeddings.word_embeddings.weight"),
        positions=positions,
        embedding_norm=affine("embeddings.LayerNorm"),
        layers=[
            Layer(*(affine(f"{family.layer}.{index}.{member}") for member in family.members))
            for index in range(config.get("num_hidden_layers") or config["n_layers"])
        ],
        heads=config.get("num_attention_heads") or config["n_heads"],
        epsilon=config.get("layer_norm_eps", 1e-12),
        activation=_activation(config),
        relative_bias=tensor(relative_bias) if relative_bias in named else None,
    )


def _activation(config: Mapping[str, Any]) -> str:
    return config.get("hidden_act") or config.get("activation", "gelu")


def _plain_name(name: str) -> str:
    name = re.sub(r"^(bert|roberta|distilbert|mpnet)\.", "", name)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
