"""Real servers on loopback, with a 135M model. One that small shows only that the path works."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import meant
from meant.runtime.llm.client import EndpointError
from meant.runtime.llm.predictor import USUAL_CONFIDENCE

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GGUF = os.environ.get("MEANT_TEST_GGUF")
TEXTS = ["will it snow today", "play some rock", "set an alarm for nine"]


@contextmanager
def serving(command, log, ready):
    """Yields the server's URL, once `ready` is in its log."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    command = [*command, "--host", host, "--port", str(port)]
    with log.open("w") as stream, subprocess.Popen(command, stdout=stream, stderr=stream) as server:
        try:
            for _ in range(1200):
                assert server.poll() is None, log.read_text()
                with socket.socket() as probe:
                    if ready in log.read_text() and probe.connect_ex((host, port)) == 0:
                        break
                time.sleep(0.25)
            yield f"http://{host}:{port}/v1"
        finally:
            server.terminate()


@pytest.fixture
def model(toy_rows):
    return meant.train(toy_rows, method="llm", settings={"examples": 4, "timeout": 300})


def test_few_shot_through_transformers_serve(model, tmp_path):
    """It ignores the schema."""
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns="*/*"
    )
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder]
    with serving([*serve, "--device", "cpu", "--dtype", "float32"], tmp_path / "log", "") as model.endpoint:
        assert [each.intent for each in model.predict_many(TEXTS)] == ["weather", "music", "alarm"]


@pytest.mark.skipif(
    not (GGUF and shutil.which("llama-server")),
    reason="needs llama-server, and a chat model's GGUF file in MEANT_TEST_GGUF",
)
def test_few_shot_through_llama_cpp(model, tmp_path, caplog):
    """It follows the schema, gives log probabilities, and refuses a prompt that its context cannot hold."""
    serve = ["llama-server", "--model", GGUF, "--ctx-size", "1024", "--parallel", "1", "--threads", "1"]
    with serving(serve, tmp_path / "log", "model loaded") as model.endpoint:
        found = model.predict_many(TEXTS)
        assert [each.intent for each in found] == ["weather", "music", "alarm"]
        assert all(0 < each.confidence != USUAL_CONFIDENCE for each in found)
        assert model.predict("order a pizza", reject=0, intents=["alarm"]).intent == "alarm"
        assert "schema" not in caplog.text
        with pytest.raises(EndpointError, match="context"):
            model.predict("rain 1 " * 1000)
