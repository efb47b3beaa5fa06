"""Train a small local model that gives a text's intent and slots, or says that it is out of scope."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from meant.core.errors import MeantError
from meant.core.prediction import Prediction, Slot

if TYPE_CHECKING:
    from meant.api.analysis import check, compare, evaluate, explain
    from meant.api.loading import load
    from meant.api.predicting import predict_file
    from meant.api.traffic import discover, review
    from meant.api.training import list_methods, train
    from meant.runtime.model import Model

__all__ = [
    "MeantError",
    "Model",
    "Prediction",
    "Slot",
    "check",
    "compare",
    "discover",
    "evaluate",
    "explain",
    "list_methods",
    "load",
    "predict_file",
    "review",
    "train",
]

_SUBPACKAGES = ("sklearn", "values")
_MODULES = {
    "api.analysis": ("check", "compare", "evaluate", "explain"),
    "api.loading": ("load",),
    "api.predicting": ("predict_file",),
    "api.traffic": ("discover", "review"),
    "api.training": ("list_methods", "train"),
    "runtime.model": ("Model",),
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `meant --help` and `meant convert` do not wait for NumPy."""
    if name in _SUBPACKAGES:
        return import_module(f"meant.{name}")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"meant.{module}"), name)
    raise AttributeError(f"module 'meant' has no attribute {name!r}")
