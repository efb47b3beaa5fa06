import json
import os
import shutil
from pathlib import Path

import pytest

import meant
from meant.core.errors import ModelError
from meant.runtime.storage.folder import FORMAT, MANIFEST

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def small(toy_rows):
    return meant.train(toy_rows, method="tfidf")


@pytest.fixture
def folder(small, tmp_path):
    small.save(tmp_path / "model")
    return tmp_path / "model"


def edit_manifest(folder, change):
    manifest = json.loads((folder / MANIFEST).read_text())
    change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("name", ["slots", "cascade", "multi-label", "tfidf", "embedding"])
def test_a_model_of_each_format_gives_its_recorded_answers(version, name):
    model = meant.load(SAVED / f"format-{version}" / name)
    for recorded in json.loads((SAVED / f"format-{version}" / f"{name}.json").read_text()):
        answer = model.predict(recorded["text"], early="read" in recorded).to_dict()
        assert (answer["intent"], answer.get("intents")) == (recorded["intent"], recorded.get("intents"))
        assert answer["confidence"] == pytest.approx(recorded["confidence"], abs=0.02)
        assert answer.get("evidence") == recorded.get("evidence")
        assert [(each["name"], each["value"]) for each in answer["slots"]] == [
            (each["name"], each["value"]) for each in recorded["slots"]
        ]


def test_a_newer_format_asks_for_an_upgrade(folder):
    edit_manifest(folder, lambda manifest: manifest.update(format=FORMAT + 1))
    with pytest.raises(ModelError, match="Upgrade meant"):
        meant.load(folder)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / MANIFEST).write_text("{"),
        lambda folder: (folder / MANIFEST).write_text("[]"),
        lambda folder: (folder / "arrays.safetensors").unlink(),
        lambda folder: os.truncate(folder / "arrays.safetensors", 1000),
        lambda folder: edit_manifest(folder, lambda manifest: manifest["root"]["fields"].pop("decider")),
        lambda folder: edit_manifest(folder, lambda manifest: manifest["root"]["fields"].update(predictor=3)),
        lambda folder: edit_manifest(folder, lambda manifest: manifest["root"]["fields"].update(decider=3)),
        lambda folder: edit_manifest(folder, lambda manifest: manifest["root"]["fields"]["intents"].pop()),
    ],
)
def test_damage_is_named(folder, damage):
    damage(folder)
    with pytest.raises(ModelError, match="is damaged"):
        meant.load(folder)


def test_saving_replaces_a_model_and_nothing_else(small, folder, toy_rows):
    meant.train(toy_rows[:12], method="tfidf").save(folder)
    assert meant.load(folder).intents == ["music", "weather"]
    (folder / "notes.txt").write_text("mine")
    for place in (folder, folder.parent, folder / "notes.txt"):
        with pytest.raises(ModelError, match="Choose another"):
            small.save(place)
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_loaded_model_outlives_its_folder_and_shares_its_encoder(bank_folder, tmp_path):
    copy = shutil.copytree(bank_folder, tmp_path / "copy")
    one, other = meant.load(bank_folder), meant.load(copy)
    shutil.rmtree(copy)
    other.save(copy)
    assert meant.load(copy).predict("I lost my card") == one.predict("I lost my card")
    assert one.predictor.inner.encoder is other.predictor.inner.encoder
