"""Retraining on new labels, and the rows that the two models are compared on."""

from dataclasses import replace

import pytest

import meant
from meant.core.dataset import Dataset, Example
from meant.data import read
from meant.traffic.label_file import LabelFile
from meant.traffic.labelling import Labelling, with_found_slots
from meant.traffic.retraining import is_training_data, recipe_of, retrain

MENU = "pizza sushi curry noodles tacos falafel dumplings pasta burgers salad soup pancakes"
FOODS = MENU.split()
ORDERS = [Example(f"order me some {food}", "food") for food in FOODS]


@pytest.fixture(scope="module")
def data(toy_rows):
    return read(toy_rows)


@pytest.fixture(scope="module")
def old(data):
    return meant.train(data, method="tfidf", reject=0)


def retrained(old, data, labels=(), test=()):
    return retrain(old, data, Dataset(list(labels)), test, lambda model: model)


@pytest.mark.parametrize(
    "options", [{}, {"reject": 0.2, "seed": 3, "tag": "v1", "values": "money", "locale": "en-GB"}]
)
def test_with_no_new_label_the_model_is_the_same(data, options):
    model = meant.train(data, method="tfidf", **options)
    assert retrained(model, data).model.id == model.id


def test_a_share_that_training_chose_is_chosen_again(bank, data):
    assert recipe_of(bank).reject is None
    nulls = [Example(f"{verb} {food}", None) for food in FOODS for verb in ("cook", "freeze", "buy", "eat")]
    model = meant.train(data.with_examples([*data.examples, *ORDERS, *nulls]))
    assert model.summary.reject_reason
    assert recipe_of(model).reject is None


def test_rows_that_either_model_learned_are_left_out_of_the_comparison(old, data):
    unseen = [Example(f"could you order {food} for dinner", "food") for food in FOODS]
    respelled = [replace(each, text=each.text.upper() + "!") for each in ORDERS]
    trial = retrained(old, data, ORDERS, [*unseen, *respelled, *data.examples])
    assert {change.text for change in trial.changes.intents.fixed} == {each.text for each in unseen}
    assert "12 labelled rows" in trial.basis
    assert "leaves out 30 rows" in trial.basis


def test_with_no_test_rows_the_labels_are_cross_validated(old, data):
    assert len(retrained(old, data, ORDERS, data.examples).changes.intents.fixed) == len(ORDERS)
    # Each has an intent of its own, so only a model that has learned the row itself can be right on it.
    trial = retrained(old, data, [Example(food, food) for food in FOODS])
    assert trial.model.predict("sushi").intent == "sushi"
    assert trial.changes.intents.fixed == []
    assert retrained(old, data, ORDERS[:3]).changes is None


def test_data_that_lacks_a_part_is_noticed(old, data):
    part = data.with_examples(each for each in data.examples if each.intent != "alarm")
    assert is_training_data(old, data.examples)
    assert not is_training_data(old, part.examples)
    assert not is_training_data(old, [replace(each, text=f"zebra {each.text}") for each in data.examples])
    assert "lacks 1 intent of the served model: alarm" in retrained(old, part).notes[0]


def test_labelled_texts_are_never_offered(old, tmp_path):
    (tmp_path / "traffic.txt").write_text("".join(f"{each.text}\n" for each in ORDERS))
    session = Labelling(
        [tmp_path / "traffic.txt"], LabelFile(tmp_path / "labels.csv"), ["Order me some pizza."]
    )
    session.decide(ORDERS[1:2], [ORDERS[2].text], [])
    assert {pick["text"] for pick in session.inbox(old)["picks"]} == {each.text for each in ORDERS[3:]}


def test_a_text_that_joins_a_known_intent_gets_its_slots(bank):
    example = with_found_slots(bank, Example("send $25 to Olivia", "transfer_money"))
    assert [example.text[span.start : span.end] for span in example.slots] == ["$25", "Olivia"]
    assert with_found_slots(bank, Example("send $25 to Olivia", "new")).slots == ()
