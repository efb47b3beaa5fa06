"""Pseudo-labels the user's raw texts, so that the head can learn how those users write."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from meant.core.arrays import Floats, softmax, unit_rows
from meant.core.text import canonical
from meant.fitting.hyperparameters import Hyperparameters
from meant.fitting.kernel.solver import KernelSolver, Solved
from meant.fitting.rows import Rows
from meant.runtime.classifying.blocks import Batch
from meant.runtime.classifying.scope import TopScore
from meant.runtime.encoding.encoder import Encoded

_MAX_TEXTS = 10_000
_ROUNDS = 6
_INVERSE_TEMPERATURE = 30.0
_MAX_EVENNESS = 0.8  # 1 would give every intent the same number of texts, and 0 lets a few labels take most
_IMBALANCED, _BALANCED = 0.75, 0.9  # the effective share of labels that first guesses use, for such traffic
_ANCHOR = 0.4
_HEAD_TO_COSINE = 0.7
_NEIGHBOURS = 10
_NEIGHBOURS_SAY = 0.7


def sample_unlabelled(texts: Sequence[str], seed: int) -> list[str]:
    distinct = sorted({canonical(text) for text in texts})
    return [
        distinct[position] for position in np.random.default_rng(seed).permutation(len(distinct))[:_MAX_TEXTS]
    ]


def pseudo_labelled_rows(
    texts: list[str], solved: Solved, solver: KernelSolver, hyper: Hyperparameters, min_scope: float
) -> Rows:
    """Soft k-means that starts from the classifier's scores, and from the labelled rows' centroids.

    Texts under `min_scope` are left out, as are those least like their intent: many may be out of scope.
    """
    vectors, sums = solver.vectors(texts), solved.centroids.sums
    decisions = solved.classifier.decision_function(Batch(texts, {solver.encoder: Encoded(vectors, [])}))
    kept = np.flatnonzero(TopScore().scope(decisions[:, :-1], decisions[:, -1:]) >= min_scope)
    texts, vectors, decisions = [texts[at] for at in kept], vectors[kept], decisions[kept]
    if not texts:
        return solved.sorted.rows.take(kept)
    anchor = decisions[:, :-1] * np.float32(_HEAD_TO_COSINE)
    neighbours = _neighbours(vectors)
    scores, evenness = anchor, _evenness(softmax(anchor * _INVERSE_TEMPERATURE))
    for _ in range(_ROUNDS):
        own = _evened(softmax(scores * _INVERSE_TEMPERATURE), evenness)
        shares = (1 - _NEIGHBOURS_SAY) * own + _NEIGHBOURS_SAY * (neighbours @ own)
        centroids = unit_rows(sums[:-1] + shares.T @ vectors)
        scores = _ANCHOR * anchor + (1 - _ANCHOR) * vectors @ centroids.T
    likeness = scores.max(axis=1)
    targets = sparse.csr_array(np.pad(np.where(shares > 0.05, shares, 0), ((0, 0), (0, 1))), dtype=np.float32)
    guessed = Rows.augmented(texts, targets, hyper.pseudo_label_weight)
    return guessed.take(np.flatnonzero(likeness >= np.quantile(likeness, 1 - hyper.pseudo_label_share)))


def _evenness(shares: Floats) -> float:
    """Evening out helps where every intent has its share of the traffic, and harms where a few have most."""
    sizes = shares.mean(axis=0)
    used = np.exp(-sizes @ np.log(sizes + 1e-9)) / len(sizes)
    return float(np.interp(used, (_IMBALANCED, _BALANCED), (0, _MAX_EVENNESS)))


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
