"""The quick Unigram tokenizer against the tokenizers library, on the multilingual encoder's vocabulary."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from meant.core.text import canonical
from meant.fitting.encoders import ENGLISH, MULTILINGUAL, load_encoder
from meant.fitting.encoders.hub import locate
from meant.fitting.encoders.sentences import calibration_sentences
from meant.runtime.storage.part import File
from meant.runtime.text import unigram
from meant.runtime.text.tokenizing import open_tokenizer

ODD = [
    "<s>",
    "<unk>",
    "▁",
    "ﬁ",
    "ﷺ",
    "①",
    "\u200b",
    " \x8f",
    " \u0301",
    "\U0001d800\U0001d801",
    "!" * 10,
    "a" * 40,
    " ",
]
PARTS = (
    st.text(max_size=4) | st.sampled_from(ODD) | st.sampled_from(" ".join(calibration_sentences()).split())
)


def library_file(source):
    return File(".json", (locate(source) / "tokenizer.json").read_bytes())


@pytest.fixture(scope="module")
def both():
    quick = load_encoder(MULTILINGUAL).tokenizer
    assert isinstance(quick, unigram.UnigramTokenizer)
    return quick, open_tokenizer(library_file(MULTILINGUAL))


def test_ids_and_offsets_are_the_librarys(both):
    @settings(derandomize=True, max_examples=300, deadline=None)
    @given(st.lists(PARTS, max_size=8).map("".join))
    @example(" ".join(calibration_sentences()))
    def check(text):
        text = canonical(f"So {text}")  # the library misplaces spans if it drops the first character
        found, expected = (tokenizer.encode(text, add_special_tokens=False) for tokenizer in both)
        assert (found.ids, found.offsets) == (expected.ids, expected.offsets)

    check()


def test_the_vocabulary_is_whole(both):
    quick, library = both
    assert quick.get_vocab() == library.get_vocab()
    assert quick.get_vocab_size() == library.get_vocab_size()
    for token in ("▁casa", "<unk>", "天气", "no such token", "\U0010ffff"):
        assert quick.token_to_id(token) == library.token_to_id(token)
    for token in (0, 777, 250_001, 250_002):
        assert quick.id_to_token(token) == library.id_to_token(token)


def test_another_kind_of_tokenizer_is_left_as_it_is():
    assert unigram.compact(library_file(ENGLISH)) == library_file(ENGLISH)
