"""A prediction's dict and schema follow from its dataclasses."""

import json
from dataclasses import dataclass, field

import jsonschema
from hypothesis import given, settings

from meant.core import members
from meant.core.prediction import Evidence, Prediction, Ranked, Slot, json_schema
from tests.core.predictions import FULL, PREDICTIONS

VALIDATOR = jsonschema.Draft202012Validator(json_schema())


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(PREDICTIONS)
def test_a_prediction_survives_json_and_fits_the_schema(prediction):
    written = json.loads(json.dumps(prediction.to_dict()))
    VALIDATOR.validate(written)
    assert Prediction.from_dict(written | {"id": 7}).to_dict() == written


def test_every_member_is_written_and_read_back():
    assert list(FULL.to_dict()) == list(Prediction.__slots__)
    assert Prediction.from_dict(FULL.to_dict()) == FULL


def test_members_that_are_not_set_are_left_out():
    plain = Prediction("hi", None, 0.1, [Ranked("a", 0.1)], [Slot("who", 0, 2, "hi", "hi", 1.0)])
    assert list(plain.to_dict()) == ["text", "intent", "confidence", "ranking", "slots"]
    assert list(plain.to_dict()["slots"][0]) == ["name", "start", "end", "text", "value", "confidence"]
    assert Evidence(0, 2, [], {}).to_dict() == {"start": 0, "end": 2}
    plain.intents, plain.read, plain.requests = [], 0, []
    assert list(plain.to_dict().items())[5:] == [
        ("intents", []),
        ("read", 0),
        ("evidence", None),
        ("requests", []),
    ]


def test_the_schema_refuses_what_a_prediction_cannot_be():
    VALIDATOR.check_schema(VALIDATOR.schema)
    assert not VALIDATOR.is_valid(FULL.to_dict() | {"negated": [1]})
    assert not VALIDATOR.is_valid(FULL.to_dict() | {"slots": [{"name": "who"}]})


@dataclass
class Extended(Prediction):
    hints: list[Ranked] = field(default_factory=list)
    """What to ask
    next."""


def test_a_new_member_needs_only_its_own_line():
    extended = Extended("hi", "a", 0.5, [], [], hints=[Ranked("b", 0.25)])
    assert extended.to_dict()["hints"] == [{"intent": "b", "confidence": 0.25}]
    assert Extended.from_dict(extended.to_dict()) == extended
    assert members.json_schema(Extended, "#/components/schemas/{model}")["properties"]["hints"] == {
        "type": "array",
        "items": {"$ref": "#/components/schemas/Ranked"},
        "description": "What to ask next.",
    }
