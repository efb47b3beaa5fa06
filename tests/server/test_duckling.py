"""The expected shapes are what Duckling gives for the same words, at the same time and place."""

import pytest

from meant import values
from meant.core.prediction import Prediction, Slot
from meant.server.rasa.replies import to_parse


def entity(name, text, kind=None, **members):
    parsed = values.parse(text, kind, now="2027-03-02T16:06", timezone="Europe/Berlin")
    slot = Slot(name, 0, len(text), text, text, 0.9, parsed=parsed, **members)
    return to_parse(Prediction(text, None, 0.0, [], [slot]), [])["entities"][0]


def test_money_has_ducklings_name_and_shape():
    assert entity("money", "50 dollars") == entity("amount-of-money", "50 dollars")
    assert entity("money", "50 dollars") == {
        "start": 0,
        "end": 10,
        "text": "50 dollars",
        "value": 50,
        "confidence": 0.9,
        "additional_info": {"value": 50, "type": "value", "unit": "$"},
        "entity": "amount-of-money",
        "extractor": "DucklingEntityExtractor",
    }


def lasting(count, unit, seconds):
    return {"value": count, "unit": unit, unit: count, "normalized": {"value": seconds, "unit": "second"}}


@pytest.mark.parametrize(
    ("kind", "text", "dimension", "info"),
    [
        ("money", "50 USD", "amount-of-money", {"value": 50, "unit": "USD"}),
        ("money", "20 pounds", "amount-of-money", {"value": 20, "unit": "£"}),
        ("money", "20 euros", "amount-of-money", {"value": 20, "unit": "EUR"}),
        ("number", "seven", "number", {"value": 7}),
        ("ordinal", "3rd", "ordinal", {"value": 3}),
        ("temperature", "20 degrees", "temperature", {"value": 20, "unit": "degree"}),
        ("quantity", "5 km", "distance", {"value": 5, "unit": "kilometre"}),
        ("quantity", "2 liters", "volume", {"value": 2, "unit": "litre"}),
        ("quantity", "2 kg", "quantity", {"value": 2000, "unit": "gram"}),
        ("duration", "an hour and a half", "duration", lasting(90, "minute", 5400)),
        ("duration", "2 months", "duration", lasting(2, "month", 5184000)),
        ("duration", "a year and 2 days", "duration", lasting(367, "day", 31708800)),
        ("email", "ana@example.com", "email", {"value": "ana@example.com"}),
        ("url", "https://www.a.com/x", "url", {"value": "https://www.a.com/x", "domain": "a.com"}),
    ],
)
def test_each_kind(kind, text, dimension, info):
    found = entity(kind, text, kind)
    assert (found["entity"], found["value"]) == (dimension, info["value"])
    assert found["additional_info"] == info | {"type": "value"}


def test_a_time_and_its_ranges():
    moment = {"type": "value", "value": "2027-03-03T17:00:00.000+01:00", "grain": "hour"}
    assert entity("time", "tomorrow at 5pm")["additional_info"] == moment | {"values": [moment]}
    days = entity("time", "from march 10 to march 12")
    assert days["value"] == {"from": "2027-03-10T00:00:00.000+01:00", "to": "2027-03-13T00:00:00.000+01:00"}
    assert days["additional_info"]["to"] == {"value": days["value"]["to"], "grain": "day"}
    later = entity("time", "after 5pm tomorrow")
    assert later["value"] == {"from": moment["value"], "to": None}
    assert later["additional_info"].keys() == {"type", "from", "values"}


def test_a_slot_of_the_bots_own_name_or_another_kind_keeps_its_words():
    assert [entity(name, "50 dollars")["value"] for name in ("price", "number")] == ["50 dollars"] * 2
    assert entity("time", "tomorrow", role="start")["role"] == "start"
