import json
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import meant
from meant.server.shelf import Shelf


@pytest.fixture(scope="module")
def renamed(toy_rows):
    return meant.train([row | {"intent": row["intent"].upper()} for row in toy_rows], method="tfidf")


def test_a_reload_under_load_fails_no_request_and_a_broken_one_changes_nothing(
    serve, toy_folder, renamed, tmp_path
):
    folder = shutil.copytree(toy_folder, tmp_path / "bot")
    server, done = serve(folder), threading.Event()

    def ask():
        return server.post("/predict", {"text": "play some jazz"}).json["intent"]

    def keep_asking():
        answers = [ask()]
        while not done.wait(0.002):
            answers.append(ask())
        return answers

    first_id = server.get("/status").json["model_id"]
    with ThreadPoolExecutor(3) as pool:
        clients = [pool.submit(keep_asking) for _ in range(3)]
        try:
            (folder / "arrays.safetensors").write_bytes(b"broken")
            server.wait_for_log("Still serving the earlier bot.*damaged")
            assert ask() == "music"
            shutil.rmtree(folder)
            assert ask() == "music"
            for count in range(1, 4):
                renamed.save(folder)
                server.wait_for_log("Reloaded bot", count)
                assert ask() == "MUSIC"
        finally:
            done.set()
    assert {answer for client in clients for answer in client.result()} == {"music", "MUSIC"}
    assert server.get("/status").json["model_id"] != first_id


def test_models_share_an_identical_encoder(bank_folder, toy_rows, tmp_path):
    from meant.analysis.neighbours import _encoder_in

    meant.train(toy_rows).save(tmp_path / "toy")
    shelf = Shelf({"bank": bank_folder, "toy": tmp_path / "toy"}, [], None, None)
    first, second = (_encoder_in(each.model.predictor) for each in shelf.served.values())
    assert first is not None
    assert first is second


def test_overload_gets_503_small_requests_pass_and_sigterm_finishes_the_rest(serve, bank_folder):
    server = serve(bank_folder, "--max-waiting", "1")
    body = json.dumps(
        {"texts": [f"the quarterly report number {number} is overdue" for number in range(1000)]}
    )
    connections = [server.connect() for _ in range(6)]
    for connection in connections:
        connection.request("POST", "/predict", body)
    assert server.post("/predict", {"text": "hello"}).json["intent"] == "greet"
    server.process.send_signal(signal.SIGTERM)

    responses = [connection.getresponse() for connection in connections]
    assert {response.status for response in responses} == {200, 503}
    for response in responses:
        if response.status == 200:
            assert len(json.load(response)) == 1000
        else:
            assert response.headers["Retry-After"] == "1"
    assert server.process.wait(60) == 0


def test_memory_is_flat_over_distinct_texts_and_reloads(serve, toy_rows, tmp_path):
    model = meant.train(toy_rows)
    model.save(tmp_path / "bot")
    server = serve(tmp_path / "bot")
    sizes = []
    for turn in range(1, 21):
        texts = [f"play {turn}x{number}" for number in range(500)]
        assert server.post("/predict", {"texts": texts}).status == 200
        model.save(tmp_path / "bot")
        server.wait_for_log("Reloaded bot", turn)
        sizes.append(server.metric("process_resident_memory_bytes"))
    if not sizes[0]:
        pytest.skip("Prometheus' client reads memory on Linux only")
    # One model kept from each reload would add over 200 MB.
    assert min(sizes[-5:]) - max(sizes[:5]) < 30e6
