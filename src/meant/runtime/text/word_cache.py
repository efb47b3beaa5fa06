"""A bounded cache of what is computed for each word."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_MAX_WORDS = 30_000
_MAX_WORD_LENGTH = 24


class WordCache(dict[str, Value]):
    """Index it by a word. Long words are computed every time."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> Value:
        value = self._compute(word)
        if len(word) <= _MAX_WORD_LENGTH:
            if len(self) >= _MAX_WORDS:
                self.clear()
            self[word] = value
        return value
