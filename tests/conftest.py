import subprocess
import sys
from pathlib import Path

import pytest

import meant

EXAMPLES = Path(__file__).parents[1] / "examples"
SLOW_FILES = (
    "tests/methods/test_contract.py",
    "tests/nli/",  # it exports the entailment model long before the contract suite needs it
    "tests/neural/test_methods.py",
    "tests/jumper/test_training.py",
    "tests/cli/test_ray.py",
    "tests/llm/test_real_server.py",
    "tests/test_samples.py",
    "tests/analysis/test_comparison.py",
    "tests/server/test_labelling.py",
    "tests/server/test_page.py",
    "tests/test_teaching.py",
)


def pytest_collection_modifyitems(items):
    """Workers take files in this order, so that none is left with a slow one after the other has finished."""

    def turn(item):
        return next(
            (at for at, slow in enumerate(SLOW_FILES) if item.nodeid.startswith(slow)), len(SLOW_FILES)
        )

    items.sort(key=turn)


@pytest.fixture(scope="session")
def bank_file():
    return EXAMPLES / "bank.yml"


@pytest.fixture(scope="session")
def bank_test_file():
    return EXAMPLES / "bank-test.csv"


@pytest.fixture(scope="session")
def bank(bank_file):
    """The example bot's model. Tests share it, so none may change it."""
    return meant.train(bank_file)


@pytest.fixture(scope="session")
def bank_folder(bank, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "bank"
    bank.save(folder)
    return folder


@pytest.fixture(scope="session")
def toy_rows():
    texts = {
        "weather": [
            "will it rain today",
            "what's the forecast",
            "is it sunny outside",
            "how cold is it tomorrow",
            "do I need an umbrella",
            "tell me the weather",
        ],
        "music": [
            "play some jazz",
            "put on a song",
            "I want to hear the Beatles",
            "start my playlist",
            "play the next track",
            "let's listen to music",
        ],
        "alarm": [
            "wake me at seven",
            "set an alarm for noon",
            "alarm in ten minutes",
            "I need a wake-up call",
            "set my morning alarm",
            "ring at six tomorrow",
        ],
    }
    return [{"text": text, "intent": intent} for intent, each in texts.items() for text in each]


@pytest.fixture(scope="session")
def run():
    """Runs the real command in a new process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "meant", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)

    return run
