"""Cuts a text into words, numerals and marks, and keeps their offsets."""

import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

_LETTERS = r"[^\W\d_ºª²³¼½¾⅓⅔](?:[^\W\d_ºª¼½¾⅓⅔]|[\u0300-\u036f])*"
_NUMERAL = r"""
    \d{4}-\d\d-\d\d[Tt]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:[Zz]|[+-]\d\d(?::?\d\d)?(?![\d:]))?
  | \d{1,4}-\d\d?-\d{1,4}(?![\d:/])
  | \d{4}-[01]\d(?![\d:/-])
  | \d{1,3}\.\d{1,15}[Ee][+-]?\d\d?(?!\w)
  | \d{1,3}(?:['’\u00a0\u202f\u2009]\d{3}(?!\d)){1,8}(?:[.,]\d+)?
  | (?:(?<![\w.,])[.,](?=\d))?\d+(?:(?:[.:/]|,(?!(?:19|20)\d\d(?!\d)))\d+)*
"""
_SPACED_THOUSANDS = r"[1-9]\d{0,2}(?:[ ]\d{3}(?![\d:])){1,8}(?:,\d+)?"
_TOKEN = re.compile(rf"{_LETTERS}|{_NUMERAL}|\S", re.VERBOSE)
_MARKS = {
    **dict.fromkeys(range(0x300, 0x370)),
    **dict.fromkeys(map(ord, "’‘`´"), "'"),
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    ord("⁄"): "/",
}


class Tokens(NamedTuple):
    words: list[str]
    """Folded: see `fold`."""
    starts: list[int]
    ends: list[int]
    hyphens: set[int]
    """The positions of the words that a hyphen joins to the token before."""


def fold(text: str) -> str:
    """Lower case without accents, and with one spelling of each mark and digit."""
    if text.isascii():
        return text.lower()
    plain = text.replace("º", "°").replace("´", "'")
    return unicodedata.normalize("NFKD", plain).casefold().translate(_MARKS)


def tokenize(
    text: str,
    abbreviations: Container[str] = (),
    split: Callable[[str], Sequence[str]] | None = None,
    spaced_thousands: bool = False,
) -> Tokens:
    """Hyphens before a word and the dots of abbreviations are no tokens. `split` cuts compound words."""
    tokens = words, starts, ends, hyphens = Tokens([], [], [], set())
    plain = text.isascii()
    pattern = re.compile(f"{_SPACED_THOUSANDS}|{_TOKEN.pattern}", re.VERBOSE) if spaced_thousands else _TOKEN
    for match in pattern.finditer(text.lower() if plain else text):
        word = match[0] if plain else fold(match[0]) or match[0]
        start, end = match.span()
        if word in ".-" and ends and ends[-1] == start:
            if word == "." and words[-1] in abbreviations:
                continue
            if word == "-" and text[end : end + 1].isalpha() and words[-1][-1].isalnum():
                hyphens.add(len(words))
                continue
        for piece in split(word) if split else (word,):
            words.append(piece)
            starts.append(start)
            ends.append(end)
    return tokens
