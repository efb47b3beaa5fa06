"""A transformer sentence encoder in int8."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import shake_128
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, Self
from weakref import WeakSet

import numpy as np

from meant.core.arrays import Floats, Ints, unit_rows
from meant.core.batches import batches
from meant.core.progress import progress
from meant.runtime.encoding.projection import Projection
from meant.runtime.encoding.session import equal_length_batches, on_all_cores, open_session
from meant.runtime.encoding.six_bits import SixBitRows
from meant.runtime.storage.packing import pack
from meant.runtime.storage.part import File, Part
from meant.runtime.text.tokenizing import TokenIds, open_tokenizer

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

Pooling = Literal["mean", "cls", "max"]


@dataclass
class Encoded:
    pooled: Floats
    """One vector a text, as the encoder pools it."""
    states: list[Floats]
    """For each text, its own tokens' states in the layers asked for, side by side. Empty if none was."""
    partly_read: Sequence[int] = ()
    """The texts that hold a token which the vocabulary lacks."""

    @cached_property
    def vectors(self) -> Floats:
        return unit_rows(self.pooled)


class TextEncoder:
    baseline: float = 0.0

    @property
    def width(self) -> int:
        raise NotImplementedError

    def read(self, texts: Sequence[str]) -> Encoded:
        """Texts must be in `canonical` form."""
        raise NotImplementedError

    def vectors(self, texts: Sequence[str]) -> Floats:
        """Unit vectors of texts in `canonical` form, with a progress bar: for training and analysis."""
        vectors = np.empty((len(texts), self.width), np.float32)
        done = 0
        with progress("Encoding", len(texts)) as advance:
            for batch in batches(texts, len):
                vectors[done : done + len(batch)] = self.read(batch).vectors
                done += len(batch)
                advance(len(batch))
        return vectors


@dataclass(eq=False, repr=False)
class Encoder(TextEncoder, Part, kind="encoder"):
    name: str
    tokenizer_file: File
    words: Ints | SixBitRows
    """The token embeddings in int8; a row times its `word_scales` entry is the vector."""
    word_scales: Floats
    positions: Floats
    """One row for each token that the encoder can read at once."""
    graph: File
    """From `embedded` to `layer_1`, `layer_2` and so on."""
    depth: int
    opening: list[int]
    """The tokens before every text: the start marker and the model's prefix."""
    closing: list[int]
    pooling: Pooling
    baseline: float = 0.0
    """The usual cosine of two unrelated texts, which differs widely between encoders."""
    first_pooled: int = 0
    """The position at which pooling starts, for a model that leaves its prompt out."""
    projections: list[Projection] = field(default_factory=list)
    """The layers that follow pooling."""

    @property
    def width(self) -> int:
        """Of a text's vector."""
        return len(self.projections[-1].bias) if self.projections else self.token_width

    @property
    def token_width(self) -> int:
        """Of a token's embedding, and of its state in each layer."""
        return self.positions.shape[1]

    @property
    def window(self) -> int:
        """How many of a text's own tokens fit one pass."""
        return len(self.positions) - len(self.opening) - len(self.closing)

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        return open_tokenizer(self.tokenizer_file)

    @cached_property
    def _token_ids(self) -> TokenIds:
        return TokenIds(self.tokenizer)

    @cached_property
    def _session(self) -> "InferenceSession":
        return open_session(self.graph.data)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Token ids, without `opening` and `closing`. Texts must be in `canonical` form."""
        return self._token_ids.of(texts)

    def read(self, texts: Sequence[str]) -> Encoded:
        return self.read_tokens(texts, self.tokenize(texts))

    def read_tokens(
        self, texts: Sequence[str], sequences: Sequence[list[int]], layers: Sequence[int] = ()
    ) -> Encoded:
        """Encodes texts that are tokenised already.

        Texts of nothing but unknown symbols would all get one vector, so a hash of their symbols is added.
        """
        encoded = self.encode(sequences, layers)
        for row in self.partly_read(sequences):
            if len(set(sequences[row])) == 1 or not any(map(str.isalnum, texts[row])):
                encoded.vectors[row] = unit_rows(
                    encoded.vectors[row] + _symbol_vector(texts[row], self.width)
                )
        return encoded

    def partly_read(self, sequences: Sequence[list[int]]) -> list[int]:
        unknown = self._token_ids.unknown
        return [row for row, ids in enumerate(sequences) if unknown in ids]

    def word_vectors(self, ids: Ints) -> Floats:
        vectors = self.words[ids].astype(np.float32)
        vectors *= self.word_scales[ids][..., None]
        return vectors

    def embed(self, sequences: Sequence[list[int]]) -> Floats:
        """The graph's input, for sequences of one length."""
        ids = np.array([self.opening + sequence + self.closing for sequence in sequences])
        return self.word_vectors(ids) + self.positions[: ids.shape[1]]

    def encode(self, sequences: Sequence[list[int]], layers: Sequence[int] = ()) -> Encoded:
        """A sequence longer than the window is read in even windows, whose vectors are averaged."""
        window = self.window
        if max(map(len, sequences), default=0) <= window:
            return self._encode_windows(sequences, layers)
        counts = [-(-len(ids) // window) or 1 for ids in sequences]
        windows = [
            ids[len(ids) * index // count : len(ids) * (index + 1) // count]
            for ids, count in zip(sequences, counts, strict=True)
            for index in range(count)
        ]
        parts, bounds = self._encode_windows(windows, layers), np.cumsum([0, *counts])
        means = np.add.reduceat(parts.pooled, bounds[:-1]) / np.array(counts, np.float32)[:, None]
        states = [np.concatenate(parts.states[start:end]) for start, end in pairwise(bounds) if layers]
        return Encoded(means, states)

    def _encode_windows(self, windows: Sequence[list[int]], layers: Sequence[int]) -> Encoded:
        session = self._session  # opened here, and not by several threads at once
        if len(windows) == 1:
            return self._encode_batch(session, windows, layers)
        pooled = np.empty((len(windows), self.width), np.float32)
        states: dict[int, Floats] = {}

        def run(batch: list[int]) -> None:
            encoded = self._encode_batch(session, [windows[position] for position in batch], layers)
            pooled[batch] = encoded.pooled
            states.update(zip(batch, encoded.states, strict=False))

        on_all_cores(run, equal_length_batches(map(len, windows)))
        return Encoded(pooled, [states[position] for position in range(len(states))])

    def _encode_batch(
        self, session: "InferenceSession", windows: Sequence[list[int]], layers: Sequence[int]
    ) -> Encoded:
        """The windows are of one length."""
        numbers = list({*layers, self.depth})
        outputs = session.run([f"layer_{number}" for number in numbers], {"embedded": self.embed(windows)})
        computed = dict(zip(numbers, outputs, strict=True))
        own = slice(len(self.opening), len(self.opening) + len(windows[0]))
        states = np.concatenate([computed[layer][:, own] for layer in layers], axis=2) if layers else ()
        return Encoded(self.pool(computed[self.depth]), list(states))

    def pool(self, states: Floats) -> Floats:
        """From the last layer's states to one vector for each text."""
        states = states[:, min(self.first_pooled, states.shape[1] - 1) :]
        if self.pooling == "mean":
            pooled = states.sum(axis=1) / states.shape[1]
        else:
            pooled = states[:, 0] if self.pooling == "cls" else states.max(axis=1)
        for projection in self.projections:
            pooled = projection(pooled)
        return pooled

    def shared(self) -> Self:
        for other in list(_IN_MEMORY):
            if isinstance(other, type(self)) and self._equals(other):
                return other
        _IN_MEMORY.add(self)
        return self

    def _equals(self, other: "Encoder") -> bool:
        one, two = pack(self), pack(other)
        return (one.root, one.files) == (two.root, two.files) and all(
            np.array_equal(array, two.arrays[name]) for name, array in one.arrays.items()
        )


def _symbol_vector(text: str, width: int) -> Floats:
    """A hash gives each symbol a direction, unlike any other and unlike all real texts."""
    symbols = {each for each in text if not each.isascii() and each not in "\ufe0f\u200d"} or {text}
    hashes = [np.frombuffer(shake_128(each.encode()).digest(width), np.int8) for each in symbols]
    return unit_rows(np.sum(hashes, axis=0, dtype=np.float32))


_IN_MEMORY: WeakSet[Encoder] = WeakSet()
