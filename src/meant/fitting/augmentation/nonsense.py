"""Keyboard mash and lone signs. An encoder puts them near short real texts, so they are learned as null."""

import random
import string

from meant.core.dataset import Example

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", string.ascii_lowercase)
_MASHES = 24
_ODD_SIGNS = "жξק" + "".join(map(chr, range(0x1F700, 0x1F70C)))  # alchemy stands in for unseen emoji


def nonsense() -> list[Example]:
    keys = random.Random(0)
    mashes = [
        " ".join("".join(keys.choices(row, k=keys.randint(3, 9))) for _ in range(keys.choice((1, 1, 2, 3))))
        for row in _KEY_ROWS * (_MASHES // len(_KEY_ROWS))
    ]
    return [Example(text, None) for text in (*mashes, *_KEY_ROWS[:3], *string.ascii_lowercase, *_ODD_SIGNS)]
