"""Kernel ridge regression on sentence vectors and n-grams together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import blas, cho_factor, cho_solve, lapack

from meant.core.arrays import Floats, Ints
from meant.core.progress import progress
from meant.runtime.encoding.session import on_all_cores

MAX_EXACT_ROWS = 16_000
"""The exact solve takes cubic time and square memory: at this size, seconds and 1 GB."""

_BLOCK = 1024
_COMMON_NGRAMS = 768  # these fill most of a product, and are faster as a dense matrix


class Points(NamedTuple):
    vectors: Floats
    ngrams: sparse.csr_array | None = None
    """With the commonest n-gram first."""

    def take(self, positions: Ints | slice) -> "Points":
        return Points(self.vectors[positions], None if self.ngrams is None else self.ngrams[positions])


class Solution(NamedTuple):
    centres: Ints
    weights: Floats
    """Centres by targets."""
    tested: Ints
    held_out: Floats
    """What each of the `tested` rows scores when the solve has not seen it."""
    class_held_out: Floats
    """What each row of the classes asked for scores when the solve has seen none of its class."""


@dataclass(frozen=True)
class Kernel:
    """exp(gamma × (cosine − 1)) on vectors, which is 0 far from the data, plus the n-grams' cosine."""

    gamma: float
    ngram_weight: float
    ridge: float


class _Gram:
    """The kernel between any points and fixed centres."""

    def __init__(self, kernel: Kernel, centres: Points) -> None:
        self.kernel = kernel
        self.vectors = centres.vectors
        if centres.ngrams is not None:
            weighted = centres.ngrams * np.float32(kernel.ngram_weight)
            self.common = weighted[:, :_COMMON_NGRAMS].toarray()
            self.rare = weighted[:, _COMMON_NGRAMS:].T.tocsr()

    def of(self, points: Points, first: int = 0, out: Floats | None = None) -> Floats:
        """Points by the centres from the `first` on."""
        gamma = np.float32(self.kernel.gamma)
        block = np.matmul(points.vectors * gamma, self.vectors[first:].T, out=out)
        block -= gamma
        np.exp(block, out=block)
        if points.ngrams is None:
            return block
        block += points.ngrams[:, :_COMMON_NGRAMS].toarray() @ self.common[first:].T
        rare = points.ngrams[:, _COMMON_NGRAMS:]
        against = self.rare[:, first:] if first else self.rare

        def add_rare(start: int) -> None:
            block[start : start + 128] += (rare[start : start + 128] @ against).toarray()

        on_all_cores(add_rare, range(0, len(block), 128))
        return block


def _own_gram(gram: _Gram, points: Points) -> Floats:
    """In the order that LAPACK wants. Only the lower triangle is valid."""
    matrix = np.zeros((len(points.vectors),) * 2, np.float32)
    for start in range(0, len(matrix), _BLOCK):
        rows = slice(start, start + _BLOCK)
        gram.of(points.take(rows), start, out=matrix[rows, start:])
    return matrix.T


def solve_exactly(
    kernel: Kernel,
    points: Points,
    targets: Floats,
    sample_weight: Floats,
    classes: Sequence[slice] = (),
    groups: Sequence[slice] = (),
) -> Solution:
    """Solves with every row as a centre. Leave-one-out scores come in closed form.

    The rows of each of `groups` are left out together. Each of `classes` is also left out as a whole.
    """
    everyone = np.arange(len(targets))
    matrix = _own_gram(_Gram(kernel, points), points)
    matrix[everyone, everyone] += kernel.ridge / sample_weight
    factor, _ = lapack.spotrf(matrix, lower=True, overwrite_a=True)
    weights = np.ascontiguousarray(lapack.spotrs(factor, targets, lower=True)[0])
    inverse_factor = lapack.strtri(factor, lower=True, overwrite_c=True)[0].T
    inverse_diagonal = np.einsum("ij,ij->i", inverse_factor, inverse_factor)
    held_out = targets - weights / inverse_diagonal[:, None]

    def without(group: slice) -> Floats:
        block = inverse_factor[group, group.start :]
        return targets[group] - np.linalg.solve(block @ block.T, weights[group])

    for group in groups:
        held_out[group] = without(group)
    class_held_out = [np.empty((0, targets.shape[1]), np.float32), *map(without, classes)]
    return Solution(everyone, weights, everyone, held_out, np.concatenate(class_held_out))


def solve_on_centres(
    kernel: Kernel,
    points: Points,
    targets: sparse.csr_array,
    sample_weight: Floats,
    centres: Ints,
    tested: Ints,
    withheld: Ints,
) -> Solution:
    """Nyström's method: all rows are fitted, in linear time, but only `centres` carry weights.

    The `withheld` rows come last, and before they do, the `tested` ones among them are scored.
    """
    gram = _Gram(kernel, points.take(centres))
    # The normal equations square the condition number, so they need double precision.
    normal = _own_gram(gram, points.take(centres)).astype(np.float64, order="F")
    normal[np.diag_indices_from(normal)] += 1e-3
    normal *= kernel.ridge
    moments = np.zeros((len(centres), targets.shape[1]))

    def absorb(rows: Ints) -> Floats:
        nonlocal moments
        for start in range(0, len(rows), _BLOCK):
            batch = rows[start : start + _BLOCK]
            roots = np.sqrt(sample_weight[batch, None], dtype=np.float64)
            block = gram.of(points.take(batch)) * roots
            blas.dsyrk(1.0, block.T, beta=1.0, c=normal, lower=True, overwrite_c=True)
            moments += ((targets[batch] * roots).T @ block).T
            advance(len(batch))
        solved = cho_solve(cho_factor(normal, lower=True, check_finite=False), moments, check_finite=False)
        return np.ascontiguousarray(solved, np.float32)

    with progress("Fitting", len(sample_weight)) as advance:
        held_out = gram.of(points.take(tested)) @ absorb(
            np.setdiff1d(np.arange(len(sample_weight)), withheld)
        )
        return Solution(centres, absorb(withheld), tested, held_out, held_out[:0])
