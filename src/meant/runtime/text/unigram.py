"""A Unigram (SentencePiece) tokenizer that opens quickly.

The tokenizers library builds a trie of the vocabulary, which for 250,000 pieces takes most of a second and
hundreds of megabytes. Here the pieces are a sorted list. The library still normalizes and splits the text.
"""

import json
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from math import inf
from typing import Any

import numpy as np
import safetensors.numpy

from meant.core.arrays import Ints
from meant.runtime.storage.part import File
from meant.runtime.text.word_cache import WordCache

SUFFIX = ".unigram"

_SEPARATOR = "\0"
_UNKNOWN_PENALTY = 10  # below the rarest piece's log probability, as in SentencePiece

Piece = tuple[int, int]
"""A token's id, and its number of characters in the normalized word."""
Span = tuple[int, int]


def compact(tokenizer: File) -> File:
    """A tokenizer.json in the form that `UnigramTokenizer` opens, or as it is if that cannot stand in."""
    from tokenizers import Tokenizer

    # The library's reading of a score can differ in the last bit, which decides ties.
    settings = json.loads(Tokenizer.from_buffer(tokenizer.data).to_str())
    if not _is_supported(settings):
        return tokenizer
    model = settings["model"]
    ids = {piece: at for at, (piece, _) in enumerate(model["vocab"])}
    pieces = sorted(ids)
    steps = {name: settings[name] for name in ("version", "normalizer", "pre_tokenizer")}
    steps["model"] = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
    arrays: dict[str, np.ndarray] = {
        "steps": np.frombuffer(json.dumps(steps).encode(), np.uint8),
        "pieces": np.frombuffer(_SEPARATOR.join(pieces).encode(), np.uint8),
        "ids": np.array([ids[piece] for piece in pieces], np.int32),
        "scores": np.array([model["vocab"][ids[piece]][1] for piece in pieces], np.float64),
        "unknown": np.array([model["unk_id"]], np.int32),
    }
    return File(SUFFIX, safetensors.numpy.save(arrays))


def _is_supported(settings: dict[str, Any]) -> bool:
    """Whether it is a plain Unigram model, and reads each word between spaces alone."""
    model, splits = settings["model"], (settings["pre_tokenizer"] or {}).get("pretokenizers", ())
    return (
        model["type"] == "Unigram"
        and model["unk_id"] is not None
        and not model["byte_fallback"]
        and not any(_SEPARATOR in piece for piece, _ in model["vocab"])
        and all(added["special"] for added in settings["added_tokens"])
        and (settings["normalizer"] or {}).get("type") in ("Precompiled", "NFKC")
        and [split["type"] for split in splits] == ["WhitespaceSplit", "Metaspace"]
        and splits[1]["prepend_scheme"] == "always"
    )


@dataclass
class Encoding:
    """One text's tokens."""

    ids: list[int]
    _words: list[str]
    _spans_of: WordCache[list[Span]]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def offsets(self) -> list[Span]:
        offsets, at = [], 0
        for word in self._words:
            offsets += [(at + start, at + end) for start, end in self._spans_of[word]]
            at += len(word) + 1
        return offsets


class UnigramTokenizer:
    """Has the members of `tokenizers.Tokenizer` that meant uses, with the same results, less markers."""

    def __init__(self, data: bytes) -> None:
        from tokenizers import Regex, Tokenizer, pre_tokenizers

        arrays = safetensors.numpy.load(data)
        steps = Tokenizer.from_buffer(arrays["steps"].tobytes())
        self.normalizer, self.pre_tokenizer = steps.normalizer, steps.pre_tokenizer
        self._by_character = pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated")
        self._pieces = arrays["pieces"].tobytes().decode().split(_SEPARATOR)
        self._ids, self._scores = arrays["ids"].data, arrays["scores"].data  # quicker to index than arrays
        self._unknown = int(arrays["unknown"][0])
        self._unknown_score = float(arrays["scores"].min()) - _UNKNOWN_PENALTY
        self._pieces_of, self._spans_of = WordCache(self._word_pieces), WordCache(self._word_spans)

    def encode(self, text: str, add_special_tokens: bool = False) -> Encoding:
        if add_special_tokens:
            raise NotImplementedError("An encoder adds its own opening and closing tokens.")
        words = text.split(" ")
        return Encoding(
            [token for word in words for token, _ in self._pieces_of[word]], words, self._spans_of
        )

    def encode_batch(self, texts: Sequence[str], add_special_tokens: bool = False) -> list[Encoding]:
        return [self.encode(text, add_special_tokens) for text in texts]

    encode_batch_fast = encode_batch

    def get_vocab(self) -> dict[str, int]:
        return dict(zip(self._pieces, self._ids, strict=True))

    def get_vocab_size(self) -> int:
        return len(self._positions)

    def token_to_id(self, token: str) -> int | None:
        at = bisect_left(self._pieces, token)
        return self._ids[at] if self._pieces[at : at + 1] == [token] else None

    def id_to_token(self, token: int) -> str | None:
        return self._pieces[self._positions[token]] if token < len(self._positions) else None

    @cached_property
    def _positions(self) -> Ints:
        """Where each id's piece lies in the sorted list."""
        ids = np.asarray(self._ids)
        positions = np.zeros(ids.max() + 1, np.int32)
        positions[ids] = np.arange(len(ids))
        return positions

    def _word_pieces(self, word: str) -> list[Piece]:
        parts = self.pre_tokenizer.pre_tokenize_str(self.normalizer.normalize_str(word))
        return [piece for part, _ in parts for piece in self._segment(part)]

    def _word_spans(self, word: str) -> list[Span]:
        """The characters of the word, as it was typed, that each of its pieces came from."""
        from tokenizers import PreTokenizedString

        parts = PreTokenizedString(f" {word}")  # the library misplaces spans if it drops the first character
        parts.normalize(self.normalizer.normalize)
        self.pre_tokenizer.pre_tokenize(parts)
        self._by_character.pre_tokenize(parts)
        spans = [span for _, span, _ in parts.get_splits(offset_referential="original", offset_type="char")]
        bounds = accumulate((length for _, length in self._pieces_of[word]), initial=0)
        return [(spans[start][0] - 1, spans[end - 1][1] - 1) for start, end in pairwise(bounds)]

    def _segment(self, word: str) -> list[Piece]:
        """The most probable pieces, by the Viterbi algorithm. A run of unknown characters is one piece."""
        pieces, unknown = self._pieces, self._unknown
        best = [0.0] + [-inf] * len(word)
        last = [(unknown, 1)] * len(best)
        for start in range(len(word)):
            at, unknown_score = 0, best[start] + self._unknown_score
            for end in range(start + 1, len(best)):
                part = word[start:end]
                at = bisect_left(pieces, part, at)
                if at == len(pieces) or not pieces[at].startswith(part):
                    break
                if pieces[at] == part and (score := best[start] + self._scores[at]) > best[end]:
                    best[end], last[end] = score, (self._ids[at], end - start)
            if unknown_score > best[start + 1]:
                best[start + 1], last[start + 1] = unknown_score, (unknown, 1)
        found: list[Piece] = []
        end = len(word)
        while end:
            token, length = last[end]
            end -= length
            if token == unknown and found and found[-1][0] == unknown:
                length += found.pop()[1]
            found.append((token, length))
        return found[::-1]
