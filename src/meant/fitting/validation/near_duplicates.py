"""Groups near-duplicates: one template with other values, or a text with a word added.

If a near-duplicate stays in training, the held-out row scores too high, and the threshold ends up too strict.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from meant.core.arrays import Ints
from meant.fitting.rows import NO_GROUP, Rows
from meant.runtime.text.ngrams import words_of

_MIN_JACCARD = 0.6
_BLOCK = 512
_WINDOW = 8192  # rows compared with each, so that time stays linear


def with_near_duplicates_grouped(rows: Rows) -> Rows:
    """The rows, each in a group whose number is the position of its first member."""
    by_intent = np.argsort(rows.labels, kind="stable")
    groups = np.empty(len(rows), int)
    groups[by_intent] = by_intent[_first_members(rows.take(by_intent))]
    return replace(rows, groups=groups)


def _first_members(rows: Rows) -> Ints:
    """For rows sorted by intent, the position of the first row of each one's group."""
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

    firsts, free = np.arange(len(rows)), rows.groups == NO_GROUP
    templates: dict[tuple[int, int], int] = {}
    for row in np.flatnonzero(~free).tolist():
        firsts[row] = templates.setdefault((rows.labels[row], rows.groups[row]), row)
    edges = np.flatnonzero(np.diff(rows.labels, prepend=-1, append=-1)).tolist()
    for first, last in pairwise(edges):
        for start in range(first, last, _BLOCK):
            stop, end = min(start + _BLOCK, last), min(start + _WINDOW, last)
            if stop - start == 1 or not free[start:stop].any():
                continue
            shared = (present[start:stop] @ present[start:end].T).toarray()
            either = np.maximum(sizes[start:stop, None] + sizes[start:end] - shared, 1)
            alike = shared >= _MIN_JACCARD * either - 1e-3
            for row in np.flatnonzero(alike.sum(axis=1) > 1).tolist():
                if free[start + row]:
                    members = start + np.flatnonzero(alike[row] & free[start:end])
                    firsts[members], free[members] = members[0], False
    return firsts
