"""From texts to token ids."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, cast

from meant.runtime.storage.part import File
from meant.runtime.text import unigram
from meant.runtime.text.word_cache import WordCache

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer


def open_tokenizer(tokenizer: File) -> "Tokenizer":
    """A tokenizer that neither pads nor truncates."""
    from tokenizers import Tokenizer

    if tokenizer.suffix == unigram.SUFFIX:
        return cast("Tokenizer", unigram.UnigramTokenizer(tokenizer.data))
    opened = Tokenizer.from_buffer(tokenizer.data)
    opened.no_padding()
    opened.no_truncation()
    opened.encode_special_tokens = True  # a typed "[SEP]" is text, not a marker
    return opened


def with_offsets(tokenizer: "Tokenizer", texts: Sequence[str]) -> list["Encoding"]:
    if len(texts) == 1:  # waking the tokenizer's threads costs more than one text does
        return [tokenizer.encode(texts[0], add_special_tokens=False)]
    return tokenizer.encode_batch(texts, add_special_tokens=False)


class TokenIds:
    """Gives texts' token ids. BERT's tokenizer reads each word alone, so its words' ids are cached."""

    def __init__(self, tokenizer: "Tokenizer") -> None:
        self._tokenizer = tokenizer
        self._of_word = WordCache(partial(_ids, tokenizer))
        self.unknown = next(
            (at for at in map(tokenizer.token_to_id, ("[UNK]", "<unk>")) if at is not None), -1
        )
        steps = {type(step).__name__ for step in (tokenizer.normalizer, tokenizer.pre_tokenizer)}
        self._by_word = steps == {"BertNormalizer", "BertPreTokenizer"} and all(
            each.special for each in tokenizer.get_added_tokens_decoder().values()
        )

    def of(self, texts: Sequence[str]) -> list[list[int]]:
        if self._by_word:
            return [
                list(chain.from_iterable(map(self._of_word.__getitem__, text.split(" ")))) for text in texts
            ]
        if len(texts) == 1:
            return [_ids(self._tokenizer, texts[0])]
        return [each.ids for each in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]


def _ids(tokenizer: "Tokenizer", text: str) -> list[int]:
    return tokenizer.encode(text, add_special_tokens=False).ids
