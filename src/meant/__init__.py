"""Train a small local model that gives a text's intent and slots, or says that it is out of scope."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from meant.core.errors import MeantError
from meant.core.prediction import Prediction, Slot

if TYPE_CHECKING:
    from meant.api import check, compare, evaluate, explain, list_methods, load, train
    from meant.runtime.model import Model

__all__ = [
    "MeantError",
    "Model",
    "Prediction",
    "Slot",
    "check",
    "compare",
    "evaluate",
    "explain",
    "list_methods",
    "load",
    "train",
]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `meant --help` and `meant convert` do not wait for NumPy."""
    if name == "sklearn":
        return import_module("meant.sklearn")
    if name in __all__:
        return getattr(import_module("meant.api"), name)
    raise AttributeError(f"module 'meant' has no attribute {name!r}")
