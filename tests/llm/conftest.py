import pytest

from tests.llm.fake import FakeServer


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch):
    for name in ("MEANT_ENDPOINT", "MEANT_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with FakeServer() as server:
        yield server
