"""Chooses the n-gram buckets to keep, and gives texts as sparse matrices."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from meant.core.arrays import Floats
from meant.core.batches import batches
from meant.fitting.encoders.quantize import quantize_rows
from meant.runtime.classifying.blocks import NgramBlock
from meant.runtime.text.ngrams import Hasher, Ngrams

_MAX_WEIGHTS = 12_000_000  # buckets times score columns, a byte each
_MIN_BUCKETS = 20_000
_MIN_DF = 1


def fit_ngrams(texts: Sequence[str], columns: int) -> Ngrams:
    """Keeps the commonest buckets, as many as the weights for `columns` scores have room for."""
    hasher = Hasher()
    frequency = np.zeros(hasher.buckets, np.int32)
    for batch in batches(texts, len):
        np.add.at(frequency, hasher.count(batch).buckets, np.int32(1))
    seen = (frequency >= _MIN_DF).nonzero()[0]
    room = max(_MAX_WEIGHTS // columns, _MIN_BUCKETS)
    kept = seen[np.argsort(-frequency[seen], kind="stable")[:room]]
    idf = np.log((1 + len(texts)) / (1 + np.pad(frequency[kept], (0, 1), constant_values=1))) + 1
    return Ngrams(hasher, kept.astype(np.int32), idf.astype(np.float32))


def ngram_matrix(ngrams: Ngrams, texts: Sequence[str]) -> sparse.csr_array:
    """Texts by buckets, the commonest bucket first."""
    blocks = []
    for block in batches(texts, len):
        values, columns, bounds = ngrams.vectorize(block)
        blocks.append(
            sparse.csr_array((values, columns, bounds.astype(np.int32)), (len(block), len(ngrams.buckets)))
        )
    return sparse.vstack(blocks, format="csr")


def ngram_block(ngrams: Ngrams, weights: Floats, bias: Floats | None = None) -> NgramBlock:
    return NgramBlock(ngrams, *quantize_rows(weights), bias)
