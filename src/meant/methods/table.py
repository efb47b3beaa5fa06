"""The table of methods. Each name is a module here that defines METHOD."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from meant.core.errors import UsageError

if TYPE_CHECKING:
    from meant.methods.method import Method

DEFAULT_METHOD = "fast"
NAMES = (
    "fast",
    "tfidf",
    "embedding",
    "best",
    "finetune",
    "label-embedding",
    "setfit",
    "joint",
    "snoic",
    "msp",
    "doc",
    "adb",
    "jumper",
    "nli",
    "llm",
)


def get_method(name: str) -> "Method[Any]":
    if name not in NAMES:
        raise UsageError(f"There is no method {name!r}. The methods: {', '.join(NAMES)}.")
    return import_module(f"{__package__}.{name.replace('-', '_')}").METHOD
