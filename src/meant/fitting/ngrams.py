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


def fit_ngrams(texts: Sequence[str], columns: int, min_rows: int = 1, public: Sequence[str] = ()) -> Ngrams:
    """Keeps the commonest buckets, as many as the weights for `columns` scores have room for.

    A bucket must stand in `min_rows` of the texts, or in one of the `public` ones, which hold no secret.
    """
    hasher = Hasher()
    own, shared = np.zeros((2, hasher.buckets), np.int32)
    for counts, counted in ((own, texts), (shared, public)):
        for batch in batches(counted, len):
            np.add.at(counts, hasher.count(batch).buckets, np.int32(1))
    frequency, total = own + shared, len(texts) + len(public)
    seen = ((own >= min_rows) | (shared > 0)).nonzero()[0]
    room = max(_MAX_WEIGHTS // columns, _MIN_BUCKETS)
    kept = seen[np.argsort(-frequency[seen], kind="stable")[:room]]
    idf = np.log((1 + total) / (1 + np.pad(frequency[kept], (0, 1), constant_values=1))) + 1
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
