"""Whatever labelled or unlabelled traffic the user adds must help."""

from itertools import product

import numpy as np
import pytest

import meant
from meant.core.errors import DataError, UsageError
from meant.data import read
from meant.runtime.summary import Estimate

ASKS = [
    "I want to apply for",
    "how do I cancel",
    "what is the rate on",
    "can I get",
    "tell me the fee for",
    "is there",
]
PRODUCTS = ["a mortgage", "a car loan", "card insurance", "a pension", "an overdraft", "a student account"]
PRODUCTS += ["a share account", "travel insurance"]
UNSERVED = [f"{ask} {thing}" for ask, thing in product(ASKS, PRODUCTS)]


def labelled(texts, intent=None):
    return [{"text": text, "intent": intent} for text in texts]


@pytest.fixture(scope="module")
def examples(bank_file):
    return [{"text": each.text, "intent": each.intent} for each in read(bank_file).examples]


@pytest.fixture(scope="module")
def traffic(bank_test_file):
    served = [
        {"text": each.text, "intent": each.intent} for each in read(bank_test_file).examples if each.intent
    ]
    return served + labelled(UNSERVED)


@pytest.fixture(scope="module")
def plain(examples):
    return meant.train(examples)


def accuracy(model, rows):
    return meant.evaluate(model, rows).accuracy


@pytest.mark.parametrize("method", ["fast", "tfidf"])
def test_out_of_scope_dev_rows_set_the_threshold(examples, traffic, method):
    tuned = meant.train(examples, dev=traffic, method=method)
    assert tuned.decider.reject > 0.05
    assert "most accurate on" in tuned.summary.reject_reason
    assert accuracy(tuned, traffic) > meant.evaluate(tuned, traffic, reject=0.05).accuracy


@pytest.mark.parametrize("name", [None, "out_of_scope"])
def test_out_of_scope_examples_set_the_threshold_and_keep_their_name(examples, name):
    model = meant.train(examples + labelled(UNSERVED[::3], name))
    assert "16 of them out of scope" in model.summary.reject_reason
    assert model.predict("I would like to apply for a mortgage").intent == name


def test_a_given_share_stands(examples, traffic):
    model = meant.train(examples, dev=traffic, reject=0.02, method="tfidf")
    assert (model.decider.reject, model.summary.reject_reason) == (0.02, None)


def test_unlabelled_traffic_that_is_half_out_of_scope_does_no_harm(examples, traffic, plain):
    adapted = meant.train(examples, unlabelled=[row["text"] for row in traffic])
    assert accuracy(adapted, traffic) >= accuracy(plain, traffic) - 0.03


def test_a_list_of_files_is_read_and_not_learned_as_texts(examples, tmp_path):
    with pytest.raises(meant.MeantError, match=r"missing\.txt"):
        meant.train(examples, unlabelled=[str(tmp_path / "missing.txt")])


def test_confidence_allows_for_out_of_scope_texts_unless_nothing_is_rejected(plain):
    answered = [each for each in plain.predict_many(UNSERVED, reject=0.01) if each.intent]
    closed = plain.predict_many([each.text for each in answered], reject=0)
    assert len(answered) > 5
    assert np.mean([each.confidence for each in answered]) < 0.7 * np.mean(
        [each.confidence for each in closed]
    )


def test_precision_is_reached_on_the_labelled_traffic(examples, traffic):
    model = meant.train(examples, dev=traffic, precision=0.9)
    pairs = zip(model.predict_many(row["text"] for row in traffic), traffic, strict=True)
    right = [answer.intent == row["intent"] for answer, row in pairs if answer.intent]
    assert np.mean(right) >= 0.87
    assert len(right) >= 10


def test_precision_says_how_many_rows_it_needs(toy_rows):
    with pytest.raises(DataError, match="at least 100 rows of labelled traffic"):
        meant.train(toy_rows, method="tfidf", precision=0.95)
    with pytest.raises(UsageError, match="not both"):
        meant.train(toy_rows, precision=0.9, reject=0.1)


def test_few_examples_give_a_wide_interval():
    assert Estimate(1.0, 6, []).interval() == pytest.approx((0.61, 1), abs=0.005)
    assert Estimate(0.9, 1000, []).interval() == pytest.approx((0.880, 0.917), abs=0.001)
