import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meant
from meant.core.context import Context
from meant.core.limits import MAX_REQUEST_BYTES, MAX_REQUEST_TEXTS, MAX_TEXT_CHARACTERS
from meant.server.schemas import MAX_EXPLAINED_CHARACTERS, PredictRequest
from tests.llm.fake import FakeServer, by_shared_words, failure


def assert_same(answer, prediction):
    expected = prediction.to_dict() | {"model": None}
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


def test_each_text_has_its_own_context_over_the_requests(server):
    texts = ["hello", {"text": "hello", "context": {"intents": ["goodbye"]}}, {"text": "hello"}]
    for defaults in ({"intents": ["thank"]}, {"context": {"intents": ["thank"]}}):
        answers = server.post("/predict", {"texts": texts, **defaults}).json
        assert [each["ranking"][0]["intent"] for each in answers] == ["thank", "goodbye", "thank"]


def test_the_servers_zone_and_locale_are_defaults_under_the_requests(toy_folder):
    body = {"texts": ["a", {"text": "b", "context": {"locale": "de"}}], "context": {"now": "2027-03-01"}}
    items = PredictRequest(**body).items(meant.load(toy_folder), Context(timezone="Asia/Tokyo", locale="ja"))
    now = "2027-03-01T00:00:00"
    assert items == [("a", Context(now, "Asia/Tokyo", "ja")), ("b", Context(now, "Asia/Tokyo", "de"))]


def test_a_name_that_is_repeated_counts_once():
    assert PredictRequest(text="a", context={"intents": ["b", "a"] * 1000}).context.intents == ["b", "a"]


def test_split_lists_the_requests(server, bank):
    text = "block my card and tell me my balance"
    answer = server.post("/predict", {"text": text, "split": True}).json
    assert_same(answer, bank.predict(text, split=True))


def test_every_reply_names_the_model_and_echoes_the_request_id(server, bank, toy_folder):
    small = meant.load(toy_folder).id
    assert [each["id"] for each in server.get("/models").json] == [bank.id, small]
    for path, body, model in [
        ("/predict", {"text": "hi", "model": "small"}, small),
        ("/explain", {"text": "hi", "model": "small"}, small),
        ("/model/parse", {"text": "hi"}, bank.id),
        ("/model/parse", {"text": "/greet"}, bank.id),
    ]:
        reply = server.post(path, body, **{"X-Request-ID": "a-7"})
        assert (reply.json["model"], reply.headers["X-Model-Id"]) == (model, model)
        assert reply.headers["X-Request-Id"] == "a-7"
    assert server.post("/predict", b"", **{"X-Request-ID": "a-8"}).headers["X-Request-Id"] == "a-8"
    assert server.get("/health", **{"X-Request-ID": "a" * 201}).headers["X-Request-Id"] is None


def test_models_says_how_each_was_trained(server, bank):
    info, summary = server.get("/models").json[0], bank.summary
    for name in ("tag", "settings", "seed", "version", "data_hash", "method"):
        assert info[name] == getattr(summary, name)


def test_explain_reads_any_content_type_and_refuses_a_long_text(server):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert server.post("/explain", {"text": "hello"}, **form).json["intent"] == "greet"
    assert server.post("/explain", {"text": 7}).json["detail"].startswith("In text: ")
    assert server.post("/explain", b"").status == 400
    assert server.post("/explain", {"text": "hi", "model": "absent"}).status == 404
    assert server.post("/explain", {"text": "a" * (MAX_EXPLAINED_CHARACTERS + 1)}).status == 413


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
        ({"text": "hi", "context": "Berlin"}, 422, "context"),
        ({"text": "hi", "context": {"zone": "UTC"}}, 422, "context.zone"),
        ({"text": "hi", "context": {"now": "soon"}}, 422, "ISO 8601"),
        ({"text": "hi", "context": {"expected_slots": ["colour"]}}, 422, "colour"),
        ({"texts": ["hi", {"text": "hi", "context": {"timezone": "Mars"}}]}, 422, "texts.1: There is no"),
        ({"text": "hi", "context": dict.fromkeys(map(str, range(101)))}, 422, "too many fields"),
        ({"texts": [{"context": {}}]}, 422, "texts.0.text"),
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
FIELDS = st.sampled_from(
    ["texts", "model", "intents", "reject", "top", "early", "context", "split", "token", "\ud800"]
)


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
    assert schemas["Prediction"]["properties"].keys() == {each.name for each in fields(meant.Prediction)}
    assert "HTTPValidationError" not in json.dumps(description)


def test_metrics_count_answers_and_hold_nothing_that_a_client_wrote(server):
    name = 'meant_predictions_total{intent="greet",model="bank"}'
    sure = 'meant_confidence_bucket{le="1.0",model="bank"}'
    before, sure_before = server.metric(name), server.metric(sure)
    server.post("/predict", {"texts": ["hello", "hi", ""]})
    assert server.get("/my-secret-path").status == 404
    assert (server.metric(name), server.metric(sure)) == (before + 2, sure_before + 2)
    assert server.metric('meant_requests_total{route="/predict",status="200"}') >= 1
    assert server.metric('meant_requests_total{route="other",status="404"}') >= 1
    assert b"secret" not in server.get("/metrics").body
    assert server.get("/health").json == server.get("/ready").json == {"status": "ok"}


def test_an_llm_model_costs_one_call_a_text_and_a_refused_text_fails_alone(serve, llm_folder):
    with FakeServer(
        lambda asked: failure(401) if asked.text == "boom" else by_shared_words(asked)
    ) as endpoint:
        server = serve(llm_folder, "--endpoint", endpoint.url)
        assert server.get("/models").json[0]["early"] is False
        assert server.post("/explain", {"text": "play some jazz"}).json["words"] == []
        assert len(endpoint.asked) == 1
        with ThreadPoolExecutor(4) as pool:
            replies = pool.map(
                lambda text: server.post("/predict", {"text": text}), ["boom", "play a song"] * 4
            )
            assert [reply.status for reply in replies] == [502, 200] * 4
