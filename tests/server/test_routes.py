import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meant
from meant.core.limits import MAX_REQUEST_BYTES, MAX_REQUEST_TEXTS, MAX_TEXT_CHARACTERS
from tests.llm.fake import FakeServer, by_shared_words, failure


def assert_same(answer, prediction):
    expected = prediction.to_dict()
    assert answer.keys() == expected.keys()
    assert (answer["text"], answer["intent"]) == (prediction.text, prediction.intent)
    assert answer["confidence"] == pytest.approx(prediction.confidence, abs=1e-3)
    assert [each["intent"] for each in answer["ranking"]] == [each.intent for each in prediction.ranking]
    assert [each["text"] for each in answer["slots"]] == [each.text for each in prediction.slots]


def test_one_text_and_many_get_the_answers_of_the_library(server, bank):
    texts = ["block my card", "", "😀 send $25 to Olivia", "a\ud800\x00b", "what is the capital of Peru"]
    assert_same(server.post("/predict", {"text": texts[0]}).json, bank.predict(texts[0]))
    assert_same(server.post("/predict", {"text": ""}).json, bank.predict(""))
    for answer, text in zip(server.post("/predict", {"texts": texts}).json, texts, strict=True):
        assert_same(answer, bank.predict(text))
    assert server.post("/predict", {"texts": []}).json == []


def test_concurrent_requests_keep_their_own_options(server, bank):
    options = [{}, {"top": 1}, {"reject": 0}, {"intents": ["greet", "thank"], "reject": 0}, {"reject": 0.9}]
    requests = [(f"send {number} euros to Ana", options[number % 5]) for number in range(300)]
    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(lambda each: server.post("/predict", {"text": each[0], **each[1]}), requests))
    for reply, (text, chosen) in zip(replies, requests, strict=True):
        assert_same(reply.json, bank.predict(text, **chosen))


def test_models_go_by_name_and_never_by_path(server, toy_folder):
    assert [each["name"] for each in server.get("/models").json] == ["bank", "small"]
    assert server.post("/predict", {"text": "play some jazz", "model": "small"}).json["intent"] == "music"
    refused = server.post("/predict", {"text": "play some jazz", "model": str(toy_folder)})
    assert (refused.status, "bank, small" in refused.json["detail"]) == (404, True)
    assert server.ask("PUT", "/model", {"model_file": str(toy_folder)}).status == 404
    assert str(toy_folder.parent).encode() not in server.get("/models").body + server.get("/status").body


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (b"", 400, "not JSON"),
        (b'{"text": "hi', 400, "not JSON"),
        (b'{"text": "\xff"}', 400, "not JSON"),
        (b"[" * 100_000, 400, "nested"),
        (b'["hi"]', 422, "object"),
        (b'{"text": "hi", "reject": NaN}', 422, "reject"),
        ({}, 422, "either"),
        ({"text": "a", "texts": ["b"]}, 422, "either"),
        ({"text": 7}, 422, "text"),
        ({"texts": "hi"}, 422, "texts"),
        ({"texts": ["hi", None]}, 422, "texts.1"),
        ({"text": "hi", "reject": 1}, 422, "reject"),
        ({"text": "hi", "top": 0}, 422, "top"),
        ({"text": "hi", "top": True}, 422, "top"),
        ({"text": "hi", "intent": ["greet"]}, 422, "intent"),
        ({"text": "hi", "intents": ["dance"]}, 422, "dance"),
        ({"text": "hi", "intents": []}, 422, "empty"),
        ({"texts": [""] * (MAX_REQUEST_TEXTS + 1)}, 413, "1,000"),
        ({"text": "a" * (MAX_TEXT_CHARACTERS + 1)}, 413, "1,000,000"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_request_is_told_why(server, body, status, reason):
    reply = server.post("/predict", body)
    assert reply.status == status
    assert reason in reply.json["detail"]


def test_a_body_over_the_limit_is_refused_with_or_without_a_length(server):
    announced = server.post("/predict", b"", **{"Content-Length": str(MAX_REQUEST_BYTES + 1)})
    chunked = server.post("/predict", iter([b" " * (MAX_REQUEST_BYTES // 10)] * 11))
    assert (announced.status, chunked.status) == (413, 413)
    assert len(server.post("/predict", {"texts": [""] * MAX_REQUEST_TEXTS}).json) == MAX_REQUEST_TEXTS


ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT, st.lists, max_leaves=3
)
FIELDS = st.sampled_from(["texts", "model", "intents", "reject", "top", "early", "token", "\ud800"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(["/predict", "/explain", "/model/parse"]),
    ANY_TEXT | ANY_TEXT.map("/".__add__) | VALUES,
    st.dictionaries(FIELDS, VALUES, max_size=2),
)
def test_every_reply_is_one_that_the_openapi_description_allows(server, description, path, text, others):
    reply = server.post(path, {"text": text, **others})
    assert reply.status < 500, server.log
    documented = description["paths"][path]["post"]["responses"]["200" if reply.status == 200 else "4XX"]
    schema = documented["content"]["application/json"]["schema"]
    jsonschema.validate(reply.json, schema | {"components": description["components"]})


@pytest.fixture(scope="module")
def description(server):
    return server.get("/openapi.json").json


def test_the_description_names_every_field_of_a_reply(server, description):
    schemas = description["components"]["schemas"]
    assert server.post("/explain", {"text": "hi"}).json.keys() <= schemas["Explanation"]["properties"].keys()
    assert server.get("/models").json[0].keys() == schemas["ModelInfo"]["properties"].keys()
    assert "HTTPValidationError" not in json.dumps(description)


def test_metrics_count_answers_and_hold_nothing_that_a_client_wrote(server):
    name = 'meant_predictions_total{intent="greet",model="bank"}'
    before = server.metric(name)
    server.post("/predict", {"texts": ["hello", "hi"]})
    assert server.get("/my-secret-path").status == 404
    assert server.metric(name) == before + 2
    assert server.metric('meant_requests_total{route="other",status="404"}') >= 1
    assert b"secret" not in server.get("/metrics").body
    assert server.get("/health").json == {"status": "ok"}


def test_an_llm_model_costs_one_call_a_text_and_a_refused_text_fails_alone(serve, toy_rows, tmp_path):
    meant.train(toy_rows, method="llm", settings={"examples": 18}).save(tmp_path / "llm")
    with FakeServer(
        lambda asked: failure(401) if asked.text == "boom" else by_shared_words(asked)
    ) as endpoint:
        server = serve(tmp_path / "llm", "--endpoint", endpoint.url)
        assert server.get("/models").json[0]["early"] is False
        assert server.post("/explain", {"text": "play some jazz"}).json["words"] == []
        assert len(endpoint.asked) == 1
        with ThreadPoolExecutor(4) as pool:
            replies = pool.map(
                lambda text: server.post("/predict", {"text": text}), ["boom", "play a song"] * 4
            )
            assert [reply.status for reply in replies] == [502, 200] * 4
