"""Tokens with a tag each, in the BIO, IOB1, BIOES or BILOU scheme."""

import re
from dataclasses import replace

from meant.core.dataset import Span
from meant.core.errors import DataError

TAG = re.compile(r"O|([BIESLUM])-(.+)")


def words_of(line: str) -> list[str]:
    """Only spaces and tabs separate: a no-break space may be part of a token."""
    return re.findall(r"[^ \t]+", line)


def tagged(tokens: list[str], tags: list[str], place: str) -> tuple[str, list[Span]]:
    """The tokens joined by spaces, and their spans."""
    spans: list[Span] = []
    start, is_open = 0, False
    for token, tag in zip(tokens, tags, strict=True):
        if not (match := TAG.fullmatch(tag)):
            raise DataError(f"{place}: {tag[:40]!r} is no tag. Use O, B-name or I-name.")
        position, name = match.groups()
        if name and is_open and position in "IMEL" and spans[-1].name == name:
            spans[-1] = replace(spans[-1], end=start + len(token))
        elif name:
            spans.append(Span(start, start + len(token), name))
        is_open = position in ("B", "I", "M")
        start += len(token) + 1
    return " ".join(tokens), spans
