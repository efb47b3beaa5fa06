"""What someone who holds a model can recover from its n-grams and its vocabulary."""

from dataclasses import replace

import numpy as np
import pytest

import meant
from meant.runtime.messages.vocabulary import Vocabulary
from meant.runtime.text.ngrams import Hasher, Ngrams

SECRETS = ["my pin is {}", "the code was {} I think", "write to {} about it", "my password is {}", "see {}"]
ONE = ["4827", "90 31 75", "zora.quill@hedgemail.org", "kestrel77", "https://files.example/u/zquill"]
OTHER = ["1560", "22 84 06", "ben@ox.net", "9marmots", "www.example.net/private"]


def with_secrets(rows, values):
    return rows + [
        {"text": text.format(value), "intent": "account"} for text, value in zip(SECRETS, values, strict=True)
    ]


@pytest.mark.parametrize("method", ["fast", "tfidf"])
def test_the_kept_buckets_are_the_same_whatever_the_secrets(toy_rows, method):
    one, other = (meant.train(with_secrets(toy_rows, values), method=method) for values in (ONE, OTHER))
    kept, also_kept = (next(each.parts(Ngrams)) for each in (one, other))
    assert kept.buckets.tolist() == also_kept.buckets.tolist()
    assert kept.idf.tolist() == also_kept.idf.tolist()


def test_a_name_in_one_row_cannot_be_chained_together(toy_rows):
    ngrams = next(meant.train([*toy_rows, {"text": "ask Zquillvord", "intent": "music"}]).parts(Ngrams))
    assert np.isin(ngrams.hasher.count(["zquillvord"]).buckets, ngrams.buckets).mean() < 0.4


def test_trying_every_pin_finds_nothing(toy_rows):
    pins = [f"{number:04}" for number in range(10_000)]

    def found(hasher, kept):
        counts = replace(hasher, masks={}).count([f"my pin is {pin}" for pin in pins])
        misses = np.bincount(counts.owners, ~np.isin(counts.buckets, kept))
        return [pins[at] for at in np.flatnonzero(misses == 0)]

    unmasked = Hasher(masks={})
    assert found(unmasked, unmasked.count(["my pin is 4827"]).buckets) == ["4827"]
    ngrams = next(meant.train(with_secrets(toy_rows, ONE), method="tfidf").parts(Ngrams))
    assert found(ngrams.hasher, ngrams.buckets) == ["0000"]


def test_the_spelling_corrector_holds_no_word_of_one_row_that_the_encoder_lacks(toy_rows):
    rows = [
        {"text": text, "intent": "music"} for text in ("play zquillington", "play grimbly", "more grimbly")
    ]
    vocabulary = next(meant.train(toy_rows + rows).parts(Vocabulary))
    assert (vocabulary.count("zquillington"), vocabulary.count("grimbly"), vocabulary.count("jazz")) == (
        0,
        2,
        1,
    )
    assert "grimbly" not in vocabulary.public_words
