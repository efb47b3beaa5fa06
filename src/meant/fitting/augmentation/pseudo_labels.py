"""Guesses labels for the user's raw texts, so that the head can learn how those users write."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from meant.core.arrays import Floats, softmax, unit_rows
from meant.core.text import canonical
from meant.fitting.rows import Rows

_MOST_TEXTS = 10_000
_ROUNDS = 6
_SHARPNESS = 30.0
_MOST_EVENNESS = 0.8  # 1 would give every intent the same number of texts, and 0 lets a few labels take most
_LOPSIDED, _BALANCED = 0.75, 0.9  # the effective share of labels that first guesses use, for such traffic
_ANCHOR = 0.4
_HEAD_TO_COSINE = 0.7
_NEIGHBOURS = 10
_NEIGHBOURS_SAY = 0.7
_LOOSENESS = 8.0
_KEPT = 0.9


def sample_unlabelled(texts: Sequence[str], seed: int) -> list[str]:
    distinct = sorted({canonical(text) for text in texts})
    return [
        distinct[position]
        for position in np.random.default_rng(seed).permutation(len(distinct))[:_MOST_TEXTS]
    ]


def guess_rows(texts: list[str], vectors: Floats, columns: Floats, sums: Floats) -> Rows:
    """Soft k-means that starts from the head's `columns`, and from the labelled vectors' `sums`.

    The texts least like their intent are left out: some of any raw sample are out of scope.
    """
    anchor = columns[:, :-1] * np.float32(_HEAD_TO_COSINE)
    neighbours = _neighbours(vectors)
    scores, evenness = anchor, _evenness(softmax(anchor * _SHARPNESS))
    for _ in range(_ROUNDS):
        own = _evened(softmax(scores * _SHARPNESS), evenness)
        shares = (1 - _NEIGHBOURS_SAY) * own + _NEIGHBOURS_SAY * (neighbours @ own)
        centroids = unit_rows(sums[:-1] + shares.T @ vectors)
        scores = _ANCHOR * anchor + (1 - _ANCHOR) * vectors @ centroids.T
    likeness = scores.max(axis=1)
    targets = sparse.csr_array(np.pad(np.where(shares > 0.05, shares, 0), ((0, 0), (0, 1))), dtype=np.float32)
    guessed = Rows(texts, targets, np.zeros(len(texts), bool), np.full(len(texts), _LOOSENESS, np.float32))
    return guessed.take(np.flatnonzero(likeness >= np.quantile(likeness, 1 - _KEPT)))


def _evenness(shares: Floats) -> float:
    """Evening out helps where every intent has its share of the traffic, and harms where a few have most."""
    sizes = shares.mean(axis=0)
    used = np.exp(-sizes @ np.log(sizes + 1e-9)) / len(sizes)
    return float(np.interp(used, (_LOPSIDED, _BALANCED), (0, _MOST_EVENNESS)))


def _evened(shares: Floats, evenness: float) -> Floats:
    """Sinkhorn's balancing, taken only part of the way."""
    gains = np.ones(shares.shape[1], np.float32)
    for _ in range(10):
        sizes = shares.T @ (1 / (shares @ gains))
        gains = ((sizes + 1e-3) / sizes.mean()) ** -evenness
    return shares * gains / (shares @ gains)[:, None]


def _neighbours(vectors: Floats) -> sparse.csr_array:
    """Averages over each text's nearest texts, itself among them. Fewer count in a small sample."""
    count = int(np.clip(len(vectors) // 300, 1, _NEIGHBOURS))
    nearest = [
        np.argpartition(vectors[start : start + 1024] @ vectors.T, -count, axis=1)[:, -count:]
        for start in range(0, len(vectors), 1024)
    ]
    columns = np.concatenate(nearest).ravel()
    weights = np.full(len(columns), 1 / count, np.float32)
    return sparse.csr_array((weights, columns, np.arange(0, len(columns) + 1, count)), (len(vectors),) * 2)
