"""Decides what a model may keep of the examples. A hash hides nothing from someone who tries candidates."""

import re
from functools import cache, cached_property

from meant import values
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.slots.phrases import fold

_MAX_SYMBOLS = 2
_SECRET = re.compile(r"@|\d(?:[\W_]{0,3}\d){3}|\b(?=\w{0,30}\d)(?=\w{0,30}[^\W\d])\w{6}")


def looks_secret(text: str) -> bool:
    """Whether a text holds an e-mail address, four digits in a row, or a code of letters and digits."""
    return bool(_SECRET.search(text))


class Vocabulary:
    """The words that an encoder has a token for, which are public."""

    def __init__(self, encoder: Encoder, locale: str | None) -> None:
        self._encoder = encoder
        self._is_numeral = cache(lambda word: values.parse(word, "number", locale=locale) is not None)

    @cached_property
    def words(self) -> set[str]:
        """In `fold`ed form. ▁ and Ġ stand for the space before a word."""
        tokens = self._encoder.tokenizer.get_vocab()
        space = max("▁Ġ", key=lambda mark: sum(token.startswith(mark) for token in tokens))
        starting = [token[1:] for token in tokens if token.startswith(space)]
        words = starting if len(starting) > len(tokens) / 10 else tokens
        return {fold(word) for word in words if word.isalpha()}

    def is_public(self, key: str) -> bool:
        """Whether a phrase has only known words, and too few digits or single letters to spell a code."""
        words = key.split()
        if "@" in words or any(word[1:] and word.isalpha() and word not in self.words for word in words):
            return False
        symbols = sum(map(str.isdigit, key)) + sum(
            word.isascii() and word.isalpha() for word in words if not word[1:]
        )
        if len(words) > _MAX_SYMBOLS:
            symbols += sum(self._is_numeral(word) for word in words if word.isalpha())
        return symbols <= _MAX_SYMBOLS
