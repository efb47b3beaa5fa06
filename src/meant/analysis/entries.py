"""The list of methods that a comparison is asked to try."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from meant.core.errors import MissingExtraError, UsageError
from meant.methods.table import get_method
from meant.methods.training import Recipe

QUICK_METHODS = ("fast", "tfidf", "embedding")

_SETTING = re.compile(r":(?=[\w-]+=)")


@dataclass(frozen=True)
class Entry:
    recipe: Recipe
    shots: int | None
    """How many examples of each intent it may see. With 0 it gets the labels alone."""


def parse_entries(
    methods: str | Sequence[str] | None, encoder: str | None, reject: float | None, seed: int
) -> dict[str, Entry | MissingExtraError]:
    """Reads entries such as `finetune:epochs=2:encoder=ID:shots=8`.

    A mistyped one stops everything before any training. One that is not installed will only fail itself.
    """
    listed = QUICK_METHODS if methods is None else methods.split(",") if isinstance(methods, str) else methods
    entries: dict[str, Entry | MissingExtraError] = {}
    for entry in filter(None, map(str.strip, listed)):
        method, *pairs = _SETTING.split(entry)
        settings = dict(pair.split("=", 1) for pair in pairs)
        own_encoder = settings.pop("encoder", encoder if get_method(method).takes_encoder else None)
        shots = settings.pop("shots", None)
        if shots is not None and not shots.isdecimal():
            raise UsageError(
                f"shots is {shots!r} in {entry}. Give how many examples of each intent to train on."
            )
        try:
            recipe = Recipe.checked(method, settings, own_encoder, reject, seed)
            entries[entry] = Entry(recipe, None if shots is None else int(shots))
        except MissingExtraError as error:
            entries[entry] = error
    if not entries:
        raise UsageError(f"The list of methods is empty. Name some, such as {','.join(QUICK_METHODS)}.")
    return entries
