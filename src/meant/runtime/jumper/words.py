"""From a piece of text to the vectors that Jumper's filters slide over."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.core.text import readable
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.storage.part import File, Part
from meant.runtime.text.tokenizing import open_tokenizer

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_SPARE_ROWS = 1024
_PADDING = -1


@dataclass(eq=False, repr=False)
class WordTable(Part, kind="word-table"):
    """A pretrained encoder's token vectors. Training never changes them, so they say nothing of the data."""

    tokenizer_file: File
    vectors: Ints
    """In int8: the tokenizer's rows, spare rows for what it does not know, and a last row of zeros."""
    scales: Floats

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        spare = np.random.default_rng(0).integers(-127, 128, (_SPARE_ROWS + 1, encoder.token_width), np.int8)
        spare[_PADDING] = 0
        vectors = np.concatenate([encoder.words, spare])
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32))
        return cls(
            encoder.tokenizer_file, vectors, np.float32(encoder.token_width**0.5) / np.maximum(lengths, 1)
        )

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from tokenizers import Regex, normalizers

        # What `canonical` does, but here the tokenizer keeps track of the offsets.
        tokenizer = open_tokenizer(self.tokenizer_file)
        own = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
        steps = [normalizers.NFC(), normalizers.Replace(Regex(r"\s{2,}|[^\S ]"), " "), *own]
        tokenizer.normalizer = normalizers.Sequence(steps)
        return tokenizer

    @cached_property
    def _unknown(self) -> set[int | None]:
        return {self._tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")}

    def tokenize(self, piece: str) -> tuple[list[int], list[tuple[int, int]]]:
        """At least one row of the table, and the span of `piece` that each stands for."""
        tokens = self._tokenizer.encode(readable(piece), add_special_tokens=False)
        ids, spans = tokens.ids, tokens.offsets
        if not self._unknown.isdisjoint(ids):
            ids = [
                self._spare_row(piece[start:end]) if row in self._unknown else row
                for row, (start, end) in zip(ids, spans, strict=True)
            ]
        return (ids, spans) if ids else ([_PADDING], [(0, len(piece))])

    def look_up(self, pieces: Sequence[list[int]], width: int) -> tuple[Floats, Ints, Ints]:
        """The tokens' vectors, with zeros last; for each token, the rows of the window that it opens; and
        each piece's number of tokens. A window that runs past its piece is filled with the zeros.
        """
        counts = np.array([len(piece) for piece in pieces])
        ids = np.array([*(row for piece in pieces for row in piece), _PADDING])
        windows = np.arange(len(ids) - 1)[:, None] + np.arange(width)
        windows[windows >= counts.cumsum().repeat(counts)[:, None]] = len(ids) - 1
        return self.vectors[ids] * self.scales[ids, None], windows, counts

    def _spare_row(self, unknown: str) -> int:
        """Tells 👍 from 👎, though the tokenizer knows neither."""
        return _PADDING - 1 - zlib.crc32(unknown.encode(errors="replace")) % _SPARE_ROWS
