"""Texts that nobody could give an intent: keyboard mash, bare numbers and signs, addresses, buttons."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from meant.core.arrays import unit_rows
from meant.fitting.augmentation.nonsense import nonsense
from meant.runtime.encoding.encoder import Encoder

_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<!\S)[^\s@]+@[^\s@]+\.\S+")
_BUTTON = re.compile(r"/[\w.-]+(?:\{.*\})?")  # the payloads of Rasa and Telegram
_WORD = re.compile(r"[^\W\d_]+")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEY_RUNS = {
    row[at : at + 4] for keys in _KEY_ROWS for row in (keys, keys[::-1]) for at in range(len(row) - 3)
}
_MASH = re.compile(
    "|".join(
        [
            *sorted(_KEY_RUNS - {"erty", "wert"}),  # "property", "Wert"
            r"^[^aeiouy]{4,}$",
            r"^(?!sch)[^aeiouy]{5}",
            r"[^aeiouy]{7}",
            r"(?<![iy])[jq][^aeiouy]{2}|[^aeiouy][jq][^aeiouy]",
            r"^(.{1,3})\1{2,}$",
        ]
    )
)
_MOST_MASH = 0.7  # of a text's letters
_LONGEST_WORD = 40
_FEW_LETTERS = re.compile(r"[A-Za-z]{4,}(?: [A-Za-z]+){0,3}")
_MOST_LETTERS_A_TOKEN = 2.5
_NEAR_MASH = 0.8  # of the similarity that known mash has to its own centroid


def is_junk(text: str) -> bool:
    """Takes a text in `canonical` form. Emoji are no junk: a bot may have intents for them."""
    if _BUTTON.fullmatch(text):
        return True
    plain = _ADDRESS.sub("", text).lower()
    if not (words := _WORD.findall(plain)):
        return not any(unicodedata.category(character) == "So" for character in plain)
    letters = sum(map(len, words))
    mashed = sum(len(word) for word in words if word.isascii() and _is_mash(word))
    return mashed > _MOST_MASH * letters or (letters == 1 and plain.isascii())


def mash_among(texts: Sequence[str], encoder: Encoder) -> set[str]:
    """Mash that could be pronounced: the tokenizer shreds it, and its vector lies among those of mash."""
    short = [text for text in texts if _FEW_LETTERS.fullmatch(text)]
    shredded = [
        text
        for text, ids in zip(short, encoder.tokenize(short) if short else [], strict=True)
        if len(ids) > 2 and len(text.replace(" ", "")) < _MOST_LETTERS_A_TOKEN * len(ids)
    ]
    if not shredded:
        return set()
    known = encoder.read([each.text for each in nonsense() if len(each.text) > 1]).vectors
    centroid = unit_rows(known.mean(axis=0))
    least = encoder.baseline + _NEAR_MASH * (np.mean(known @ centroid) - encoder.baseline)
    return {shredded[at] for at in np.flatnonzero(encoder.vectors(shredded) @ centroid > least).tolist()}


def _is_mash(word: str) -> bool:
    return len(word) > 3 and (len(word) > _LONGEST_WORD or bool(_MASH.search(word)))
