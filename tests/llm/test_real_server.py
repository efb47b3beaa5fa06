"""`transformers serve` with a 135M model. It ignores the schema, and shows only that the path works."""

import socket
import subprocess
import sys
import time

import pytest

import meant

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def endpoint(tmp_path):
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns="*/*"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder, "--device", "cpu"]
    options = ["--dtype", "float32", "--host", address[0], "--port", str(address[1])]
    log = tmp_path / "server.log"
    with (
        log.open("w") as stream,
        subprocess.Popen([*serve, *options], stdout=stream, stderr=stream) as server,
    ):
        try:
            for _ in range(1200):
                assert server.poll() is None, log.read_text()
                with socket.socket() as probe:
                    if probe.connect_ex(address) == 0:
                        break
                time.sleep(0.25)
            yield "http://{}:{}/v1".format(*address)
        finally:
            server.terminate()


def test_few_shot_through_transformers_serve(endpoint, toy_rows):
    model = meant.train(toy_rows, method="llm", settings={"examples": 4, "timeout": 300})
    model.endpoint = endpoint
    found = model.predict_many(["will it snow today", "play some rock", "set an alarm for nine"])
    assert [each.intent for each in found] == ["weather", "music", "alarm"]
