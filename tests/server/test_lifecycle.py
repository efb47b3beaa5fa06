import json
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import meant
from meant.server.registry import ModelRegistry
from meant.server.settings import Settings
from tests.server.conftest import until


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
    assert server.get("/status").json["model_id"] == renamed.id != first_id


def test_models_share_an_identical_encoder(bank_folder, toy_rows, tmp_path):
    meant.train(toy_rows).save(tmp_path / "toy")
    registry = ModelRegistry(Settings({"bank": bank_folder, "toy": tmp_path / "toy"}))
    first, second = (each.model.encoder for each in registry.served.values())
    assert first is not None
    assert first is second


def test_overload_gets_503_gone_clients_cost_nothing_and_sigterm_finishes_the_rest(
    serve, toy_folder, llm_folder, held_endpoint
):
    """The endpoint holds its answers back, so each step waits for a state and never for a time."""
    server = serve(toy_folder, f"llm={llm_folder}", "--endpoint", held_endpoint.url, "--max-waiting", "4")

    def send(word):
        connection = server.connect()
        body = {"texts": [f"play {word}", f"start {word}"], "model": "llm"}
        connection.request("POST", "/predict", json.dumps(body))
        return connection

    running = send("jazz")
    until(lambda: held_endpoint.held)
    leaving, waiting = send("polka"), send("blues")
    until(lambda: server.metric("meant_waiting_texts") == 4)
    refused = send("rock").getresponse()
    assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
    leaving.close()
    assert server.post("/predict", {"text": "play some jazz"}).json["intent"] == "music"

    server.process.send_signal(signal.SIGTERM)
    until(lambda: not server.is_listening())
    held_endpoint.release.set()
    assert [len(json.load(each.getresponse())) for each in (running, waiting)] == [2, 2]
    assert server.process.wait(60) == 0
    assert {asked.text.split()[-1] for asked in held_endpoint.asked} == {"jazz", "blues"}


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
