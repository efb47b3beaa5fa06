import json
import os
import re
import shutil
from pathlib import Path

import pytest

import meant
from meant.core.errors import ModelError
from meant.runtime.deciding.decider import Decider
from meant.runtime.storage.folder import FORMAT, MANIFEST
from tests.llm.fake import FakeServer

FORMAT_1 = Path(__file__).parent / "saved" / "format-1"
SAVED_MODELS = sorted(path.stem for path in FORMAT_1.glob("*.json"))
FORMAT_1_KINDS = """
additive-head any-length cascade centroid-head classifier cross-encoder decider dense dense-head encoder
entailment entity estimate gazetteer graph-head intent-thresholds jumper jumper-network language-model
linear-head linear-unit-scorer mean-unit-scorer model multi-label-calibration ngram-scorer ngrams
pair-tokenizer phrases prompt-examples single-label-calibration slot-calibration slot-kind slot-lexicon
slot-network slot-tagger stopping-rule summary tag-set top-probability top-score word-average word-table
"""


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


def assert_recorded_answers(model, name, endpoint):
    model.endpoint = endpoint
    for recorded in json.loads((FORMAT_1 / f"{name}.json").read_text()):
        answer = model.predict(recorded["text"], early="read" in recorded).to_dict()
        for member in ("intent", "intents", "read"):
            assert answer.get(member) == recorded.get(member)
        assert answer["confidence"] == pytest.approx(recorded["confidence"], abs=0.02)
        ranking = {each["intent"]: each["confidence"] for each in answer["ranking"]}
        for each in recorded["ranking"]:
            assert ranking[each["intent"]] == pytest.approx(each["confidence"], abs=0.02)
        assert spans_of(answer) == spans_of(recorded)


def spans_of(answer):
    """The slots and the evidence, less the figures that another processor may round otherwise."""
    evidence = answer.get("evidence") or {}
    spans = [*answer["slots"], evidence, *evidence.get("words", ())]
    return [[span.get(key) for key in ("start", "end", "name", "value")] for span in spans]


def test_the_saved_models_hold_every_kind_of_part_in_format_1():
    manifests = "".join((FORMAT_1 / name / MANIFEST).read_text() for name in SAVED_MODELS)
    assert set(re.findall(r'"kind": "([^"]+)"', manifests)) == set(FORMAT_1_KINDS.split())


@pytest.mark.parametrize("name", SAVED_MODELS)
def test_a_format_1_model_gives_its_recorded_answers_and_saves_in_the_current_format(name, tmp_path):
    model = meant.load(FORMAT_1 / name)
    model.save(tmp_path / "model")
    again = meant.load(tmp_path / "model")
    assert json.loads((tmp_path / "model" / MANIFEST).read_text())["format"] == FORMAT
    assert again.id == model.id
    with FakeServer() as server:
        assert_recorded_answers(model, name, server.url)
        assert_recorded_answers(again, name, server.url)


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


@pytest.mark.parametrize("method", ["__init__", "threshold", "decide"])
def test_an_error_in_meant_is_not_reported_as_damage(folder, monkeypatch, method):
    monkeypatch.setattr(Decider, method, lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        meant.load(folder).predict("play some jazz")


@pytest.mark.parametrize("name", ["tfidf", "slots", "nli"])
@pytest.mark.parametrize("length", [0, 100])
def test_a_folder_with_a_truncated_manifest_can_be_trained_into_again(small, tmp_path, name, length):
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / "model")
    os.truncate(folder / MANIFEST, length)
    with pytest.raises(ModelError, match="train a new one"):
        meant.load(folder)
    small.save(folder)
    small.save(tmp_path / "clean")
    assert meant.load(folder).id == small.id
    assert {path.name for path in folder.iterdir()} == {path.name for path in (tmp_path / "clean").iterdir()}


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
    assert one.encoder is other.encoder
