"""Cuts a long text into passages, to bound memory, and parses those that may hold a value."""

import re
from collections.abc import Iterator

from meant.values.contacts import MAY_HOLD_ONE
from meant.values.language import Language
from meant.values.parser import Parse
from meant.values.tokens import fold

LONGEST_PASSAGE = 4000
_WORD = re.compile(r"[^\W\d_]+")
_GAP = re.compile(r"(?<!\S)([^\W\d_]+)[.,!?]?\s+(?=([^\W\d_]+))")


def parses(text: str, language: Language) -> Iterator[Parse]:
    start = 0
    while start < len(text):
        end = len(text) if len(text) - start <= LONGEST_PASSAGE else _cut(text, start, language)
        if _may_hold_a_value(passage := text[start:end], language):
            yield Parse(passage, language, start)
        start = end


def _cut(text: str, start: int, language: Language) -> int:
    """Best between two words that no value holds, and at least between two words."""
    earliest, latest = start + LONGEST_PASSAGE // 2, start + LONGEST_PASSAGE
    for gap in _GAP.finditer(text, earliest, latest):
        if not any(fold(word) in language.classes or fold(word) in language.phrases for word in gap.groups()):
            return gap.end()
    marks = (text.rfind(mark, earliest, latest) + 1 for mark in ("\n", "; ", ", ", " "))
    return next(filter(None, marks), latest)


def _may_hold_a_value(text: str, language: Language) -> bool:
    """A quick test that most texts fail."""
    if MAY_HOLD_ONE.search(text):
        return True
    words = _WORD.findall(fold(text))
    if not language.triggers.isdisjoint(words):
        return True
    starts = language.compound_starts
    return any(len(language.split(word)) > 1 for word in words if word[:3] in starts)
