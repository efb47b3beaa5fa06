import json
import shutil

import meant
from tests.llm.fake import FakeServer, failure
from tests.server.conftest import until

REJECTED = "xq zzkv"


def test_a_slow_fallback_holds_up_no_other_request_and_its_answer_says_whose_it_is(
    serve, toy_folder, llm_folder, held_endpoint, tmp_path
):
    log, first, second = tmp_path / "log.jsonl", meant.load(toy_folder).id, meant.load(llm_folder).id
    options = ["--endpoint", held_endpoint.url, "--fallback-timeout", 120, "--log", log]
    server = serve(toy_folder, "--fallback", llm_folder, *options)
    waiting = server.connect()
    waiting.request("POST", "/predict", json.dumps({"texts": ["will it rain today", REJECTED, ""]}))
    until(lambda: held_endpoint.held)
    assert server.post("/predict", {"text": "play some jazz"}).json["model"] == first
    held_endpoint.release.set()
    assert [each["model"] for each in json.load(waiting.getresponse())] == [first, second, first]
    assert (held_endpoint.held, server.metric('meant_fallbacks_total{outcome="answered"}')) == ([REJECTED], 1)
    until(lambda: second in log.read_text())


def test_the_first_answer_stands_if_the_fallback_fails(serve, toy_folder, llm_folder):
    with FakeServer(lambda _: failure(401)) as endpoint:
        server = serve(toy_folder, "--fallback", llm_folder, "--endpoint", endpoint.url)
        answer = server.post("/predict", {"text": REJECTED}).json
    assert (answer["intent"], answer["model"]) == (None, meant.load(toy_folder).id)
    assert server.metric('meant_fallbacks_total{outcome="unanswered"}') == 1


def test_the_fallback_answers_rasa_too_and_is_reloaded(serve, toy_rows, toy_folder, tmp_path):
    folder = shutil.copytree(toy_folder, tmp_path / "second")
    server = serve(toy_folder, "--fallback", folder)
    assert server.post("/model/parse", {"text": REJECTED}).json["intent"]["name"] == "nlu_fallback"
    (willing := meant.train(toy_rows, method="tfidf", reject=0)).save(folder)
    server.wait_for_log("Reloaded fallback")
    parse = server.post("/model/parse", {"text": REJECTED}).json
    assert (parse["intent"]["name"] in willing.intents, parse["model"]) == (True, willing.id)


def test_a_reply_that_fills_the_expected_slot_is_not_counted_for_the_fallback(serve, bank_folder, toy_folder):
    server = serve(bank_folder, "--fallback", toy_folder)
    body = {"text": "40", "context": {"expected_slots": ["amount"]}}
    for path in ("/predict", "/explain"):
        answer = server.post(path, body).json
        assert (answer["intent"], answer["slots"][0]["name"]) == (None, "amount")
    assert server.metric('meant_fallbacks_total{outcome="unanswered"}') == 0
    server.stop()
