"""Checks the texts that a model is given, and cuts them into batches."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from meant.core.batches import batches
from meant.core.context import NO_CONTEXT, Context
from meant.core.errors import DataError, UsageError
from meant.core.limits import MAX_TEXT_CHARACTERS

Input = str | Mapping[str, Any]
"""A text, or a mapping with its `text` and its `context`, which is a mapping or a Context."""


def checked_batches(inputs: Iterable[Input]) -> Iterator[list[tuple[str, Context]]]:
    if isinstance(inputs, str | Mapping):
        raise UsageError("predict_many takes a list of texts. For one, call predict.")
    if hasattr(inputs, "columns"):  # it would iterate over its columns' names
        raise DataError('Got a table where texts belong. Give its column of texts, such as frame["text"].')
    return batches(map(checked_input, inputs), lambda pair: len(pair[0]))


def checked_input(given: Input) -> tuple[str, Context]:
    text, context = given, NO_CONTEXT
    if not isinstance(given, str) and isinstance(given, Mapping) and "text" in given:
        text, own = given["text"], given.get("context")
        if isinstance(own, Context | Mapping):
            context = own if isinstance(own, Context) else Context.of(own)
    if not isinstance(text, str):
        raise DataError(f"A text must be a string, and {text!r:.40} is a {type(text).__name__}.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise DataError(
            f"A text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Split it."
        )
    return text, context
