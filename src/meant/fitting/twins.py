"""Finds near-repeats: one template with other values, or a text with a word added.

Left out alone, such a row is vouched for by its twins, and the threshold rises until most real texts fail it.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from meant.core.arrays import Ints
from meant.fitting.rows import Rows
from meant.runtime.ngrams import words_of

_SHARED_WORDS = 0.6  # of the words that either text has
_BLOCK = 512


def twin_leaders(rows: Rows) -> Ints:
    """For rows sorted by intent, the position of the first of each row's twins, which may be its own."""
    numbers: dict[str, int] = {}
    worded = [
        {numbers.setdefault(word, len(numbers)) for word in words_of(text.lower()) if word[0].isalnum()}
        if real
        else set()
        for text, real in zip(rows.texts, rows.testable, strict=True)
    ]
    sizes = np.array([len(words) for words in worded], np.float32)
    columns = np.array([word for words in worded for word in words], int)
    bounds = np.pad(sizes.astype(int).cumsum(), (1, 0))
    present = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, bounds), (len(rows), len(numbers) + 1)
    )

    leaders = np.arange(len(rows))
    free = np.ones(len(rows), bool)
    edges = np.flatnonzero(np.diff(rows.targets.argmax(axis=1), prepend=-1, append=-1)).tolist()
    for first, end in pairwise(edges):
        for start in range(first, end, _BLOCK):
            stop = min(start + _BLOCK, end)
            shared = (present[start:stop] @ present[start:end].T).toarray()
            either = np.maximum(sizes[start:stop, None] + sizes[start:end] - shared, 1)
            alike = shared >= _SHARED_WORDS * either - 1e-3
            for row in np.flatnonzero(alike.sum(axis=1) > 1):
                if free[start + row]:
                    members = start + np.flatnonzero(alike[row] & free[start:end])
                    leaders[members], free[members] = members[0], False
    return leaders
