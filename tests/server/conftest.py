import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import pytest

import meant
from tests.llm.fake import FakeServer, by_shared_words

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def until(condition):
    """Waits for a state that is sure to come, and returns it."""
    for _ in range(6000):
        if reached := condition():
            return reached
        time.sleep(0.02)
    raise AssertionError("The state never came.")


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """The real command, on a free port of this machine."""

    def __init__(self, arguments, log_file, env=None, port=0):
        command = [sys.executable, "-m", "meant", "serve", *map(str, arguments), "--port", str(port)]
        self._log_file = log_file
        with log_file.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=env)
        self.port = int(self.wait_for_log(r"Serving .* at http://\S+:(\d+)")[1])
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self._log_file.read_text()

    def wait_for_log(self, pattern, count=1):
        for _ in range(6000):
            if len(found := list(re.finditer(pattern, self.log))) >= count:
                return found[-1]
            assert self.process.poll() is None, self.log
            time.sleep(0.02)
        raise AssertionError(f"{pattern} never showed in: {self.log}")

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def ask(self, method, path, body=None, headers=None):
        connection = self.connect()
        try:
            connection.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {}
            )
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, **headers):
        return self.ask("GET", path, headers=headers)

    def post(self, path, body, **headers):
        return self.ask("POST", path, body, headers)

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.get("/metrics").body.decode(), re.MULTILINE)
        return float(found[1]) if found else 0

    def stop(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    servers = []

    def serve(*arguments, env=None, port=0):
        servers.append(Server(arguments, tmp_path_factory.mktemp("server") / "log", env, port))
        return servers[-1]

    yield serve
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def toy_folder(toy_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "toy"
    meant.train(toy_rows, method="tfidf").save(folder)
    return folder


@pytest.fixture(scope="session")
def renamed(toy_rows):
    return meant.train([row | {"intent": row["intent"].upper()} for row in toy_rows], method="tfidf")


@pytest.fixture(scope="session")
def llm_folder(toy_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "llm"
    meant.train(toy_rows, method="llm", settings={"examples": 18}).save(folder)
    return folder


@pytest.fixture
def held_endpoint():
    """An LLM endpoint that lists each text under `held`, and answers once `release` is set."""
    held, release = [], threading.Event()

    def answer(asked):
        held.append(asked.text)
        release.wait(120)
        return by_shared_words(asked)

    with FakeServer(answer) as endpoint:
        endpoint.held, endpoint.release = held, release
        yield endpoint
        release.set()


@pytest.fixture(scope="session")
def server(serve, bank_folder, toy_folder, bank_test_file):
    return serve(bank_folder, f"small={toy_folder}", "--data", bank_test_file, "--allow-host", "nlu.test")


@pytest.fixture(scope="session")
def token():
    return "s3cret+/=token"


@pytest.fixture(scope="session")
def guarded(serve, toy_folder, token):
    return serve(toy_folder, "--token", token)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("These tests need Chromium on PATH. On Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-gpu"])


@pytest.fixture
def page(browser):
    """Fails a test whose page raises, breaks its own policy, or asks another host for anything."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}), []
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console",
        lambda entry: (
            entry.type == "error"
            and "Failed to load resource" not in entry.text
            and faults.append(entry.text)
        ),
    )
    page.on(
        "request",
        lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:", "blob:")) or faults.append(sent.url),
    )
    yield page
    assert page.locator("img").count() == 0
    context.close()
    assert faults == []
