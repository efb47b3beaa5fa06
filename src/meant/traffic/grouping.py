"""Gives each text its candidate intent, leaving out noise and what a model already serves."""

from collections.abc import Sequence

import numpy as np

from meant.core.arrays import Bools, Floats, Ints
from meant.traffic.clustering import cluster, merge_similar, nearest

NO_GROUP = -1

_VOTERS = 7  # a text and its nearest
_MIN_ROWS = 3
# Cosines on a scale where two unrelated texts have 0.
_MIN_SIMILARITY = 0.3
_MIN_GROUP_SIMILARITY = 0.35
_STRAY, _NEVER_STRAY = 0.65, 0.45  # a stray has under that share of its group's usual similarity


def poorly_served(vectors: Floats, doubted: Bools, baseline: float) -> Bools:
    """Each text goes with the majority of its neighbours, the nearer ones counting more.

    A model answers some texts of any unknown intent, and doubts some of every known one.
    """
    rows, cosines = nearest(vectors, vectors, _VOTERS)
    weights = _rescaled(cosines, baseline).clip(0) ** 2
    return (weights * doubted[rows]).sum(axis=1) > 0.5 * weights.sum(axis=1)


def find_groups(
    vectors: Floats, words: Sequence[list[str]], repeats: Ints, baseline: float, count: int | None, seed: int
) -> Ints:
    """Each text's group, or NO_GROUP for noise. Where `count` is given, every text gets a group."""
    if count:
        return cluster(vectors, words, count, seed)
    labels = np.full(len(vectors), NO_GROUP)
    kept = np.flatnonzero(support(vectors, repeats, baseline) >= _MIN_SIMILARITY)
    if not len(kept):
        return labels
    found = cluster(vectors[kept], [words[row] for row in kept.tolist()], None, seed)
    found = merge_similar(vectors[kept], found, baseline)
    for label in np.unique(found):
        members = kept[found == label]
        similarities = support(vectors[members], repeats[members], baseline)
        usual = np.median(similarities)
        close = members[similarities >= np.clip(_STRAY * usual, _MIN_SIMILARITY, _NEVER_STRAY)]
        if repeats[close].sum() >= _MIN_ROWS and usual >= _MIN_GROUP_SIMILARITY:
            labels[close] = label
    return labels


def extend_groups(others: Floats, vectors: Floats, labels: Ints, baseline: float, with_noise: bool) -> Ints:
    """The groups of texts that were not clustered: each takes that of the nearest text that was."""
    rows, cosines = nearest(others, vectors, 1)
    is_near = with_noise | (_rescaled(cosines[:, 0], baseline) >= _MIN_GROUP_SIMILARITY)
    return np.where(is_near, labels[rows[:, 0]], NO_GROUP)


def support(vectors: Floats, repeats: Ints, baseline: float) -> Floats:
    """Each text's mean similarity to the two nearest others. One that came three times supports itself."""
    cosines = nearest(vectors, vectors, _MIN_ROWS).similarities[:, 1:]
    return np.where(repeats >= _MIN_ROWS, 1, _rescaled(cosines, baseline).sum(axis=1) / (_MIN_ROWS - 1))


def _rescaled(cosines: Floats, baseline: float) -> Floats:
    return (cosines - baseline) / (1 - baseline)
