import random
import tracemalloc
import unicodedata
from itertools import product

import pandas
import pytest

import meant
from meant.core.errors import DataError, ModelError, UsageError
from meant.data import read
from meant.fitting.encoders import ENGLISH, MULTILINGUAL

CORE_METHODS = ["fast", "tfidf", "embedding"]


def rows(**intents):
    return [{"text": text, "intent": intent} for intent, texts in intents.items() for text in texts]


@pytest.fixture(scope="module")
def plain_bank(bank_file):
    return [{"text": each.text, "intent": each.intent} for each in read(bank_file).examples]


def test_the_example_bot_answers_and_rejects(bank, bank_test_file):
    result = meant.evaluate(bank, bank_test_file)
    assert result.closed_set_accuracy >= 0.85
    assert result.out_of_scope.recall >= 0.7


@pytest.mark.parametrize("method", CORE_METHODS)
def test_keyboard_mash_is_null_on_a_bot_of_three_intents(method):
    data = rows(
        greet=["hi", "hello", "hey", "good morning", "hey there", "yo"],
        goodbye=["bye", "goodbye", "see you", "cu later", "good night", "ciao"],
        order=["I want a pizza", "order food", "get me a burger", "one coffee please", "I'd like fries"],
    )
    junk = ["asdfgh", "qwpoeiru zxmcnv", "jkljkl", "sdkfjhsdf", "xcvbnm,", "q", "z", "p", "ж"]
    model = meant.train(data, method=method)
    assert [each.text for each in model.predict_many(junk) if each.intent] == []
    assert model.predict("hello there").intent == "greet"


def test_spacing_quotes_and_accents_change_nothing(bank):
    text = "I can't pay at the café"
    forms = [f"  {text} ", f"{text}\n", text.replace("'", "’"), unicodedata.normalize("NFD", text)]
    assert {(each.intent, each.confidence) for each in bank.predict_many([text, *forms])} == {
        ("card_declined", bank.predict(text).confidence)
    }


def test_a_training_sentence_gets_its_intent_with_confidence(bank, plain_bank):
    answers = bank.predict_many(row["text"] for row in plain_bank)
    assert [each.intent for each in answers] == [row["intent"] for row in plain_bank]
    assert min(each.confidence for each in answers) > 0.9


@pytest.mark.parametrize("method", ["fast", "tfidf"])
def test_emoji_that_the_tokenizer_lacks_are_learned(method, toy_rows):
    model = meant.train(
        toy_rows + rows(affirm=["👍", "yes", "sure"], deny=["👎", "no", "nope"]), method=method
    )
    assert [each.intent for each in model.predict_many(["👍", "👎"])] == ["affirm", "deny"]


def test_says_which_intents_it_could_not_evaluate(toy_rows):
    model = meant.train(toy_rows + rows(food=["order a pizza"]))
    assert model.summary.estimate.untested == ["food"]
    assert model.predict("I want to order pizza").intent == "food"
    assert meant.train(toy_rows[:6]).summary.estimate is None


def test_one_text_under_two_labels_is_reported_with_both_places(toy_rows, caplog):
    meant.train(toy_rows + rows(music=["Will it rain today"]))
    assert "weather at row 1 and music at row 19" in caplog.text


def test_repeats_do_not_flatter_the_estimate(plain_bank):
    assert meant.train(plain_bank * 3).summary.estimate == meant.train(plain_bank).summary.estimate


def test_order_changes_nothing_and_label_names_little(plain_bank, bank_test_file):
    tests = read(bank_test_file).examples
    texts = [each.text for each in tests]
    answers = meant.train(plain_bank).predict_many(texts)
    assert meant.train(random.Random(0).sample(plain_bank, len(plain_bank))).predict_many(texts) == answers

    codes = {intent: f"k{number}" for number, intent in enumerate({row["intent"]: 0 for row in plain_bank})}
    renamed = meant.train([row | {"intent": codes[row["intent"]]} for row in plain_bank]).predict_many(texts)
    changed = [
        test.text
        for test, one, other in zip(tests, answers, renamed, strict=True)
        if test.intent and codes[one.ranking[0].intent] != other.ranking[0].intent
    ]
    assert len(changed) <= 2


def test_out_of_scope_rows_help(plain_bank):
    near = ["I want to apply for a mortgage", "what are your mortgage rates", "can I get a loan for a house"]
    asked = "what rate do you offer on a mortgage"
    assert meant.train(plain_bank).predict(asked).intent is not None
    assert (
        meant.train(plain_bank + [{"text": text, "intent": None} for text in near]).predict(asked).intent
        is None
    )


def test_reject_is_a_share_that_can_change_without_training(bank, bank_folder, bank_test_file):
    shares = [meant.evaluate(bank, bank_test_file, reject=reject).rejected for reject in (0, 0.1, 0.5, 0.9)]
    assert shares[0] == 0
    assert shares == sorted(shares)
    assert shares[-1] > 0.7
    assert meant.load(bank_folder, reject=0).predict("who won the match").intent is not None
    with pytest.raises(UsageError, match="from 0 to under 1"):
        meant.load(bank_folder, reject=5)


def test_dev_rows_count_as_held_out_and_are_not_learned(toy_rows):
    model = meant.train(
        toy_rows, dev=rows(music=["will it snow", "is it windy"], weather=["will it rain today"])
    )
    assert model.summary.examples == 18
    assert model.summary.estimate.rows == 20
    assert model.predict("will it snow").intent == "weather"


def test_rows_marked_as_test_data_are_not_learned(toy_rows, caplog):
    model = meant.train([*toy_rows, {"text": "order a pizza", "intent": "food", "split": "test"}])
    assert "food" not in model.intents
    assert "1 row that the data marks as test" in caplog.text


def test_a_few_very_long_rows_take_bounded_memory(toy_rows):
    long = rows(weather=["the clouds gather and the rain falls " * 1500])
    tracemalloc.start()
    model = meant.train(toy_rows + long)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200e6
    assert model.predict("play some jazz").intent == "music"


@pytest.mark.parametrize(
    ("data", "asked"),
    [
        (
            rows(
                a=["¿Dónde está mi pedido?", "mi paquete no llega"],
                b=["quiero un reembolso", "devuélveme el dinero"],
            ),
            "cuándo llegará el envío",
        ),
        (rows(a=["我的订单在哪里", "包裹还没到"], b=["我要退款", "把钱还给我"]), "快递什么时候送到"),
        (
            rows(a=["где мой заказ", "посылка не пришла"], b=["верните деньги", "хочу возврат средств"]),
            "когда придёт посылка",
        ),
    ],
)
def test_other_languages_get_the_multilingual_encoder(data, asked, caplog):
    caplog.set_level("INFO", "meant")
    model = meant.train(data)
    assert model.summary.encoder == MULTILINGUAL
    assert "not English" in caplog.text
    assert model.predict(asked, reject=0).intent == "a"
    caplog.clear()
    assert meant.train(data, encoder=ENGLISH).summary.encoder == ENGLISH
    assert f"Try --encoder {MULTILINGUAL}" in caplog.text


def test_finds_pairs_of_intents_never_seen_together(toy_rows):
    model = meant.train([*toy_rows, {"text": "play jazz and wake me at six", "intent": ["music", "alarm"]}])
    pair, single, neither = model.predict_many(
        ["is it going to rain today and put on some songs", "is it going to rain today", "sdfkjh wer"]
    )
    assert sorted(pair.intents) == ["music", "weather"]
    assert pair.intent == pair.intents[0]
    assert (single.intents, neither.intents) == (["weather"], [])
    result = meant.evaluate(model, [{"text": single.text, "intent": ["weather", "alarm"]}])
    assert (result.micro_f1, result.macro_f1, result.accuracy) == (pytest.approx(2 / 3), 0.5, 0)
    with pytest.raises(DataError, match="several intents"):
        meant.train([{"text": "a and b", "intent": ["a", "b"]}], method="tfidf")


def test_learns_from_label_names_alone():
    model = meant.train(labels=["card_lost", "PlayMusic", "faq/opening-hours"])
    answers = model.predict_many(["I can't find my card", "put a song on", "when do you open", "jkhsdf"])
    assert [each.intent for each in answers] == ["card_lost", "PlayMusic", "faq/opening-hours", None]


def test_a_described_label_with_no_example_is_predicted_beside_others(plain_bank):
    model = meant.train(plain_bank, labels={"x17": "apply for a mortgage or home loan"})
    assert model.predict("I need a loan to buy a house").intent == "x17"
    assert model.predict("I lost my card").intent == "block_card"


def test_unlabelled_texts_help(plain_bank):
    labels = sorted({row["intent"] for row in plain_bank})
    alone, adapted = (
        meant.train(labels=labels, unlabelled=texts) for texts in (None, [row["text"] for row in plain_bank])
    )
    assert (
        meant.evaluate(adapted, plain_bank).closed_set_accuracy
        > meant.evaluate(alone, plain_bank).closed_set_accuracy
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"method": "magic"}, UsageError, "The methods: fast"),
        ({"settings": {"cascade": "maybe"}}, UsageError, "true or false"),
        ({"method": "tfidf", "encoder": ENGLISH}, UsageError, "uses no encoder"),
        ({"method": "tfidf", "labels": ["sport"]}, DataError, "'sport' has no example"),
        ({"encoder": "./no/such/folder"}, ModelError, "neither a folder nor"),
        ({"seed": -1}, UsageError, "whole number"),
    ],
)
def test_a_wrong_option_says_what_to_do(toy_rows, options, error, message):
    with pytest.raises(error, match=message):
        meant.train(toy_rows, **options)


@pytest.mark.parametrize("ending", [".", " please"])
def test_near_repeats_do_not_raise_the_threshold(plain_bank, bank_test_file, ending):
    model = meant.train(plain_bank + [row | {"text": row["text"] + ending} for row in plain_bank])
    assert meant.evaluate(model, bank_test_file).rejected < 0.1
    assert model.summary.estimate.accuracy < 0.98


def test_labels_that_differ_only_by_symbols_stay_apart():
    labels = ["C", "C++", "C#", "Python"]
    assert [each.intent for each in meant.train(labels=labels, reject=0).predict_many(labels)] == labels


def test_a_few_rare_english_labels_are_english():
    assert meant.train(labels=["refund", "billing", "login", "signup"]).summary.encoder == ENGLISH


def test_a_table_is_not_taken_for_texts(bank):
    frame = pandas.DataFrame({"text": ["hello", None]})
    with pytest.raises(DataError, match="column of texts"):
        bank.predict_many(frame)
    with pytest.raises(DataError, match="must be a string"):
        meant.train(labels=["a", "b"], unlabelled=frame["text"])


def test_a_small_intent_holds_its_own_beside_a_huge_one(plain_bank, bank_test_file):
    cities = ["Rome", "Oslo", "Lima", "Cairo", "Quito", "Delhi", "Tokyo", "Accra", "Paris", "Dublin"]
    asks = ["show flights", "I need a flight", "what planes go", "book me a seat", "any cheap fares"]
    flights = [f"{ask} from {here} to {there}" for ask, here, there in product(asks, cities, cities)]
    model = meant.train([*plain_bank, *({"text": text, "intent": "flight"} for text in flights)], reject=0.1)
    alone = meant.train(plain_bank, reject=0.1)
    accuracy, best_case = (meant.evaluate(each, bank_test_file).in_scope_accuracy for each in (model, alone))
    assert accuracy >= best_case - 0.1


def test_unlabelled_texts_that_are_mostly_one_intent_stay_with_it():
    asks = ["book a flight", "find me a plane ticket", "I want to fly", "any flights", "cheapest airfare"]
    places = ["to Rome", "to Oslo", "from Lima", "for two", "in May", "tonight", "home", "with a stopover"]
    flights = [f"{ask} {place}" for ask, place in product(asks, places)]
    others = ["I need a hotel room", "rent me a car", "buy a train ticket"]
    labels = ["book flight", "book hotel", "rent car", "book train"]
    answers = meant.train(labels=labels, unlabelled=flights + others).predict_many(flights, reject=0)
    assert sum(each.intent == "book flight" for each in answers) >= 38


@pytest.mark.parametrize("method", ["fast", "embedding"])
def test_an_emoji_that_no_example_has_is_null(method, plain_bank):
    model = meant.train(
        [*plain_bank, *rows(yes=["👍", "👌", "yep", "sure"], no=["👎", "nope"])], method=method
    )
    answers = model.predict_many(["👍👍", "👎", "🍕", "😡!"])
    assert [each.intent for each in answers] == ["yes", "no", None, None]


@pytest.mark.parametrize(("method", "several"), [("tfidf", False), ("embedding", False), ("fast", True)])
def test_templates_filled_many_times_do_not_raise_the_threshold(method, several):
    templates = {
        "cancel": "i want to cancel my order with number",
        "track": "where is the parcel that has the code",
        "pay": "please charge my card for invoice",
    }
    data = [
        {"text": f"{text} {number}", "intent": [intent] if several else intent}
        for (intent, text), number in product(templates.items(), range(100, 140))
    ]
    assert meant.train(data, method=method).predict(f"{templates['cancel']} 7777").intent == "cancel"


def test_dev_rows_that_repeat_training_rows_are_passed_over(toy_rows, caplog):
    assert meant.train(toy_rows, dev=toy_rows).summary.estimate.rows == len(toy_rows)
    assert "Passed over 18 dev rows" in caplog.text
