"""Reads what follows the transformer in a sentence-transformers folder: pooling, and Dense modules."""

from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from meant.core.errors import ModelError
from meant.fitting.encoders.checkpoint import read_json, read_weights
from meant.fitting.encoders.hub import WEIGHTS, modules_of
from meant.runtime.encoding.encoder import Pooling
from meant.runtime.encoding.projection import Activation, Projection

_POOLINGS: dict[str, Pooling] = {
    "mean": "mean",
    "mean_tokens": "mean",
    "cls": "cls",
    "cls_token": "cls",
    "max": "max",
    "max_tokens": "max",
}
_VECTOR = "sentence_embedding"


class Modules(NamedTuple):
    pooling: Pooling
    pools_prompt: bool
    projections: list[Projection]


def read_modules(folder: Path, source: str) -> Modules:
    """A last Normalize is left out, since every user of a vector scales it as it needs."""
    pooling_folder, projections, is_normalized = folder / "1_Pooling", [], False
    for kind, place in modules_of(folder):
        if kind == "Pooling":
            pooling_folder = place
        elif kind == "Normalize":
            is_normalized = True
        elif kind == "Dense":
            projections.append(_dense(place, is_normalized, source))
            is_normalized = False
        elif kind not in ("Transformer", "Dropout"):
            raise ModelError(
                f"The encoder {source} has a {kind} module. meant runs the Transformer, Pooling, Dense and "
                "Normalize modules."
            )
    settings = read_json(pooling_folder / "config.json")
    flagged = [key.removeprefix("pooling_mode_") for key, on in settings.items() if "_mode_" in key and on]
    modes = settings.get("pooling_mode") or flagged or "mean"
    mode = modes if isinstance(modes, str) else "+".join(modes)
    if mode not in _POOLINGS:
        raise ModelError(f"The encoder {source} pools by {mode}. meant pools by mean, cls or max.")
    return Modules(_POOLINGS[mode], settings.get("include_prompt", True), projections)


def _dense(folder: Path, normalizes_input: bool, source: str) -> Projection:
    if not (folder / WEIGHTS).is_file():
        raise ModelError(
            f"The encoder {source} has no {folder.name}/{WEIGHTS}. Load it in sentence-transformers and "
            "save it again to write one."
        )
    settings = read_json(folder / "config.json")
    activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in get_args(Activation):
        raise ModelError(
            f"The encoder {source} has a Dense module with the activation {activation}. "
            f"meant runs {', '.join(get_args(Activation))}."
        )
    if {settings.get(name) or _VECTOR for name in ("module_input_name", "module_output_name")} != {_VECTOR}:
        raise ModelError(f"The encoder {source} has a Dense module that is not for a text's vector.")
    arrays = {name: array.astype(np.float32).T for name, array in read_weights(folder / WEIGHTS).items()}
    weights = arrays["linear.weight"]
    identity = np.eye(len(weights), dtype=np.float32)
    return Projection(
        weights=np.ascontiguousarray(weights),
        bias=arrays.get("linear.bias", np.zeros(weights.shape[1], np.float32)),
        activation=activation,
        normalizes_input=normalizes_input,
        residual=arrays.get("residual.weight", identity).copy() if settings.get("use_residual") else None,
    )
