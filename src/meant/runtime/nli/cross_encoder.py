"""A network that reads a text and a hypothesis together, and says whether the one entails the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from meant.core.arrays import Floats
from meant.runtime.encoding.session import equal_length_batches, on_all_cores, open_session
from meant.runtime.storage.part import File, Part
from meant.runtime.text.tokenizing import open_tokenizer

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

_LONGEST_TOKEN = 16  # characters, on average over a window: more of a text than that is not even tokenised


@dataclass(eq=False, repr=False)
class PairTokenizer(Part, kind="pair-tokenizer"):
    file: File
    opening: list[int]
    middle: list[int]
    closing: list[int]
    window: int
    """How many tokens of a text and a hypothesis fit one pass, markers aside."""

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        return open_tokenizer(self.file)

    def head(self, text: str, room: int) -> tuple[list[int], int]:
        """The first `room` tokens of a text, and how many of its characters they cover."""
        start = text[: room * _LONGEST_TOKEN]
        tokens = self._tokenizer.encode(start, add_special_tokens=False)
        return tokens.ids[:room], tokens.offsets[room - 1][1] if len(tokens) > room else len(start)

    def claim(self, hypothesis: str) -> list[int]:
        return self.head(hypothesis, self.window // 2)[0]

    def join(self, text: list[int], hypothesis: list[int]) -> list[int]:
        return [*self.opening, *text, *self.middle, *hypothesis, *self.closing]


@dataclass(eq=False, repr=False)
class CrossEncoder(Part, kind="cross-encoder"):
    name: str
    tokenizer: PairTokenizer
    graph: File
    """From `ids`, with no padding, to `logits`, one of entailment for each pair."""

    @cached_property
    def _session(self) -> "InferenceSession":
        return open_session(self.graph.data)

    def logits(self, pairs: Sequence[list[int]]) -> Floats:
        session = self._session
        batches = equal_length_batches(map(len, pairs))
        found = on_all_cores(
            lambda batch: session.run(None, {"ids": np.array([pairs[at] for at in batch], np.int64)})[0],
            batches,
        )
        return np.concatenate(found)[np.argsort(np.concatenate(batches))]
