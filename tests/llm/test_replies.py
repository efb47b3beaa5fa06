import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.runtime.llm.prompt import quoted
from meant.runtime.llm.reply import LabelReader, Reply, parse_completion
from tests.llm.fake import completion

NAMES = ["card", "card_lost", "PlayMusic", "faq/hours", "no", "C", "C++", "A", "a", "👍"]
READER = LabelReader(dict.fromkeys(NAMES, "") | {"dispute": "payments that I cannot explain"})


def read(content, ending="stop"):
    return READER.label_in(parse_completion(completion(content, ending).body))


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ('{"intent": "card_lost"}', "card_lost"),
        ('```json\n{"label": "card", "reason": "not card_lost"}\n```', "card"),
        ('{"intent": "Card Lost"}', "card_lost"),
        ('{"intent": "\\ud83d\\udc4d"}', "👍"),
        ("card", "card"),
        ("a", "a"),
        ("c++", "C++"),
        ('"play music".', "PlayMusic"),
        ("**FAQ/hours**", "faq/hours"),
        ("card_lost (it was stolen)", "card_lost"),
        ("card_lost - the wallet is gone", "card_lost"),
        ("PlayMusic because they want songs", "PlayMusic"),
        ("dispute: payments that I cannot explain", "dispute"),
        ("Intent: card_lost", "card_lost"),
        ('The intent of this text is "card_lost".', "card_lost"),
        ("<think>card? No, PlayMusic.</think>\ncard_lost", "card_lost"),
    ],
)
def test_what_is_plainly_one_label_is_mapped(content, label):
    assert read(content) == label


@pytest.mark.parametrize(
    "content",
    [
        "",
        '{"intent": "out-of-scope"}',
        '{"intent": null}',
        '{"intent": ["card", "dispute"]}',
        '{"intent": "card"} {"intent": "dispute"}',
        '{"intent": "card_stolen"}',
        '{"text": "card_lost"}',
        "card lost abroad",
        "card-declined",
        "card.declined",
        "card/declined",
        "card_lost or dispute",
        "card_lost, dispute",
        "card_lost?",
        "not card_lost",
        "The intent is not card_lost.",
        "card_lost: this does not fit",
        "Out of scope (closest: card_lost)",
        "No, I cannot help with that.",
        "I'm sorry that you lost your card.",
        "I can play music for you!",
        "<think>It must be card_lost",
    ],
)
def test_anything_else_is_null(content):
    assert read(content) is None


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ('{"intent": "card_lost", "reason": "the cust', "card_lost"),
        ("card_lost because the cust", "card_lost"),
        ("card_lost", "card_lost"),
        ('{"intent": "card', None),
        ('{"intent": "card_lo', None),
        ("card", None),
        ("card_", None),
    ],
)
def test_a_cut_off_reply_counts_only_if_its_label_is_whole(content, label):
    assert read(content, "length") == label


def test_a_refusal_is_null():
    assert READER.label_in(parse_completion({"choices": [{"message": {"refusal": "card"}}]})) is None


def test_probability_is_that_of_the_label_alone():
    tokens = (('{"intent": "', -5.0), ("card", -0.5), ('_lost"', -0.25), ("}", -3.0))
    assert Reply("", tokens=tokens).probability("card_lost") == pytest.approx(0.4724, abs=1e-4)
    assert Reply("").probability("card_lost") is None


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.text(min_size=1, max_size=8), min_size=1, max_size=4, unique=True), st.text(), st.booleans()
)
def test_any_label_survives_the_round_trip_and_none_is_invented(labels, noise, cut_off):
    reader = LabelReader(dict.fromkeys(labels, ""))
    for label in labels:
        assert json.loads(quoted(label)) == label
        assert reader.label_in(Reply(f'{{"intent": {quoted(label)}}}')) == label
    assert reader.label_in(Reply(noise + labels[0], cut_off)) in (None, *labels)
