import json
import random
from dataclasses import replace

import numpy as np
import pytest

import meant
from meant.data import read
from meant.fitting.cascade import margins as cascade_fitting
from meant.fitting.cascade.frozen_stage import with_frozen_stage
from meant.fitting.encoders import ENGLISH, load_encoder
from meant.fitting.hyperparameters import Hyperparameters
from meant.fitting.job import Job
from meant.fitting.kernel import solver as kernel_head
from meant.fitting.kernel.pipeline import fit_kernel_classifier
from meant.fitting.rows import to_rows
from meant.fitting.validation.held_out import held_out_on
from meant.methods.training import Recipe
from meant.runtime.classifying.cascade import Cascade
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.predictor import Request
from meant.traffic.reading import read_traffic
from tests.messages.conftest import HOUSE

OPENINGS = [
    "",
    "please",
    "can you",
    "I want to",
    "help me",
    "how do I",
    "I need to",
    "let's",
    "could we",
    "now",
]
ENDINGS = [
    "",
    "today",
    "for me",
    "right now",
    "again",
    "tomorrow",
    "quickly",
    "thanks",
    "tonight",
    "if possible",
]
ACTIONS = {
    "book": ["book a", "reserve a", "get me a"],
    "cancel": ["cancel my", "call off my", "drop the"],
    "price": ["check the price of a", "see the cost of a", "get a quote for a"],
}
THINGS = {"flight": ["flight", "plane ticket"], "hotel": ["hotel", "room"], "car": ["rental car", "taxi"]}
UNKNOWN = [
    "book a dentist visit",
    "cancel my newspaper",
    "what is love",
    "please water the plants",
    "asdkj",
]


@pytest.fixture(scope="module")
def rows():
    rows = [
        {"text": f"{opening} {verb} {noun} {ending}".strip(), "intent": f"{action}_{thing}"}
        for action, verbs in ACTIONS.items()
        for thing, nouns in THINGS.items()
        for verb in verbs
        for noun in nouns
        for opening in OPENINGS
        for ending in ENDINGS
    ]
    return random.Random(0).sample(rows, 2100)


@pytest.fixture(scope="module")
def cascade(rows):
    return meant.train(rows[:1800])


def test_plain_texts_skip_the_encoder_and_lose_nothing(cascade, rows, monkeypatch):
    texts = [row["text"] for row in rows[1800:]]
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, sequences: encoded.extend(sequences) or encode(self, sequences)
    )
    answers = cascade.predict_many(texts, reject=0)
    assert len(encoded) < len(texts) / 2
    assert [each.intent for each in answers] == [row["intent"] for row in rows[1800:]]


@pytest.mark.parametrize("reject", [0.05, 0.2, 0.6])
def test_unknown_intents_are_rejected(cascade, reject):
    assert [each.intent for each in cascade.predict_many(UNKNOWN, reject=reject)] == [None] * len(UNKNOWN)


def test_an_answer_is_the_same_alone_and_after_saving(cascade, rows, tmp_path):
    texts = UNKNOWN + [row["text"] for row in rows[-20:]]
    cascade.save(tmp_path / "model")
    loaded = meant.load(tmp_path / "model")
    for together, alone in zip(cascade.predict_many(texts), map(loaded.predict, texts), strict=True):
        assert (together.intent, together.confidence) == (
            alone.intent,
            pytest.approx(alone.confidence, abs=1e-3),
        )
    assert len(list((tmp_path / "model").glob("*tokenizer*"))) == 1


def test_very_small_data_takes_the_full_path(cascade, rows):
    assert isinstance(cascade.predictor.inner, Cascade)
    assert not isinstance(meant.train(rows[:150]).predictor.inner, Cascade)


def test_a_small_bot_of_natural_sentences_keeps_its_answers(bank_file, bank_test_file, tmp_path, monkeypatch):
    (tmp_path / "house.yml").write_text(HOUSE)
    examples = read([bank_file, tmp_path / "house.yml"]).examples
    recipe = replace(Recipe.checked("fast"), hyperparameters=Hyperparameters(min_settled=0.1))
    model = recipe.train(read([replace(each, slots=()) for each in examples]))
    texts = [each.text for each in read(bank_test_file).examples]
    texts += list(read_traffic(bank_file.parent / "traffic.txt")) + UNKNOWN
    full, score = [], model.predictor.inner.full.score
    monkeypatch.setattr(
        model.predictor.inner.full,
        "score",
        lambda texts, request: full.extend(texts) or score(texts, request),
    )
    answers = model.predict_many(texts)
    assert len(set(texts) - set(full)) > 0.1 * len(texts)
    thorough = replace(model.request(), thorough=True)
    expected = model.decide(texts, model.score(texts, thorough), thorough)
    assert sum(one.intent != other.intent for one, other in zip(answers, expected, strict=True)) <= 1


@pytest.mark.parametrize("is_weak", [False, True])
def test_fast_answers_before_a_costlier_model_unless_it_loses_answers(rows, is_weak):
    data, encoder = read(rows[:300]), load_encoder(ENGLISH)
    unseen = to_rows(read(rows[300:500]).examples, data.intents)
    costly, frozen = (fit_kernel_classifier(Job(data, data.intents, seed=seed), encoder) for seed in (0, 1))
    slow, quick = (held_out_on(each.classifier, unseen) for each in (costly, frozen))
    quick.scores = np.roll(quick.scores, int(is_weak), axis=1)
    predictor = with_frozen_stage(costly.fit, frozen.fit, slow, quick, Hyperparameters())
    assert isinstance(predictor, Cascade) != is_weak
    best = predictor.score(
        unseen.texts, Request(threshold=costly.fit.decider.threshold())
    ).probabilities.argmax(axis=1)
    assert (best == unseen.labels).mean() > 0.98


def test_data_too_large_for_the_exact_solve_trains_on_bounded_centres(rows, monkeypatch):
    for name, value in {"MAX_EXACT_ROWS": 500, "_CENTRES": 200}.items():
        monkeypatch.setattr(kernel_head, name, value)
    model = meant.train(rows[:900])
    assert model.summary.estimate.rows < 200
    assert meant.evaluate(model, rows[1800:]).closed_set_accuracy > 0.99
    assert model.predict("please water the plants").intent is None


def test_data_too_large_for_the_exact_solve_still_gets_a_first_stage(rows, monkeypatch):
    for name, value in {"MAX_EXACT_ROWS": 1000, "_CENTRES": 300, "_MAX_VALIDATION_SHARE": 0.5}.items():
        monkeypatch.setattr(kernel_head, name, value)
    for name, value in {
        "_MIN_ROWS": 300,
        "_SAMPLE_ROWS": 900,
    }.items():
        monkeypatch.setattr(cascade_fitting, name, value)
    recipe = replace(Recipe.checked("fast", reject=0), hyperparameters=Hyperparameters(max_lost=0.01))
    model = recipe.train(read(rows[:1800]))
    assert isinstance(model.predictor.inner, Cascade)
    assert meant.evaluate(model, rows[1800:]).accuracy > 0.99


def test_only_texts_that_cannot_have_a_slot_skip_the_encoder(rows, tmp_path, monkeypatch):
    def marked(row):
        start = row["text"].find("tomorrow") if row["intent"].startswith("book") else -1
        return row | {"slots": [{"start": start, "end": start + 8, "name": "day"}] * (start >= 0)}

    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(marked(row)) + "\n" for row in rows[:1800]))
    (tmp_path / "patterns.yml").write_text("patterns:\n  code: ['ZX[0-9]+']\n")
    model = meant.train([tmp_path / "rows.jsonl", tmp_path / "patterns.yml"], reject=0)
    texts = [row["text"] for row in rows[1800:]] + ["please cancel my flight ZX12"]
    full, score = [], model.predictor.inner.full.score
    monkeypatch.setattr(
        model.predictor.inner.full,
        "score",
        lambda texts, request: full.extend(texts) or score(texts, request),
    )
    slots = [each.slots for each in model.predict_many(texts)]
    assert len(full) < 0.7 * len(texts)
    assert slots[-1][0].text == "ZX12"
    expected = score(texts, model.request()).members["slots"]
    assert [[slot.text for slot in each] for each in slots] == [
        [slot.text for slot in each] for each in expected
    ]
    assert sum(map(bool, slots)) > 5


def test_a_text_with_an_unknown_symbol_takes_the_full_path(cascade, monkeypatch):
    full, score = [], cascade.predictor.inner.full.score
    monkeypatch.setattr(
        cascade.predictor.inner.full,
        "score",
        lambda texts, request: full.extend(texts) or score(texts, request),
    )
    cascade.predict_many(["please book a flight today", "please book a flight today 👎"], reject=0)
    assert full == ["please book a flight today 👎"]
