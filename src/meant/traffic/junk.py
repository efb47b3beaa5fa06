"""Texts that nobody could give an intent: keyboard mash, bare numbers and signs, addresses, buttons."""

import re
import unicodedata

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
            r"[jq][^aeiouy]{3}|[^aeiouy]{3}[jq][^aeiouy]",
            r"^(.{1,3})\1{2,}$",
        ]
    )
)
_MOST_MASH = 0.7  # of a text's letters
_LONGEST_WORD = 40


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


def _is_mash(word: str) -> bool:
    return len(word) > 3 and (len(word) > _LONGEST_WORD or bool(_MASH.search(word)))
