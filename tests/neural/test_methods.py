"""The fine-tuning methods. To be quick, most runs take the default encoder's two lowest layers."""

import json
import logging
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import meant
from meant.core.dataset import Dataset
from meant.core.errors import UsageError
from meant.data import read
from meant.fitting.encoders import ENGLISH
from meant.fitting.encoders.hub import locate
from meant.fitting.job import Job
from meant.neural import label_embedding
from meant.neural.backbone import Backbone
from meant.neural.corpus import Corpus
from meant.neural.settings import LabelEmbeddingSettings
from meant.neural.transcripts import pretrain_on_transcripts
from meant.neural.tuning import cosines

QUICK = {"layers": 1, "learning_rate": 1e-3}
CITIES = ["Paris", "New York", "Rome", "San Diego", "Oslo", "Lima"]
SENTENCES = {
    "fly": ["fly me to {}", "a flight to {} please", "book a plane to {}", "I need tickets to {}"],
    "weather": ["is it raining in {}", "{} forecast", "how warm is {} today", "weather for {} tomorrow"],
}


def spanned(sentence, city, intent):
    start = sentence.index("{}")
    slots = [{"start": start, "end": start + len(city), "name": "city"}]
    return {"text": sentence.format(city), "intent": intent, "slots": slots}


TRIPS = [spanned(each, city, intent) for intent, own in SENTENCES.items() for each in own for city in CITIES]
FEW_TRIPS = TRIPS[::2] + TRIPS[1:12:2]


@pytest.fixture(scope="module")
def shallow(tmp_path_factory):
    folder = shutil.copytree(locate(ENGLISH), tmp_path_factory.mktemp("encoder") / "shallow")
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))
    return str(folder)


@pytest.fixture
def tune(shallow):
    return lambda rows, method, seed=0, **settings: meant.train(
        rows, method=method, encoder=shallow, seed=seed, settings=QUICK | settings
    )


def reloaded(model, folder):
    model.save(folder / "model")
    return meant.load(folder / "model")


def accuracy(model, rows):
    return meant.evaluate(model, rows, reject=0).accuracy


@pytest.mark.parametrize("fusion", ["dot", "add", "none"])
def test_each_fusion_learns(tune, toy_rows, fusion, tmp_path):
    model = tune(toy_rows, "label-embedding", fusion=fusion)
    assert accuracy(reloaded(model, tmp_path), toy_rows) == 1


def test_labels_are_sampled_when_there_are_many(tune, toy_rows, monkeypatch):
    monkeypatch.setattr(label_embedding, "_MOST_LABELS_A_STEP", 1)
    assert accuracy(tune(toy_rows, "label-embedding", batch_size=4, epochs=4), toy_rows) == 1


def test_pretraining_brings_transcripts_to_their_clean_texts(shallow, toy_rows):
    examples = [
        replace(each, text=each.text.replace("a", "u"), clean=each.text) for each in read(toy_rows).examples
    ]
    backbone, data = Backbone.load(shallow, 1), Dataset(examples)
    settings = LabelEmbeddingSettings(**QUICK)

    def lead():
        sides = ([each.text for each in examples], [each.clean for each in examples])
        heard, clean = (Corpus(backbone, texts, 32).map(backbone.eval().vectors) for texts in sides)
        return cosines(heard, clean).diag().mean() - cosines(heard, clean).mean()

    before = lead()
    pretrain_on_transcripts(backbone, Job(data, data.intents), settings, 6)
    assert lead() > before + 0.05


@pytest.mark.parametrize("method", ["snoic", "doc", "adb"])
def test_a_papers_own_rule_finds_open_texts_until_reject_is_given(toy_rows, method, tmp_path):
    model = reloaded(meant.train(toy_rows, method=method), tmp_path)
    others = ["my card was stolen", "who wrote Hamlet", "transfer money to savings", "a recipe for lasagne"]
    assert model.decider.reject is None
    assert meant.evaluate(model, toy_rows).accuracy == 1
    assert sum(each.intent is None for each in model.predict_many(others)) >= 3
    assert all(each.intent for each in model.predict_many(others, reject=0))


def test_snoic_with_no_soft_labels_and_no_mixup_has_nothing_to_call_open(tune, toy_rows):
    model = tune(toy_rows, "snoic", relocation=0, soft_weight=1, pretrain=True, epochs=4)
    assert len(model.summary.curves["loss"]) == 2 * 4
    assert all(each.intent for each in model.predict_many(["who wrote Hamlet", "my card was stolen"]))


def test_the_same_seed_gives_the_same_model_in_any_order_of_rows(tune, toy_rows):
    first, second, other = (
        tune(rows, "msp", seed, epochs=2).summary.curves
        for rows, seed in ((toy_rows, 1), (toy_rows[::-1], 1), (toy_rows, 2))
    )
    assert first == second != other


@pytest.mark.parametrize("crf", [True, False])
def test_joint_finds_new_and_known_cities(tune, crf, tmp_path):
    model = reloaded(tune(FEW_TRIPS, "joint", crf=crf, epochs=16), tmp_path)
    for city in ("Berlin", "San Diego"):
        prediction = model.predict(f"  fly me to {city}", reject=0)
        assert prediction.intent == "fly"
        assert [(slot.name, slot.text, slot.start) for slot in prediction.slots] == [("city", city, 12)]


def test_a_head_that_joint_does_not_train_has_no_say(tune, toy_rows):
    rows = FEW_TRIPS + toy_rows[6:9]  # music has no slots
    slots_only = tune(rows, "joint", intent_weight=0, crf=False, epochs=16)
    assert [slot.text for slot in slots_only.predict("fly me to Rome", intents=["music"]).slots] == ["Rome"]
    assert tune(rows, "joint", slot_weight=0, epochs=1).predict("fly me to Rome").slots == []
    with pytest.raises(UsageError, match="no example marks one"):
        tune(toy_rows, "joint", intent_weight=0)


def test_best_tunes_with_slots_and_several_intents(tmp_path):
    both = [{"text": f"weather in and flights to {city}", "intent": ["fly", "weather"]} for city in "ABCD"]
    model = meant.train(TRIPS + both, method="best", encoder=ENGLISH, settings=QUICK | {"epochs": 3})
    model = reloaded(model, tmp_path)
    assert model.summary.curves["loss"][-1] < model.summary.curves["loss"][0]
    assert model.summary.estimate.rows < len(TRIPS) / 3
    assert [slot.text for slot in model.predict("a flight to Madrid please").slots] == ["Madrid"]
    assert sorted(model.predict("book a plane to Rome and is it raining in Oslo").intents) == [
        "fly",
        "weather",
    ]
    assert model.predict("fly me to Lima").intents == ["fly"]


def test_best_gives_fasts_model_where_tuning_does_worse(bank_file, bank, caplog):
    ruinous = {"layers": 1, "epochs": 1, "learning_rate": 0.05, "blend": 0}
    with caplog.at_level(logging.INFO, "meant"):
        model = meant.train(bank_file, method="best", encoder=ENGLISH, settings=ruinous)
    assert "Tuning did worse" in caplog.text
    assert model.predict("someone took my card") == bank.predict("someone took my card")


def test_best_knows_a_label_without_examples(toy_rows):
    model = meant.train(toy_rows, method="best", labels=["order a pizza"])
    assert model.predict("I'd like to order pizza", reject=0).intent == "order a pizza"


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [("finetune", "epochs", 0), ("snoic", "relocation", 0.5), ("snoic", "alpha", 0), ("best", "blend", 2)],
)
def test_a_setting_out_of_range_is_refused(toy_rows, method, name, value):
    with pytest.raises(UsageError, match=f"The setting {name} is"):
        meant.train(toy_rows, method=method, settings={name: value})


@pytest.fixture
def retraining(shallow, toy_rows, tmp_path):
    """The arguments that train over a saved model, which must come through unharmed."""
    data, folder = tmp_path / "rows.jsonl", tmp_path / "model"
    data.write_text("\n".join(map(json.dumps, toy_rows)))
    meant.train(toy_rows, method="tfidf").save(folder)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    yield ["train", str(data), "-o", str(folder), "--method", "finetune", "--encoder", shallow]
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_loss_that_turns_nan_gives_no_model(tune, toy_rows):
    with pytest.raises(UsageError, match="no longer a number"):
        tune(toy_rows, "finetune", learning_rate=1e30)


def test_an_interrupt_harms_no_saved_model(retraining):
    command = [sys.executable, "-m", "meant", *retraining, "--set", "epochs=100000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("Training takes about" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            message = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert "interrupted" in message
    assert "Traceback" not in message
