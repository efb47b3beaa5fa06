import json
from urllib.parse import quote

import pytest

from meant.core.prediction import Prediction, Ranked, Slot
from meant.server.rasa import parse_payload, to_parse


def test_parse_has_rasas_shape(server, bank):
    parse = server.post(
        "/model/parse", {"text": ["block my card", "hi"], "message_id": "7", "token": None}
    ).json
    assert parse["text"] == "block my card"
    assert parse["intent"] == parse["intent_ranking"][0]
    assert parse["intent"]["name"] == "block_card"
    assert parse["text_tokens"] == [[0, 5], [6, 8], [9, 13]]
    assert len(parse["intent_ranking"]) == 10


@pytest.mark.parametrize("text", ["kjhsdf lkjwer", ""])
def test_out_of_scope_is_nlu_fallback(server, text):
    parse = server.post("/model/parse", {"text": text}).json
    assert parse["intent"] == parse["intent_ranking"][0] == {"name": "nlu_fallback", "confidence": 0.3}
    assert len(parse["intent_ranking"]) == (11 if text else 1)


def test_the_small_routes(server):
    assert server.get("/").body == b"Hello from Rasa: 3.6.21"
    assert server.get("/version").json["minimum_compatible_version"] == "3.6.21"
    assert server.get("/status").json.keys() == {"model_file", "model_id", "num_active_training_jobs"}


def test_errors_have_rasas_shape(guarded, token):
    refused = guarded.post("/model/parse", {"text": "hi", "token": "wrong"}).json
    assert (refused["code"], refused["reason"], refused["status"]) == (401, "NotAuthenticated", "failure")
    assert guarded.post(f"/model/parse?token={quote(token)}", b"").json["code"] == 400


def test_slots_become_entities():
    slots = [Slot("city", 3, 6, "NYC", "New York", 0.9, role="to"), Slot("day", 7, 10, "now", "now", 0.8)]
    first, second = to_parse(Prediction("to NYC now", "fly", 0.7, [Ranked("fly", 0.7)], slots))["entities"]
    assert first == second | {
        "entity": "city",
        "start": 3,
        "end": 6,
        "value": "New York",
        "confidence_entity": 0.9,
        "role": "to",
        "confidence_role": 0.9,
        "processors": ["EntitySynonymMapper"],
    }
    assert second.keys() == {"entity", "start", "end", "value", "confidence_entity", "extractor"}


def test_a_retrieval_intent_goes_to_the_response_selector():
    ranking = [Ranked("faq/hours", 0.6), Ranked("faq/fees", 0.3), Ranked("greet", 0.1)]
    parse = to_parse(Prediction("open late?", "faq/hours", 0.6, ranking, []))
    assert [each["name"] for each in parse["intent_ranking"]] == ["faq", "greet"]
    response = parse["response_selector"]["faq"]["response"]
    assert (response["intent_response_key"], response["utter_action"]) == ("faq/hours", "utter_faq/hours")


def test_a_buttons_payload_names_its_intent():
    parse = parse_payload('/pay@0.5{"to": ["Ana", "Bo"], "sum": 5}', [])
    assert parse["intent"] == {"name": "pay", "confidence": 0.5}
    assert [(each["entity"], each["value"]) for each in parse["entities"]] == [
        ("to", "Ana"),
        ("to", "Bo"),
        ("sum", 5),
    ]
    assert parse_payload("/restart", [])["intent"] == {"name": "restart", "confidence": 1.0}
    for broken in ("{broken}", '{"sum": 1e999}', '{"sum": "\ud800"}', '{"a":' * 900 + "1" + "}" * 900):
        parse = parse_payload(f"/pay@1{broken}", [])
        assert (parse["intent"], parse["entities"]) == ({"name": "pay", "confidence": 1}, [])
    assert parse_payload("/pay bill", ["pay bill"])["intent"]["name"] == "pay bill"
    assert [parse_payload(text, []) for text in ("/ ", "/home is full", "a/b")] == [None] * 3


def test_an_untidy_payload_is_read_as_rasa_reads_it():
    trailing = parse_payload('/pay@2{"sum": 5} please', [])
    assert (trailing["intent"], trailing["entities"][0]["value"]) == ({"name": "pay", "confidence": 1}, 5)
    assert parse_payload("/pay@1.2.3", [])["intent"] == {"name": "pay", "confidence": 0}
    assert parse_payload('/pay{"sum": 5', [])["intent"]["name"] == "pay"
    assert parse_payload("/me@home", []) is None


@pytest.mark.parametrize("entities", [{"a": [1] * 1001}, {"a" * 100_000: [1] * 11}])
def test_a_payload_cannot_ask_for_a_huge_reply(guarded, token, entities):
    assert guarded.post("/model/parse", {"text": "/pay" + json.dumps(entities), "token": token}).status == 413
