"""Clusters sentence vectors: a neighbour graph, a diffusion map of it, then Ward's method and k-means."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from meant.core.arrays import Floats, Ints, unit_rows
from meant.runtime.encoding.session import on_all_cores

_COMPONENTS = 112  # the directions past these hold more wording than meaning
_MAX_NEIGHBOURS = 24
_WORD_WEIGHT = 0.35  # what shared words add to the cosine of two vectors
_DIFFUSION_STEPS = 7
_PROJECTIONS = 256
_MAX_TREE_ROWS = 5_000  # Ward's method takes square time and memory
_KMEANS_STEPS = 10
_CUTS = 40
_NEAR_BEST = 0.97  # of the best silhouette: the curve is flat there, and fewer groups are less to read
_FEW_TO_MANY, _MERGING_RATIOS = (5, 80), (0.62, 0.82)
_BLOCK = 512


class Nearest(NamedTuple):
    rows: Ints
    similarities: Floats


def nearest(queries: Floats, vectors: Floats, count: int) -> Nearest:
    """For each query, the `count` most similar of `vectors`, the nearest first."""
    count = min(count, len(vectors))

    def search(start: int) -> Nearest:
        cosines = queries[start : start + _BLOCK] @ vectors.T
        rows = cosines.argmax(axis=1)[:, None] if count == 1 else cosines.argpartition(-count)[:, -count:]
        return _best_first(rows, np.take_along_axis(cosines, rows, axis=1))

    return Nearest(
        *map(np.concatenate, zip(*on_all_cores(search, range(0, len(queries), _BLOCK)), strict=True))
    )


def cluster(vectors: Floats, words: Sequence[list[str]], count: int | None, seed: int) -> Ints:
    """Each text's group, numbered from 0. With no `count`, the silhouette chooses how many there are."""
    if len(vectors) < 3 or (count and count >= len(vectors)):
        return np.arange(len(vectors)) if count and count > 1 else np.zeros(len(vectors), int)
    random = np.random.default_rng(seed)
    reduced = _principal_components(vectors)
    diffused = _diffusion_map(_neighbour_graph(reduced, words), random)

    sample = np.sort(random.permutation(len(vectors))[:_MAX_TREE_ROWS])
    distances = squareform(1 - diffused[sample] @ diffused[sample].T, checks=False)
    tree = hierarchy.ward(np.sqrt(distances.clip(0)))
    labels = _cut(tree, count) if count else _best_cut(tree, reduced[sample])
    return _kmeans(diffused, centroids(diffused[sample], labels))


def centroids(vectors: Floats, labels: Ints) -> Floats:
    return unit_rows(_sums(vectors, labels))


def merge_similar(vectors: Floats, labels: Ints, baseline: float) -> Ints:
    """Joins groups whose texts are nearly as like each other's as like their own, the most alike first.

    Any cut of a tree splits even a single topic. The more groups there are, the finer the distinctions kept.
    """
    sums, sizes = _sums(vectors, labels), np.bincount(labels).astype(np.float32)
    products = sums @ sums.T
    while len(sizes) > 1:
        within = np.maximum((products.diagonal() - sizes) / np.maximum(sizes**2 - sizes, 1) - baseline, 1e-3)
        within[sizes == 1] = 1 - baseline
        ratios = np.triu(
            (products / np.outer(sizes, sizes) - baseline) / np.sqrt(np.outer(within, within)), 1
        )
        kept, gone = np.unravel_index(ratios.argmax(), ratios.shape)
        if ratios[kept, gone] < np.interp(np.log(len(sizes)), np.log(_FEW_TO_MANY), _MERGING_RATIOS):
            break
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept] += sizes[gone]
        products, sizes = np.delete(np.delete(products, gone, 0), gone, 1), np.delete(sizes, gone)
        labels = np.where(labels == gone, kept, labels - (labels > gone))
    return labels


def _sums(vectors: Floats, labels: Ints) -> Floats:
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels))))) @ vectors


def _best_first(rows: Ints, similarities: Floats) -> Nearest:
    order = np.argsort(-similarities, axis=1, kind="stable")
    return Nearest(np.take_along_axis(rows, order, axis=1), np.take_along_axis(similarities, order, axis=1))


def _principal_components(vectors: Floats) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    return unit_rows(centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -_COMPONENTS:])


def _neighbour_graph(vectors: Floats, words: Sequence[list[str]]) -> sparse.csr_array:
    """Links each text to its nearest, by meaning and by shared words. A link's weight falls with its rank."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    size = len(vectors)
    count = min(int(np.clip(size**0.5 / 5 + 3, 3, _MAX_NEIGHBOURS)) + 1, size)
    rows, cosines = nearest(vectors, vectors, 3 * count)
    terms = TfidfVectorizer(analyzer=_words_and_pairs, sublinear_tf=True).fit_transform(words)
    shared = np.column_stack([terms.multiply(terms[column]).sum(axis=1).A1 for column in rows.T])
    rows = _best_first(rows, cosines + _WORD_WEIGHT * shared).rows[:, :count]
    weights = np.tile(np.exp(-2 * np.arange(count, dtype=np.float32) / (count - 1)), size)
    links = sparse.csr_array((weights, rows.ravel(), np.arange(0, size * count + 1, count)), (size, size))
    return links + links.T


def _words_and_pairs(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))] or [""]


def _diffusion_map(graph: sparse.csr_array, random: np.random.Generator) -> Floats:
    """Texts come out close if short random walks from them end in the same places.

    Diffusing random projections gives those distances with no eigenvectors to solve for.
    """
    scale = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    step = scale @ graph @ scale
    signals = random.standard_normal((graph.shape[0], _PROJECTIONS), np.float32)
    for _ in range(_DIFFUSION_STEPS):
        signals = step @ signals
    return unit_rows(signals)


def _cut(tree: Floats, count: int) -> Ints:
    return hierarchy.fcluster(tree, count, "maxclust") - 1


def _best_cut(tree: Floats, vectors: Floats) -> Ints:
    counts = np.unique(np.geomspace(2, max(len(vectors) // 3, 2), _CUTS).round().astype(int))
    cuts = [_cut(tree, count) for count in counts.tolist()]
    scores = np.array([_silhouette(vectors, labels) for labels in cuts])
    return cuts[int((scores >= min(_NEAR_BEST * scores.max(), scores.max())).argmax())]


def _silhouette(vectors: Floats, labels: Ints) -> float:
    """The mean silhouette under the cosine distance, which the groups' sums give in linear time."""
    sizes, own = np.bincount(labels).astype(np.float32), (np.arange(len(labels)), labels)
    totals = vectors @ _sums(vectors, labels).T
    within = 1 - (totals[own] - 1) / np.maximum(sizes[labels] - 1, 1)
    totals[own] = -sizes[labels]
    between = 1 - (totals / sizes).max(axis=1)
    return float(np.mean((between - within) / np.maximum(between, within).clip(1e-6) * (sizes[labels] > 1)))


def _kmeans(vectors: Floats, centres: Floats) -> Ints:
    """Spherical k-means from given centres. A group that ends up empty is dropped."""
    labels = np.full(len(vectors), -1)
    for _ in range(_KMEANS_STEPS):
        earlier, labels = labels, np.unique(nearest(vectors, centres, 1).rows[:, 0], return_inverse=True)[1]
        if np.array_equal(earlier, labels):
            break
        centres = centroids(vectors, labels)
    return labels
