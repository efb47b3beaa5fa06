"""Whole values, free text, replies and parsed values, on one bot of few examples."""

import pytest

import meant
from meant.core.errors import UsageError
from meant.methods.slots import slot_kinds
from meant.runtime.predictor import Request
from meant.runtime.slots import token_budget
from tests.slots.marked import found, rows

NOW = {"now": "2031-03-12T09:00", "timezone": "Europe/Berlin"}  # a Wednesday
EXAMPLES = rows(
    book=[
        "a table for [2](people) at [7 pm](time)",
        "book for [four](people) on [Friday](date)",
        "reserve a table [tomorrow](date) at [8](time)",
        "we are [6](people), under the name [Carter](name)",
        "put it under [Julia Marsh](name)",
        "can I book at [6:30 pm](time) for [3](people)",
        "a booking for [Peter Novak](name) on [May 5](date)",
        "the reservation is for [Helen](name)",
    ],
    deliver=[
        "deliver to [Camden](area)",
        "do you deliver to [Notting Hill](area)",
        "bring the food to [Soho](area) please",
        "is [Brixton](area) in your delivery zone",
        "send my order to [Hackney](area)",
    ],
    remind=[
        "remind me to [call the chef](task)",
        "set a reminder to [order more wine](task)",
        "remind me to [pay the bill](task)",
        "don't let me forget to [polish the glasses](task)",
        "reminder to [print a menu](task)",
    ],
    history=[
        "what did I order on [Monday](date)",
        "how much did I spend [yesterday](date)",
        "what was my bill on [June 2](date)",
        "receipts from [Tuesday](date)",
    ],
    tip=["add a tip of [$5](amount)", "tip [10 dollars](amount)", "leave [3](amount) euros for the waiter"],
    hours=["when do you open", "are you open late", "what are your hours", "when does the kitchen close"],
    greet=["hello", "hi there", "good evening"],
)


@pytest.fixture(scope="module")
def bot():
    return meant.train(EXAMPLES)


def parsed(model, text, **options):
    return {slot.name: slot.parsed for slot in model.predict(text, **NOW, **options).slots}


@pytest.mark.parametrize(
    ("intent", "text", "slots"),
    [
        ("deliver", "deliver to Kingston-upon-Thames", [("area", "Kingston-upon-Thames")]),
        ("book", "put it under Mary-Jo O'Connor", [("name", "Mary-Jo O'Connor")]),
        ("book", "put it under Eva de la Vega", [("name", "Eva de la Vega")]),
        ("book", "book for twenty two on Friday", [("people", "twenty two"), ("date", "Friday")]),
        ("book", "a table for 2 at quarter past six", [("people", "2"), ("time", "quarter past six")]),
        ("tip", "add a tip of twelve dollars and 50 cents", [("amount", "twelve dollars and 50 cents")]),
        ("remind", "remind me to book a table", [("task", "book a table")]),
        ("remind", "remind me to defrost the freezer please", [("task", "defrost the freezer")]),
    ],
)
def test_values_of_unseen_shapes_stay_whole(bot, intent, text, slots):
    assert found(bot, text, intents=[intent]) == slots


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("11", "people", "11"),
        ("11", "time", "11"),
        ("wanjiru kamau", "name", "wanjiru kamau"),
        ("Peckham", "name", "Peckham"),
        ("Peckham", "area", "Peckham"),
        ("um, Peckham I think", "area", "Peckham"),
        ("40", "amount", "40"),
    ],
)
def test_a_reply_fills_the_expected_slot(bot, text, slot, value):
    assert found(bot, text, expected_slots=[slot]) == [(slot, value)]


@pytest.mark.parametrize("text", ["when do you open on holidays", "never mind", "hello"])
def test_a_change_of_subject_is_no_answer(bot, text):
    answer = bot.predict(text, expected_slots=["name"])
    assert (answer.intent, answer.slots) == (bot.predict(text).intent, [])


def test_each_text_of_a_batch_has_its_own_question(bot):
    asked = [{"text": "9", "context": {"expected_slots": [slot]}} for slot in ("time", "people")]
    answers = bot.predict_many(["when do you open", *asked])
    assert [[slot.name for slot in answer.slots] for answer in answers] == [[], ["time"], ["people"]]


def test_a_bare_value_needs_no_context_where_one_slot_fits(bot):
    assert found(bot, "$12") == [("amount", "$12")]
    assert found(bot, "hello") == []


def test_kinds_come_from_the_marked_values(bot):
    assert slot_kinds(bot) == {"amount": "money", "date": "time", "people": "number", "time": "time"}
    values = parsed(bot, "book for twelve on Friday")
    assert (values["people"]["value"], values["date"]["value"]) == (12, "2031-03-14T00:00:00+01:00")
    assert parsed(bot, "put it under May") in ({"name": None}, {})


def test_neighbours_complete_a_value(bot):
    assert parsed(bot, "leave 3 euros for the waiter")["amount"] == {
        "kind": "money",
        "value": 3,
        "unit": "EUR",
    }
    assert parsed(bot, "reserve a table tomorrow at 8")["time"]["value"].startswith("2031-03-13T")


@pytest.mark.parametrize("text", ["what did I order on Monday", "receipts from Monday"])
def test_the_tense_or_the_examples_put_a_date_in_the_past(bot, text):
    assert parsed(bot, text, intents=["history"])["date"]["value"].startswith("2031-03-10")


def test_a_saved_model_parses_alike(bot, tmp_path):
    bot.save(tmp_path / "bot")
    text = "a table for 2 at 7 pm"
    assert meant.load(tmp_path / "bot").predict(text, **NOW) == bot.predict(text, **NOW)


def test_a_large_batch_and_a_huge_text_are_tagged_in_parts(bot, monkeypatch):
    classifier, sizes = next(bot.parts(type(bot.predictor.inner))), []
    texts = ["deliver to Soho", "hello", "is it far? " * 120 + "deliver to Camden", "tip $4"]

    def score(part, request):
        sizes.append(max(map(len, part)) * request.slots)
        return classifier.score(part, request)

    monkeypatch.setattr(token_budget, "MAX_TOKENS", 400)
    request = Request(allowed=bot.request(context=meant.core.context.Context(intents=("deliver",))).allowed)
    slots = token_budget.score_within_budget(score, texts, [3, 1, 500, 3], request).members["slots"]
    assert max(sizes) <= 1000
    assert [
        [text[slot.start : slot.end] for slot in own][-1:] for text, own in zip(texts, slots, strict=True)
    ] == [
        ["Soho"],
        [],
        ["Camden"],
        [],
    ]


@pytest.fixture(scope="module")
def with_values(toy_rows):
    return meant.train(toy_rows, method="tfidf", values="money, time")


def test_value_slots_need_no_example_and_no_tagger(with_values):
    values = parsed(with_values, "play 40 dollars of jazz tomorrow")
    assert values["money"] == {"kind": "money", "value": 40, "unit": "USD"}
    assert values["time"]["value"] == "2031-03-13T00:00:00+01:00"
    assert with_values.summary.slots == ["money", "time"]


def test_a_bare_number_fills_an_expected_value_slot(with_values):
    assert parsed(with_values, "40") == {}
    assert parsed(with_values, "40", expected_slots=["money"])["money"]["value"] == 40
    assert parsed(with_values, "4 people", expected_slots=["time"]) == {}


def test_an_unknown_kind_is_rejected(toy_rows):
    with pytest.raises(UsageError, match=r"'dates'.*duration, time"):
        meant.train(toy_rows, values="money,dates")
