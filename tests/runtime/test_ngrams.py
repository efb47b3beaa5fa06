import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.core.text import canonical, is_blank, printable, readable
from meant.fitting.ngrams import fit_ngrams, ngram_matrix
from meant.runtime.text.ngrams import Hasher

count_ngrams = Hasher().count

any_text = st.text(st.characters(exclude_categories=()), max_size=30)
quick = settings(max_examples=100, deadline=None, derandomize=True)


@quick
@given(any_text)
def test_forms_of_a_text(text):
    assert len(readable(text)) == len(text)
    assert canonical(f" {text}\n").encode() == canonical(text).encode()
    assert canonical(canonical(f"{text}\u1ffd")) == canonical(f"{text}\u1ffd")
    assert is_blank(text) == (canonical(text) == "")
    assert "\x1b" not in printable(f"\x1b{text}")


@quick
@given(st.lists(any_text.map(canonical), min_size=1, max_size=5))
def test_a_text_has_the_same_ngrams_in_any_batch(texts):
    together = count_ngrams(texts)
    for number, text in enumerate(texts):
        alone = count_ngrams([text])
        assert together.buckets[together.owners == number].tolist() == alone.buckets.tolist()
        assert together.counts[together.owners == number].tolist() == alone.counts.tolist()


def test_unknown_ngrams_shorten_a_vector():
    ngrams = fit_ngrams(["block my card", "card lost"], columns=3)
    lengths = np.linalg.norm(
        ngram_matrix(ngrams, ["block my card", "block my zebra", "ωωω"]).toarray(), axis=1
    )
    assert lengths[0] == pytest.approx(1)
    assert 0.3 < lengths[1] < 0.9
    assert lengths[2] == 0


def test_a_card_number_leaves_no_trace():
    one, other = (
        count_ngrams([f"card {number}"]) for number in ("4417 1234 5678 9113", "5500-0000-2222-0004")
    )
    assert one.buckets.tolist() == other.buckets.tolist()
