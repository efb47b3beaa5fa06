"""Typos, refusals, opposites, chatter and several requests, on bots that have no example of any."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meant
from benchmarks.spoiling import with_chatter, with_typo
from meant.data import read


def slots(answer):
    return [(slot.name, slot.text) for slot in answer.slots]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("wher is my pracel", "parcel_status"),
        ("thnaks", "thank"),
        ("heeellooo", "greet"),
        ("the boilr is borken", "broken_boiler"),
        ("lockthe door", "lock_door"),
        ("thx", "thank"),
        ("qwrtp zxvbn", None),
        ("hjk", None),
    ],
)
def test_typos(house, text, intent):
    assert house.predict(text).intent == intent


def test_a_correction_is_reported_and_never_reaches_a_slot(bank):
    text = "trasnfer 40 euros to Olivya"
    answer = bank.predict(text)
    assert (answer.intent, slots(answer)) == (
        "transfer_money",
        [("amount", "40 euros"), ("recipient", "Olivya")],
    )
    (correction,) = bank.predict("whats my balnce").corrections[-1:]
    assert (correction.start, correction.end, correction.corrected) == (9, 15, "balance")


def test_a_real_word_is_not_corrected_into_another(bank):
    assert bank.predict("could you lend me some money for a car").corrections == []


def test_a_question_about_an_action_does_not_trigger_it(bank):
    assert bank.predict("did you block my card").intent is None


def test_typos_and_chatter_cost_little(bank, bank_test_file):
    rows = [each for each in read(bank_test_file).examples if each.intent]
    random = Random(0)

    def right(spoil):
        answers = bank.predict_many([spoil(row.text, random) for row in rows * 3])
        return sum(answer.intent == row.intent for answer, row in zip(answers, rows * 3, strict=True)) / len(
            answers
        )

    clean = right(lambda text, _: text)
    assert right(with_typo) >= clean - 0.06
    assert right(with_chatter) >= clean - 0.1


@pytest.mark.parametrize(
    ("text", "intent", "negated"),
    [
        ("do not lock the door", None, ["lock_door"]),
        ("pls dont turn off the fan", None, ["fan_off"]),
        ("There's no need to lock up.", None, ["lock_door"]),
        ("I'd rather you didn't turn on the fan", None, ["fan_on"]),
        ("never lock the back door", None, ["lock_door"]),
        ("don't cancel the cleaner", None, ["cancel_cleaner"]),
        ("I don't want a cup of tea, just tell me where the parcel is", "parcel_status", ["order_tea"]),
        ("don't turn on the fan but lock the door", "lock_door", ["fan_on"]),
        ("I don't need the cleaner any more", "cancel_cleaner", None),
        ("I'm going out but don't lock the door yet", None, ["lock_door"]),
        ("changed my plans dont lock the door", None, ["lock_door"]),
        ("Okay, sure. Don't lock the door.", None, ["lock_door"]),
        ("no tea please", None, ["order_tea"]),
        ("the boiler is not broken", None, ["broken_boiler"]),
        ("instead of booking a cleaner just lock up", "lock_door", None),
        ("the boiler doesn't work", "broken_boiler", []),
        ("I didn't get my parcel", "parcel_status", []),
        ("don't forget to lock the door", "lock_door", []),
        ("why don't you lock the door", "lock_door", []),
        ("I don't know where my parcel is", "parcel_status", []),
    ],
)
@pytest.mark.parametrize("reject", [None, 0])
def test_refusals(house, text, intent, negated, reject):
    answer = house.predict(text, reject=reject)
    assert answer.intent == intent
    assert answer.negated == negated or negated is None
    assert answer.intent not in answer.negated


def test_a_refused_value_is_no_slot_of_the_request_beside_it(bank):
    answer = bank.predict("don't send money to Olivia, send 20 euros to Noah")
    assert (answer.intent, slots(answer)) == (
        "transfer_money",
        [("amount", "20 euros"), ("recipient", "Noah")],
    )


def test_a_contrasted_value_is_no_slot(bank):
    assert slots(bank.predict("send it to Noah, not to Olivia")) == [("recipient", "Noah")]


def test_a_listed_word_is_no_typo(house):
    assert house.predict("a caravan").corrections == []


def test_a_live_text_heeds_a_refusal(house):
    reader = house.reader()
    answer = reader.feed("do not lock the door. ") or reader.finish()
    assert (answer.intent, answer.negated) == (None, ["lock_door"])


def test_other_languages_have_typos_and_refusals():
    intents = {
        "enviar": [
            "envía dinero a mi madre",
            "quiero hacer una transferencia",
            "manda el dinero",
            "transfiere",
        ],
        "saldo": ["cuál es mi saldo", "cuánto dinero tengo", "ver el saldo de mi cuenta", "mi saldo"],
        "tarjeta": ["mi tarjeta no funciona", "la tarjeta falla", "rechazaron mi tarjeta", "tarjeta rota"],
    }
    model = meant.train([{"text": text, "intent": name} for name, texts in intents.items() for text in texts])
    texts = ["no quiero hacer una transferencia", "no envíes el dinero", "mi sadlo", "no funciona la tarjeta"]
    assert [each.intent for each in model.predict_many(texts)] == [None, None, "saldo", "tarjeta"]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("that is not correct", "deny"),
        ("incorrect", "deny"),
        ("that's wrong", "deny"),
        ("doesn't sound good", "deny"),
        ("yes, why not", "affirm"),
        ("unlock the front door", None),
        ("did you lock the door", None),
        ("cancel my tea", None),
        ("switch off the fan on the landing", "fan_off"),
        ("can you put the fan on", "fan_on"),
    ],
)
def test_opposites(house, text, intent):
    assert house.predict(text).intent == intent


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Hi there, sorry to bother you. Any parcel yet? Thanks so much!", "parcel_status"),
        ("good morning no hot water thank you", "broken_boiler"),
        ("My sister visited and we watched football all night. Anyway, lock up.", "lock_door"),
        ("hello, yes", "affirm"),
        ("Hello, good morning!", "greet"),
        ("hello, what is the capital of Peru", None),
    ],
)
def test_chatter(house, text, intent):
    assert house.predict(text).intent == intent


def test_a_signature_is_no_slot(bank):
    assert slots(bank.predict("Please transfer 30 euros. Kind regards, Maria")) == [("amount", "30 euros")]


@pytest.mark.parametrize(
    ("text", "intent"),
    [("make a note to lock the door", "note"), ("russian caravan", "order_tea"), ("7", None), ("58", None)],
)
def test_a_value_does_not_steer_the_intent(house, text, intent):
    assert house.predict(text).intent == intent


def test_each_request_has_its_span_intent_and_slots(house):
    text = "turn off the kitchen fan and turn on the study fan, then lock the door"
    requests = house.predict(text, split=True).requests
    assert [(text[each.start : each.end], each.intent, slots(each)) for each in requests] == [
        ("turn off the kitchen fan", "fan_off", [("room", "kitchen")]),
        ("turn on the study fan", "fan_on", [("room", "study")]),
        ("lock the door", "lock_door", []),
    ]
    assert all(text[slot.start : slot.end] == slot.text for each in requests for slot in each.slots)


@pytest.mark.parametrize(
    ("text", "intents"),
    [
        ("make a note to buy bread and butter", ["note"]),
        ("the boiler is broken and the radiators are cold", ["broken_boiler"]),
        ("lock the door and explain quantum physics to me", ["lock_door", None]),
        ("lock the door and don't turn on the fan", ["lock_door", None]),
        ("Hi, lock the door, thanks", ["lock_door"]),
        (" ", []),
    ],
)
def test_what_counts_as_a_request(house, text, intents):
    assert [each.intent for each in house.predict(text, split=True).requests] == intents
    assert house.predict(text).requests is None


def test_explain_names_what_changed_the_answer(house):
    assert 'It read "pracel" as "parcel".' in meant.explain(house, "my pracel").notes
    refused = meant.explain(house, "do not lock the door")
    assert refused.notes[-1] == "Heeding the refusal changed the answer from lock_door to out-of-scope."
    assert refused.closest is None


WORDS = [
    "don't",
    "not",
    "no",
    "need",
    "to",
    ",",
    ".",
    "and",
    "then",
    "hi",
    "thanks",
    "İ",
    "ß",
    "lock",
    "teh",
    "door",
    "fan",
    "off",
    "Maria",
    "👍",
    "é́",
    "\n",
    "你好",
    "un",
]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join), min_size=1, max_size=4))
def test_any_message_gets_a_sound_answer_in_any_batch(house, texts):
    for text, answer in zip(texts, house.predict_many(texts, split=True), strict=True):
        alone = house.predict(text, split=True)
        assert (alone.intent, alone.negated, slots(alone)) == (answer.intent, answer.negated, slots(answer))
        assert alone.confidence == pytest.approx(answer.confidence, abs=1e-3)
        assert 0 <= answer.confidence <= 1
        assert answer.intent not in answer.negated
        assert all(text[each.start : each.end] == each.text for each in (*answer.slots, *answer.corrections))
        edges = [edge for each in answer.requests for edge in (each.start, each.end)]
        assert edges == sorted(edges)
