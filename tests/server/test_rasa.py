import json
import re
from urllib.parse import quote

import pytest

import meant
from meant.core.prediction import Prediction, Ranked, Slot
from meant.server.rasa.payloads import parse_payload
from meant.server.rasa.replies import to_parse

INTENTS = ["greet", "faq/hours", "faq/fees", "chat/name"]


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
    first, second = to_parse(Prediction("to NYC now", "fly", 0.7, [Ranked("fly", 0.7)], slots), [])[
        "entities"
    ]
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


def predicted(intent, confidences, **members):
    ranking = [Ranked(*pair) for pair in confidences.items()]
    return Prediction("a text", intent, ranking[0].confidence, ranking, [], **members)


def test_a_retrieval_intent_has_the_sum_of_its_keys():
    confidences = {"greet": 0.375, "faq/hours": 0.3, "faq/fees": 0.2, "chat/name": 0.125}
    parse = to_parse(predicted("greet", confidences), INTENTS)
    assert [tuple(each.values()) for each in parse["intent_ranking"]] == [
        ("faq", 0.5),
        ("greet", 0.375),
        ("chat", 0.125),
    ]
    assert parse["response_selector"]["faq"]["response"] == {
        "intent_response_key": "faq/hours",
        "utter_action": "utter_faq/hours",
        "confidence": 0.6,
        "responses": None,
    }


@pytest.mark.parametrize("intent", ["greet", None])
def test_the_response_selector_is_there_for_every_intent(intent):
    confidences = {"greet": 0.9, "chat/name": 0.06, "faq/fees": 0.03, "faq/hours": 0.01}
    selector = to_parse(predicted(intent, confidences), INTENTS)["response_selector"]
    assert selector.pop("all_retrieval_intents") == ["chat", "faq"]
    actions = {name: each["response"]["utter_action"] for name, each in selector.items()}
    assert actions == {"default": "utter_chat/name", "chat": "utter_chat/name", "faq": "utter_faq/fees"}
    assert (
        to_parse(predicted(intent, {"greet": 1}), ["greet"])["response_selector"]["default"]["ranking"] == []
    )


def test_the_sum_covers_keys_beyond_the_ten_that_are_ranked(serve, toy_rows, tmp_path):
    rows = [row | {"intent": f"{row['intent']}/key{number}"} for number, row in enumerate(toy_rows)]
    meant.train(rows, method="tfidf", reject=0).save(tmp_path / "faq")
    parse = serve(tmp_path / "faq").post("/model/parse", {"text": "play some music"}).json
    assert parse["intent"]["name"] == "music"
    assert sum(each["confidence"] for each in parse["intent_ranking"]) == pytest.approx(1, abs=0.01)


def test_a_refused_intent_is_nowhere_in_the_reply():
    refusal = predicted(None, {"pay": 0.8, "faq/fees": 0.1, "greet": 0.1}, negated=["pay", "faq/fees"])
    parse = to_parse(refusal, [*INTENTS, "pay"])
    assert [each["name"] for each in parse["intent_ranking"]] == ["nlu_fallback", "greet"]
    assert parse["intent"]["name"] == "nlu_fallback"
    assert not re.search("pay|fees", json.dumps(parse))


def test_a_payload_with_a_response_key_is_split_and_any_other_path_is_text():
    parse = parse_payload("/faq/hours", INTENTS)
    assert parse["intent"] == {"name": "faq", "confidence": 1.0}
    assert parse["response_selector"]["faq"]["response"]["utter_action"] == "utter_faq/hours"
    assert [parse_payload(text, INTENTS) for text in ("/r/teatime", "/faq/a/b", "/?", "//")] == [None] * 4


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
