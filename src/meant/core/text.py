"""The forms in which a text is read, compared and shown."""

import re
import unicodedata
from itertools import pairwise

_PLAIN_QUOTES = str.maketrans("‘’ʼ´`“”", "'''''\"\"")
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SHORT = 500
_MANY_MARKS = r"\p{M}{30}"  # the most in a row that Unicode's stream-safe format allows


def readable(text: str) -> str:
    """Plain quotes, and spaces for what tokenizers refuse. Every offset stays as it was."""
    if text.isascii() and text.isprintable() and "`" not in text:
        return text
    return _UNREADABLE.sub(" ", text).translate(_PLAIN_QUOTES)


def canonical(text: str) -> str:
    """What a model reads: the same for texts that differ only in spacing, quotes or how accents are coded."""
    return " ".join(readable(composed(text)).split())


def composed(text: str) -> str:
    """The text in NFC. A long run of combining marks is sorted piece by piece, so that time stays linear."""
    if len(text) <= _SHORT or text.isascii():
        return unicodedata.normalize("NFC", text)
    import regex

    edges = [0, *(run.end() for run in regex.finditer(_MANY_MARKS, text)), len(text)]
    return "".join(unicodedata.normalize("NFC", text[start:end]) for start, end in pairwise(edges))


def is_blank(text: str) -> bool:
    return not readable(text).strip()


def repeat_key(text: str) -> str:
    """Equal for texts that count as repeats of each other."""
    return canonical(text).casefold()


def printable(text: str) -> str:
    """Spells out control characters, so that users' text cannot drive a terminal."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
