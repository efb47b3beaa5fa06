"""A transformer sentence encoder in int8."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import shake_128
from typing import TYPE_CHECKING, Literal, Self
from weakref import WeakSet

import numpy as np

from meant.core.arrays import Floats, Ints, unit_rows
from meant.core.batches import batches
from meant.core.progress import progress
from meant.runtime.encoding.session import equal_length_batches, on_all_cores, open_session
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
    words: Ints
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

    @property
    def width(self) -> int:
        return self.words.shape[1]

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
        """Texts of nothing but unknown symbols would all get one vector, so their symbols' own is added."""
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
        return self.words[ids] * self.word_scales[ids][..., None]

    def embed(self, sequences: Sequence[list[int]]) -> Floats:
        """The graph's input, for sequences of one length."""
        ids = np.array([self.opening + sequence + self.closing for sequence in sequences])
        return self.word_vectors(ids) + self.positions[: ids.shape[1]]

    def encode(self, sequences: Sequence[list[int]], layers: Sequence[int] = ()) -> Encoded:
        """A sequence longer than the window is read in even windows, whose vectors are averaged."""
        owners, windows = [], []
        for owner, ids in enumerate(sequences):
            count = -(-len(ids) // self.window) or 1
            for index in range(count):
                owners.append(owner)
                windows.append(ids[len(ids) * index // count : len(ids) * (index + 1) // count])

        outputs = [f"layer_{layer}" for layer in dict.fromkeys((*layers, self.depth))]
        session = self._session
        pooled = np.empty((len(windows), self.width), np.float32)
        states: dict[int, Floats] = {}

        def run(batch: list[int]) -> None:
            embedded = self.embed([windows[position] for position in batch])
            computed = dict(zip(outputs, session.run(outputs, {"embedded": embedded}), strict=True))
            pooled[batch] = self.pool(computed[f"layer_{self.depth}"])
            if layers:
                own = slice(len(self.opening), embedded.shape[1] - len(self.closing))
                wanted = np.concatenate([computed[f"layer_{layer}"][:, own] for layer in layers], axis=2)
                states.update(zip(batch, wanted, strict=True))

        on_all_cores(run, equal_length_batches(map(len, windows)))
        ordered = [states[position] for position in range(len(states))]
        if len(windows) == len(sequences):
            return Encoded(pooled, ordered)
        counts = np.bincount(owners)
        starts = np.cumsum(counts) - counts
        means = np.add.reduceat(pooled, starts) / counts[:, None].astype(np.float32)
        spans = zip(starts, starts + counts, strict=True)
        return Encoded(means, [np.concatenate(ordered[start:end]) for start, end in spans if layers])

    def pool(self, states: Floats) -> Floats:
        if self.pooling == "cls":
            return states[:, 0]
        return states.max(axis=1) if self.pooling == "max" else states.sum(axis=1) / states.shape[1]

    def shared(self) -> Self:
        for other in list(_IN_MEMORY):
            if isinstance(other, type(self)) and self._equals(other):
                return other
        _IN_MEMORY.add(self)
        return self

    def _equals(self, other: "Encoder") -> bool:
        plain = ("name", "depth", "opening", "closing", "pooling", "baseline", "graph", "tokenizer_file")
        arrays = ("words", "word_scales", "positions")
        return all(getattr(self, name) == getattr(other, name) for name in plain) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in arrays
        )


def _symbol_vector(text: str, width: int) -> Floats:
    """A hash gives each symbol a direction, unlike any other and unlike all real texts."""
    symbols = {each for each in text if not each.isascii() and each not in "\ufe0f\u200d"} or {text}
    hashes = [np.frombuffer(shake_128(each.encode()).digest(width), np.int8) for each in symbols]
    return unit_rows(np.sum(hashes, axis=0, dtype=np.float32))


_IN_MEMORY: WeakSet[Encoder] = WeakSet()
