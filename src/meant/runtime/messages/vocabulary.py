"""Which words the examples have, without holding any private one."""

from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

from meant.core.arrays import Ints
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.storage.part import Part


def word_hash(word: str) -> int:
    return crc32(word.encode()) >> 1


@dataclass(eq=False, repr=False)
class Vocabulary(Part, kind="vocabulary"):
    """The examples' words in lower case, as ids of the encoder's public vocabulary or as hashes."""

    encoder: Encoder
    word_prefix: str
    """What the tokenizer puts before a token that starts a word."""
    ids: Ints
    counts: Ints
    """In how many rows each of `ids` stands."""
    hashes: Ints
    """Of the words that the encoder lacks and that several rows share."""

    @cached_property
    def public_words(self) -> dict[str, int]:
        """The words of `ids`, with their counts."""
        tokens = map(self.encoder.tokenizer.id_to_token, self.ids.tolist())
        words = ((token or "").removeprefix(self.word_prefix) for token in tokens)
        return dict(zip(words, self.counts.tolist(), strict=True))

    @cached_property
    def _hashes(self) -> frozenset[int]:
        return frozenset(self.hashes.tolist())

    def count(self, word: str) -> int:
        """In about how many rows the word stands. It is 0 for a private word of a single row."""
        return self.public_words.get(word) or 2 * (word_hash(word) in self._hashes)

    def rank(self, word: str) -> int | None:
        """The word's place in the encoder's vocabulary, which lists the commonest first."""
        return self.encoder.tokenizer.token_to_id(self.word_prefix + word)
