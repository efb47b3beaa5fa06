"""Finds near-repeats: one template with other values, or a text with a word added.

Left out alone, such a row is vouched for by its twins, and the threshold rises until most real texts fail it.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from meant.core.arrays import Ints
from meant.fitting.rows import Rows
from meant.runtime.text.ngrams import words_of

_SHARED_WORDS = 0.6  # of the words that either text has
_BLOCK = 512
_REACH = 8192  # rows compared with each, so that time stays linear


def twin_leaders(rows: Rows) -> Ints:
    """For rows sorted by intent, the position of the first of each row's twins, which may be its own."""
    numbers: dict[str, int] = {}
    columns, bounds = [], [0]
    for text, real in zip(rows.texts, rows.testable.tolist(), strict=True):
        if real:
            words = set(words_of(text.lower()))
            columns += [numbers.setdefault(word, len(numbers)) for word in words if word[0].isalnum()]
        bounds.append(len(columns))
    sizes = np.diff(bounds).astype(np.float32)
    present = sparse.csr_array(
        (np.ones(len(columns), np.float32), np.array(columns, int), bounds), (len(rows), len(numbers) + 1)
    )

    leaders = np.arange(len(rows))
    free = np.ones(len(rows), bool)
    edges = np.flatnonzero(np.diff(rows.columns, prepend=-1, append=-1)).tolist()
    for first, last in pairwise(edges):
        for start in range(first, last, _BLOCK):
            stop, end = min(start + _BLOCK, last), min(start + _REACH, last)
            shared = (present[start:stop] @ present[start:end].T).toarray()
            either = np.maximum(sizes[start:stop, None] + sizes[start:end] - shared, 1)
            alike = shared >= _SHARED_WORDS * either - 1e-3
            for row in np.flatnonzero(alike.sum(axis=1) > 1):
                if free[start + row]:
                    members = start + np.flatnonzero(alike[row] & free[start:end])
                    leaders[members], free[members] = members[0], False
    return leaders
