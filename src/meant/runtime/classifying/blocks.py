"""Feature blocks: each turns one view of a text into scores, and a classifier adds them up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.runtime.classifying.heads import Head
from meant.runtime.encoding.encoder import Encoded, TextEncoder
from meant.runtime.storage.part import Part
from meant.runtime.text.ngrams import Ngrams


@dataclass(slots=True)
class Batch:
    """Texts in `canonical` form, with each encoder's output for them, computed at most once."""

    texts: Sequence[str]
    encodings: dict[TextEncoder, Encoded] = field(default_factory=dict)

    def encoded_by(self, encoder: TextEncoder) -> Encoded:
        if encoder not in self.encodings:
            self.encodings[encoder] = encoder.read(self.texts)
        return self.encodings[encoder]


class FeatureBlock(Part):
    def scores(self, batch: Batch) -> Floats:
        """Texts by intents. Further columns, such as one for out of scope, are the scope rule's to read."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class EncoderBlock(FeatureBlock, kind="encoder-block"):
    """A head on an encoder's sentence vectors."""

    encoder: TextEncoder
    head: Head

    def scores(self, batch: Batch) -> Floats:
        return self.head.scores(batch.encoded_by(self.encoder))


@dataclass(eq=False, repr=False)
class NgramBlock(FeatureBlock, kind="ngram-block"):
    """A linear layer on TF-IDF features."""

    ngrams: Ngrams
    weights: Ints
    """Buckets by score columns, in int8."""
    scales: Floats
    """What each bucket's weights are multiplied by."""
    bias: Floats | None = None

    def scores(self, batch: Batch) -> Floats:
        values, columns, bounds = self.ngrams.vectorize(batch.texts)
        values *= self.scales[columns]
        scores = np.empty((len(batch.texts), self.weights.shape[1]), np.float32)
        for row, (start, end) in enumerate(pairwise(bounds.tolist())):
            weights = self.weights.take(columns[start:end], axis=0).astype(np.float32)
            np.dot(values[start:end], weights, out=scores[row])
        return scores if self.bias is None else scores + self.bias
