"""Slots end to end, on real models."""

import json
import logging
import random
import string
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meant
from meant.core.errors import DataError
from meant.runtime.predictor import Request
from meant.runtime.slots import explain_matches
from tests.slots.marked import found, row, rows, train

SENTENCES = Path(__file__).with_name("bank_sentences.yml")


TRAVEL = rows(
    fly=[
        "fly from [Paris](origin:city) to [Rome](target:city)",
        "a flight to [Oslo](target:city) from [Madrid](origin:city) in [economy](cabin)",
        "I need to get to [Vienna](target:city)",
        "book [business](cabin) from [Rome](origin:city) to [New Delhi](target:city)",
        "any planes leaving [Cairo](origin:city) tonight",
        "get me to [Paris](target:city) in [first](cabin), please",
        "flights from [Oslo](origin:city)",
        "to [Madrid](target:city) from [Vienna](origin:city) in [coach](cabin)",
        "I want a nice flight to [Cairo](target:city)",
    ],
    cancel=["cancel booking [AB-1234](code)", "drop my reservation [XY-9876](code) now", "cancel my trip"],
    greet=["hello", "hi there", "good morning", "have a nice day"],
)
CITIES = {
    "Reykjavik": ["RKV"],
    "São Paulo": [],
    "Nice": [],
    "Leeds": [],
    "San Francisco": ["frisco"],
    "US": [],
}


@pytest.fixture(scope="module")
def travel(tmp_path_factory):
    dice = random.Random(0)
    towns = {"".join(dice.choices(string.ascii_lowercase, k=11)).title(): [] for _ in range(20_000)}
    model = train(
        tmp_path_factory.mktemp("travel"),
        TRAVEL,
        lookups={
            "city": {"values": CITIES | towns},
            "cabin": {
                "values": {"economy": [], "business": [], "premium": ["extra legroom"]},
                "closed": True,
            },
            "airline": ["Blue Heron"],
        },
        synonyms={"Rome": ["the eternal city"]},
        patterns={"code": r"[A-Z]{2}-\d{4}", "greet": r"h(i|ello)", "ticket": [r"#\d+", "(x+x+)+y"]},
    )
    return model, list(towns)


def test_the_example_bot_finds_new_values(bank):
    assert meant.evaluate(bank, SENTENCES).slots.f1 > 0.88
    assert found(bank, "send $25 to Olivia") == [("amount", "$25"), ("recipient", "Olivia")]
    assert found(bank, "any branch in Edinbrugh") == [("city", "Edinburgh")]
    moved = bank.predict("move 40 euros from savings to checking").slots
    assert [(slot.text, slot.role) for slot in moved] == [
        ("40 euros", None),
        ("savings", "from"),
        ("checking", "to"),
    ]
    assert all(0.5 < slot.confidence <= 1 for slot in moved)


@pytest.mark.parametrize(
    "text",
    ["Send $20 to Tom. She needs it", "Hello. She wants me to send $5", "Pay $9 to Tom! He is waiting"],
)
def test_a_pronoun_that_opens_a_sentence_is_no_name(bank, text):
    slots = found(bank, text, intents=["transfer_money"])
    assert [value for name, value in slots if name == "recipient"] == ["Tom"] * ("Tom" in text)


def test_dev_rows_move_the_confidences_and_no_slot():
    names = ["Lima", "Kyiv", "Bern", "Doha", "Riga", "Baku", "Apia", "Male", "Suva", "Lome"]
    frames = ["please fly me to [{}](target:city)", "one ticket from [{}](origin:city)"]
    right = rows(fly=[frame.format(name) for frame in frames for name in names])
    wrong = [each | {"slots": [each["slots"][0] | {"name": "other"}]} for each in right]
    (higher,), (lower,) = (
        meant.train(TRAVEL, dev=dev).predict("fly to Lisbon").slots for dev in (right, wrong)
    )
    assert (higher.name, higher.text) == (lower.name, lower.text) == ("target", "Lisbon")
    assert higher.confidence > lower.confidence + 0.2


def test_a_slot_stays_out_of_intents_that_lack_it(bank):
    assert found(bank, "send $25 to Olivia", intents=["greet"]) == []
    assert found(bank, "hello from Seattle", intents=["greet"]) == []


@pytest.mark.parametrize("before", ["😀👩‍👩‍👧 ", "İß ", "\n  \t", normalize("NFD", "café "), "\x00\ud800 "])
def test_offsets_count_the_code_points_as_given(bank, before):
    text = f"{before}find an atm in  San\u00a0Francisco\n"
    (slot,) = (slot for slot in bank.predict(text).slots if slot.value == "San Francisco")
    assert slot.text == text[slot.start : slot.end] == "San\u00a0Francisco"


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.lists(
        st.text(max_size=6) | st.sampled_from(["send ", "$5", " to ", "Leeds", "e\u0301", " ", "\u200b"])
    )
)
def test_slots_slice_any_text(bank, pieces):
    text, done = "".join(pieces), 0
    for slot in bank.predict(text, intents=["transfer_money"]).slots:
        assert done <= slot.start < slot.end <= len(text)
        assert slot.text == text[slot.start : slot.end]
        assert 0 <= slot.confidence <= 1
        done = slot.end


def test_the_same_slots_alone_in_a_batch_in_threads_and_after_saving(bank, bank_folder):
    texts = ["\u200b", *(each.text for each in meant.data.read(SENTENCES).examples), "\u0301", "hi"]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(bank.predict, texts))
    together = meant.load(bank_folder).predict_many(texts[::-1] * 3)[::-1]
    for one, other in zip(alone, together, strict=False):
        assert [(slot.name, slot.start, slot.end) for slot in one.slots] == [
            (slot.name, slot.start, slot.end) for slot in other.slots
        ]
        assert [slot.confidence for slot in one.slots] == pytest.approx(
            [slot.confidence for slot in other.slots], abs=1e-3
        )


def test_every_likely_intent_brings_its_slots(bank):
    classifier = bank.predictor.inner
    tagger, encoder, text = (
        classifier.tagger,
        classifier.encoder,
        "freeze my debit card and send $25 to Olivia",
    )
    tokens = encoder.tokenizer.encode_batch([text], add_special_tokens=False)
    states = encoder.encode([tokens[0].ids], tagger.layers).states

    def names(**likely):
        probabilities = np.array([[likely.get(intent, 0) for intent in bank.intents]])
        return [slot.name for slot in tagger.tag([text], [text], tokens, states, probabilities, Request())[0]]

    assert names(block_card=0.9, transfer_money=0.6) == ["card", "amount", "recipient"]
    assert names(block_card=0.45, transfer_money=0.4) == ["card"]


def test_slots_past_the_encoders_window(bank):
    text = "well, " * 600 + "is there a branch in Edinburgh"
    assert ("city", "Edinburgh") in found(bank, text)


def test_the_folder_holds_no_slot_text(bank_folder):
    saved = b"".join(path.read_bytes().lower() for path in bank_folder.iterdir())
    assert b"edinburgh" in saved
    assert not any(word in saved for word in (b"okafor", b"adeyemi", b"fitclub", b"482913"))


@pytest.mark.parametrize(
    ("text", "slots"),
    [
        ("fly from reykjavik to sao paulo", [("origin", "Reykjavik"), ("target", "São Paulo")]),
        ("a flight to frisco from RKV", [("target", "San Francisco"), ("origin", "Reykjavik")]),
        ("fly to San Fransisco", [("target", "San Francisco")]),
        ("flights from Reykjavk", [("origin", "Reykjavik")]),
        ("fly to the eternal city", [("target", "Rome")]),
        ("fly to the etrenal city", [("target", "Rome")]),
        ("fly to Lisbon", [("target", "Lisbon")]),
        ("my boss needs a flight to Oslo", [("target", "Oslo")]),
        ("book us a flight to Oslo", [("target", "Oslo")]),
        ("have a nice day", []),
        ("fly to Oslo with extra legroom", [("target", "Oslo"), ("cabin", "premium")]),
        ("fly to Oslo in coach", [("target", "Oslo"), ("cabin", "coach")]),
        ("fly to Oslo in steerage", [("target", "Oslo")]),
        ("cancel booking QQ-5555", [("code", "QQ-5555")]),
        ("cancel booking qq-5555", [("code", "qq-5555")]),
        ("hello Blue Heron, about #42", [("airline", "Blue Heron"), ("ticket", "#42")]),
    ],
)
def test_lists_patterns_and_context(travel, text, slots):
    assert found(travel[0], text, intents=["fly"] if "fl" in text else None) == slots


def test_a_pattern_matches_whole_numbers_only(travel):
    assert [note.text for note in explain_matches(travel[0], "cancel QQ-55556 and QQ-5555")] == ["QQ-5555"]


def test_a_long_lookup_is_exact(travel):
    model, towns = travel
    for town in towns[::1000]:
        for typed in (town.lower(), town[:4] + town[5:]):
            (slot,) = model.predict(f"fly to {typed}").slots
            assert (slot.name, slot.entity, slot.text, slot.value) == ("target", "city", typed, town)


def test_a_pattern_cannot_hang_a_prediction(tmp_path, toy_rows, caplog):
    model = train(tmp_path, toy_rows, patterns={"slow": "(a|aa)+$", "zip": r"\d{5}"})
    assert found(model, "a" * 80 + "! rain in 90210") == [("zip", "90210")]
    assert "'slow' took too long" in caplog.text

    model = train(tmp_path, [*toy_rows, row("a" * 80 + "!", "music")], patterns={"slow": "(a|aa)+$"})
    assert "its patterns are not used" in caplog.text
    assert found(model, "aa") == []


def test_no_tagger_where_nothing_gives_slots(tmp_path, toy_rows):
    model = train(tmp_path, toy_rows, patterns={"music": "play"}, synonyms={"song": ["tune"]})
    model.save(tmp_path / "model")
    assert "slot-tagger" not in (tmp_path / "model" / "meant.json").read_text()


def test_symbols_and_the_edges_of_words():
    examples = rows(
        route=[
            "send it to [R&D - Tools](team)",
            "pass this to [Sales](team), please",
            "give it to [Ann](person)'s manager",
            "the Annual plan is for [Ann](person)",
            "valid from[3Mar](day)",
        ],
        add=["what is [12 + 5](sum)", "work out [7 * 3](sum)", "tell me [9 - 1](sum) now"],
    )
    model = meant.train(examples)
    for example in examples:
        spans = [(slot.start, slot.end, slot.name) for slot in model.predict(example["text"]).slots]
        assert spans == [(slot["start"], slot["end"], slot["name"]) for slot in example["slots"]]
    assert found(model, "what is 31 + 8") == [("sum", "31 + 8")]
    assert [slot.text for slot in model.predict("give it to Bob's manager").slots] == ["Bob"]


def test_scripts_without_spaces_and_with_vowel_signs():
    cities, towns = ["北京", "上海", "广州", "哈尔滨", "深圳"], ["दिल्ली", "मुंबई", "पुणे", "जयपुर"]
    model = meant.train(
        rows(
            go=[
                each.format(city)
                for city in cities
                for each in ("我想去[{}](city)旅游", "订一张到[{}](city)的票")
            ],
            weather=[
                each.format(town)
                for town in towns
                for each in ("[{}](city) में मौसम कैसा है", "कल [{}](city) का मौसम")
            ],
        )
    )
    assert found(model, "我想去成都旅游") == [("city", "成都")]
    assert found(model, "चेन्नई में मौसम कैसा है") == [("city", "चेन्नई")]


def test_slots_joined_to_other_letters():
    things = ["milk", "bread", "cheese", "apple", "butter", "honey"]
    model = meant.train(
        rows(buy=[f"order one [{thing}](item)box" for thing in things], greet=["hi", "hello"])
    )
    assert found(model, "order one lemonbox") == [("item", "lemon")]


def test_odd_spans_are_reported_and_do_not_stop_training(tmp_path, caplog):
    overlapping = row("fly to [New York](city)", "fly")
    overlapping["slots"].insert(0, {"start": 11, "end": 15, "name": "town"})
    long = row("so, " * 300 + "fly to [Oslo](city)" + " yes" * 200, "fly")
    odd = rows(fly=["fly to [Rom](city)e", "fly[ ](city)away"])
    with caplog.at_level(logging.WARNING):
        model = train(tmp_path, [overlapping, *odd, long, row("[Bob](name) is here", None)])
    assert "data.jsonl:1: the spans 'city' ('New York') and 'town' ('York') overlap" in caplog.text
    assert "data.jsonl:2: the span 'Rom' starts or ends inside a word" in caplog.text
    assert "data.jsonl:3: the span 'city' holds only white space" in caplog.text
    assert found(model, "fly to New York") == [("city", "New York")]


def test_a_span_outside_its_text_is_an_error(tmp_path):
    outside = {"text": "hi", "intent": "greet", "slots": [{"start": 1, "end": 9, "name": "x"}]}
    with pytest.raises(DataError, match=r"data\.jsonl:2"):
        train(tmp_path, [TRAVEL[0], outside])


def test_predict_marks_slots_and_evaluate_scores_them(run, bank_folder):
    assert "[Olivia]" in run("predict", bank_folder, "send $25 to Olivia").stdout
    figures = json.loads(run("evaluate", bank_folder, SENTENCES, "--json").stdout)["slots"]
    assert figures["per_slot"]["amount"]["f1"] > 0.8
    assert 0.7 < figures["sentence_accuracy"] <= 1
