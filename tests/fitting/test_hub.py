"""Which snapshot is taken, from a cache of the hub's own layout and with no network."""

import pytest
from huggingface_hub import constants

from meant.core.errors import ModelError
from meant.fitting.encoders import ENGLISH, MULTILINGUAL
from meant.fitting.encoders.hub import REVISIONS, WEIGHTS, locate
from meant.methods.nli import DEFAULT_MODEL
from meant.neural.settings import LARGER

NEWER = "f" * 40


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def cache(source, commit, files=("config.json", "modules.json", WEIGHTS), modules="[]"):
        repository = tmp_path / f"models--{source.replace('/', '--')}"
        for folder in ("refs", f"snapshots/{commit}"):
            (repository / folder).mkdir(parents=True, exist_ok=True)
        (repository / "refs" / "main").write_text(commit)
        for name in files:
            (repository / "snapshots" / commit / name).write_text(modules if name == "modules.json" else "")

    return cache


def test_every_default_model_is_pinned():
    assert {ENGLISH, MULTILINGUAL, LARGER, DEFAULT_MODEL} == set(REVISIONS)


def test_the_pinned_commit_wins_over_a_newer_main(cache):
    cache(ENGLISH, REVISIONS[ENGLISH])
    cache(ENGLISH, NEWER)
    assert locate(ENGLISH).name == REVISIONS[ENGLISH]


def test_main_stands_in_with_a_warning_where_the_pinned_commit_cannot_be_had(cache, caplog):
    cache(ENGLISH, NEWER)
    assert locate(ENGLISH).name == NEWER
    assert f"Could not get commit {REVISIONS[ENGLISH][:7]}" in caplog.text


def test_a_snapshot_without_its_dense_module_is_fetched_again(cache, caplog):
    cache(
        "someone/encoder",
        NEWER,
        modules='[{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]',
    )
    with caplog.at_level("INFO", "meant"):
        locate("someone/encoder")
    assert "Downloading someone/encoder" in caplog.text


def test_an_interrupted_download_is_not_taken_for_a_model(cache):
    cache("someone/encoder", NEWER, files=("config.json", "modules.json"))
    with pytest.raises(ModelError, match="Could not download"):
        locate("someone/encoder")
