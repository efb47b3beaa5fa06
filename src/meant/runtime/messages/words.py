"""A text's words, and parts of it blanked out so that every offset stays."""

import re
from collections.abc import Iterable
from functools import lru_cache

from meant.core.scripts import MARKS
from meant.core.text import readable

Span = tuple[int, int]

WORD = re.compile(rf"(?:[^\W_]+|[{MARKS}])++(?:'[^\W_]+)*")
MAX_CHARACTERS = 2000
"""A longer text is a document, which is read in passages and is not rescored word by word."""


@lru_cache(1024)
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiles on first use, since most texts need few of a model's patterns."""
    return re.compile(pattern)


def lowered(text: str) -> str:
    """In lower case and with plain quotes. Every offset stays as it was."""
    return readable(text).replace("İ", "i").lower()


def blanked(text: str, spans: Iterable[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def has_words(text: str) -> bool:
    return WORD.search(text) is not None
