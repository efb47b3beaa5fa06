"""From texts to token ids."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from meant.runtime.storage.part import File

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

_MOST_WORDS = 30_000
_LONGEST_WORD = 24


def open_tokenizer(tokenizer: File) -> "Tokenizer":
    from tokenizers import Tokenizer

    opened = Tokenizer.from_buffer(tokenizer.data)
    opened.no_padding()
    opened.no_truncation()
    opened.encode_special_tokens = True  # a typed "[SEP]" is text, not a marker
    return opened


def with_offsets(tokenizer: "Tokenizer", texts: Sequence[str]) -> list["Encoding"]:
    if len(texts) == 1:  # waking the tokenizer's threads costs more than one text does
        return [tokenizer.encode(texts[0], add_special_tokens=False)]
    return tokenizer.encode_batch(texts, add_special_tokens=False)


class TokenIds(dict[str, list[int]]):
    """BERT's tokenizer reads each word alone, so the ids of the words that it has met are kept."""

    def __init__(self, tokenizer: "Tokenizer") -> None:
        self._tokenizer = tokenizer
        self.unknown = next(
            (at for at in map(tokenizer.token_to_id, ("[UNK]", "<unk>")) if at is not None), -1
        )
        steps = {type(step).__name__ for step in (tokenizer.normalizer, tokenizer.pre_tokenizer)}
        added = tokenizer.get_added_tokens_decoder().values()
        self._by_word = steps == {"BertNormalizer", "BertPreTokenizer"} and all(
            each.special for each in added
        )

    def of(self, texts: Sequence[str]) -> list[list[int]]:
        if self._by_word:
            return [list(chain.from_iterable(map(self.__getitem__, text.split(" ")))) for text in texts]
        if len(texts) == 1:
            return [self._encode(texts[0])]
        return [each.ids for each in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def __missing__(self, word: str) -> list[int]:
        ids = self._encode(word)
        if len(word) <= _LONGEST_WORD:
            if len(self) >= _MOST_WORDS:
                self.clear()
            self[word] = ids
        return ids

    def _encode(self, text: str) -> list[int]:
        return with_offsets(self._tokenizer, [text])[0].ids
