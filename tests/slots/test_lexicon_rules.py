"""Which matches become slots, what `explain_matches` says of them, and what a model keeps of its examples."""

from dataclasses import replace

import numpy as np
import pytest

import meant
from meant.core.dataset import Dataset, Example, Lexicon, Lookup, Span
from meant.fitting.job import Job
from meant.fitting.slots.annotation import annotate
from meant.fitting.slots.value_kinds import value_kinds, value_locale
from meant.methods.training import Recipe
from meant.runtime.slots import explain_matches
from meant.runtime.slots.features import WORD, phrase_hashes, spelling_features
from meant.runtime.slots.network import SlotNetwork
from meant.runtime.slots.units import Units
from tests.slots.marked import found, rows

SECRETS = ["48 21", "nine one seven three", "QZXWV", "K7P2Q9", "ann.lee@example.org"]
VALUES = {
    "the big apple": "New York City",
    "my sister": "Ottoline Farquhar",
    "4111 1111 1111 1234": "4111111111111234",
}
LEXICON = Lexicon(
    lookups={
        "item": Lookup(
            {"waxed cotton jacket": [], "grey wool socks": [], "grey wool hat": []}, strictness=0.6
        ),
        "size": Lookup({"2": ["medium"], "3": ["large"]}, matches_canonical=False),
        "colour": Lookup({"red": [], "sage": ["pale green"], "mint": []}),
        "shop": Lookup({"Bath": [], "York": []}),
        "polite": Lookup({"please": []}),
    },
    patterns={"price": [r"\$\d+"]},
    hints={"polite"},
    global_slots={"shop"},
)


def examples(**by_intent):
    def span(text, start, end, name, entity):
        return Span(start, end, name, VALUES.get(text[start:end]))

    return [
        Example(each["text"], each["intent"], tuple(span(each["text"], **slot) for slot in each["slots"]))
        for each in rows(**by_intent)
    ]


@pytest.fixture(scope="module")
def shop():
    marked = examples(
        buy=[
            "I want a [red](colour) [scarf](item) in [medium](size)",
            "one [large](size) [waxed cotton jacket](item) please",
            "get me [grey wool socks](item) for [$9](price)",
            "buy a [belt](item) in mint condition",
            "a [cap](item), as the $1 and $2 and $3 coupons say",
        ],
        send=[
            "ship it to [the big apple](place)",
            "send it to [my sister](place)",
            "post it to the [Bath](shop) store",
        ],
        verify=[f"my code is [{secret}](code)" for secret in [*SECRETS, "4111 1111 1111 1234"]],
        hours=["when do you open", "are you open today", "opening hours"],
    )
    return Recipe.checked("fast").train(Dataset(marked, LEXICON))


@pytest.mark.parametrize(
    ("intent", "text", "name", "values"),
    [
        ("buy", "a belt in pale green", "colour", ["sage"]),
        ("hours", "when does the red shop open", "colour", []),
        ("hours", "when do you open in York", "shop", ["York"]),
        ("hours", "opening hours please", "polite", []),
        ("buy", "I want 2 of the belt in large", "size", ["3"]),
        ("buy", "I want the cotton jacket", "item", ["waxed cotton jacket"]),
        ("buy", "a belt, and here is $750", "price", ["$750"]),
        ("hours", "is the York-based shop open", "shop", []),
    ],
)
def test_where_a_match_is_a_slot(shop, intent, text, name, values):
    assert [value for slot, value in found(shop, text, intents=[intent]) if slot == name] == values


def test_an_expected_slot_takes_its_match_under_any_intent(shop):
    assert found(shop, "are you open, sage", intents=["hours"], expected_slots=["colour"]) == [
        ("colour", "sage")
    ]


def test_a_hint_is_no_slot_of_the_model(shop):
    assert "polite" not in shop.summary.slots


@pytest.mark.parametrize(
    ("intent", "text", "match", "reason"),
    [
        ("buy", "a  red belt", "red", "fills the slot colour"),
        ("hours", "is the red shop open", "red", "No example of the intent hours"),
        ("hours", "opening hours please", "please", "only a hint"),
        ("buy", "buy a belt in mint condition", "mint", "leave this value unmarked"),
        ("hours", "is the York-based shop open", "York", "part of a word"),
    ],
)
def test_each_match_is_explained(shop, intent, text, match, reason):
    (note,) = explain_matches(shop, shop.predict(text, intents=[intent]))
    assert (text[note.start : note.end], note.is_slot) == (match, "fills" in reason)
    assert reason in note.reason


def test_a_span_value_is_given_back_and_not_saved_as_text(shop, tmp_path):
    shop.save(tmp_path / "shop")
    saved = b"".join(path.read_bytes().lower() for path in (tmp_path / "shop").iterdir())
    assert not any(
        word in saved for word in (b"farquhar", b"big apple", b"41111111", b"4111 1111", b"ann.lee")
    )
    loaded = meant.load(tmp_path / "shop")
    assert found(loaded, "ship it to The Big Apple", intents=["send"]) == [("place", "New York City")]


def test_trying_the_right_candidate_confirms_no_secret(shop):
    network = next(shop.parts(SlotNetwork))

    def is_confirmed(candidate):
        units = Units([candidate])
        words = spelling_features(units.pieces)[:, WORD]
        phrases = phrase_hashes(words, units)
        hashes = [phrases[len(units) - 1, 0], words[0], *~phrases[1, :-1]]
        return bool(np.isin(hashes, [*network.gazetteer.hashes[1:], *network.known[1:]]).any())

    assert is_confirmed("waxed cotton jacket") or is_confirmed("scarf")
    assert [secret for secret in SECRETS if is_confirmed(secret)] == []


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["3", "twelve", "40"], "number"),
        (["7", "8 pm", "noon"], "time"),
        (["20", "$5", "ten euros"], "money"),
        (["90210", "10115", "75001"], None),
        (["0042", "7731"], None),
        (["May", "Peter", "Olga", "June"], None),
        (["a@example.org", "b@example.com"], "email"),
    ],
)
def test_a_slot_has_the_kind_of_most_of_its_values(values, kind):
    data = Dataset(examples(say=[f"it is [{value}](x)" for value in values]))
    assert value_kinds(data, None).get("x") == kind
    assert value_kinds(replace(data, lexicon=Lexicon(kinds={"x": "duration"})), None) == {"x": "duration"}


def test_the_language_of_values_is_found_without_a_locale():
    data = Dataset(
        examples(wecker=["weck mich [morgen um acht Uhr](zeit)", "Wecker für [nächsten Freitag](zeit)"])
    )
    assert value_locale(data) == "de"
    assert annotate(Job(data, ["wecker"])).kinds == ["time"]
