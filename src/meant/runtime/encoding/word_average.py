"""A text's vector at almost no cost: the mean of its token embeddings, with no layer run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meant.runtime.encoding.encoder import Encoded, Encoder, TextEncoder
from meant.runtime.encoding.session import equal_length_batches
from meant.runtime.storage.part import Part


@dataclass(eq=False, repr=False)
class WordAverage(TextEncoder, Part, kind="word-average"):
    encoder: Encoder

    @property
    def width(self) -> int:
        return self.encoder.token_width

    def read(self, texts: Sequence[str]) -> Encoded:
        sequences = self.encoder.tokenize(texts)
        sums = np.empty((len(texts), self.width), np.float32)
        for batch in equal_length_batches(map(len, sequences)):
            ids = np.array([sequences[position] for position in batch], np.intp)
            words = self.encoder.words[ids].astype(np.float32)
            sums[batch] = (self.encoder.word_scales.take(ids)[:, None] @ words)[:, 0]
        return Encoded(sums, [], self.encoder.partly_read(sequences))
