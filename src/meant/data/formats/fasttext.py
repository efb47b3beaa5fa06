"""fastText's lines, in which any word that starts with `__label__` is a label."""

import re
from itertools import islice

from meant.core.dataset import Example
from meant.data.cells import intents_named
from meant.data.files import File
from meant.data.reading import Reading

_PREFIX = "__label__"
_WORD = re.compile(rf"{_PREFIX}[^\s\0]*|(?:(?!\s{_PREFIX})[^ \t\v\f\0])+")


def recognises(file: File) -> bool:
    if _PREFIX not in file.text:
        return False
    lines = list(islice((_WORD.findall(line) for _, line in file.lines() if line.strip()), 50))
    labelled = sum(any(_is_label(word) and "," not in word[:-1] for word in words) for words in lines)
    return 2 * labelled >= len(lines)


def _is_label(word: str) -> bool:
    return word.startswith(_PREFIX)


def read(file: File, reading: Reading) -> None:
    for place, line in file.lines():
        words = _WORD.findall(line)
        labels = [word.removeprefix(_PREFIX) for word in words if _is_label(word)]
        text = " ".join(word for word in words if not _is_label(word))
        if text and len(set(labels)) > 1:
            reading.keep(Example(text, intents_named(labels), place=place))
        elif words:
            reading.add(text, labels[0] if labels else None, (), place)
