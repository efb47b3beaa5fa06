"""A context for each text, narrowing, and what a model records of itself."""

import subprocess
import sys

import numpy as np
import pytest

import meant
from meant.core.errors import UsageError


def test_each_text_has_its_own_intents_within_one_batch(bank):
    texts = [
        "I lost my card",
        {"text": "I lost my card", "context": {"intents": ["check_balance", "transfer_money"]}},
        {"text": "", "context": {"intents": ["check_balance"]}},
        {"text": "I lost my card", "context": "an ordinary column"},
    ]
    answers = bank.predict_many(texts, reject=0, intents=["block_card", "card_declined"])
    assert [{entry.intent for entry in each.ranking} for each in answers] == [
        {"block_card", "card_declined"},
        {"check_balance", "transfer_money"},
        set(),
        {"block_card", "card_declined"},
    ]


@pytest.mark.parametrize("early", [False, True])
def test_a_narrowed_confidence_allows_for_the_other_intents(bank, early):
    wrong, right = bank.predict_many(
        ["my card was refused at the till.", "my card was stolen."],
        intents=["block_card"],
        reject=0,
        early=early,
    )
    assert (wrong.intent, right.intent) == ("block_card", "block_card")
    assert wrong.confidence < 0.4
    assert right.confidence > 0.8


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ({"timezone": "Mars/Olympus"}, "no time zone"),
        ({"now": "yesterday"}, "ISO 8601"),
        ({"locale": "english please"}, "BCP 47"),
        ({"expected_slots": ["colour"]}, "no slot 'colour'"),
        ({"intents": ["dance"]}, "no intent 'dance'"),
        ({"intents": [3]}, "list of names"),
        ({"zone": "UTC"}, "no member 'zone'"),
    ],
)
def test_a_bad_context_names_its_fault(bank, context, message):
    with pytest.raises(UsageError, match=message):
        bank.predict_many([{"text": "hello", "context": context}])


def test_a_repeat_is_computed_once_and_gets_its_own_answer(bank, monkeypatch):
    scored, score = [], bank.predictor.score
    monkeypatch.setattr(
        bank.predictor, "score", lambda texts, request: scored.extend(texts) or score(texts, request)
    )
    text = "send 40 euros to Olivia"
    first, blank, second = bank.predict_many([text, "", text])
    assert (scored, first, blank.intent) == ([text], second, None)
    assert first.slots[0] is not second.slots[0]


def test_the_id_follows_the_content(bank, bank_folder, toy_rows):
    code = f"import meant; print(meant.load({str(bank_folder)!r}).id)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == bank.id
    one, again, other = (
        meant.train(rows, method="tfidf") for rows in (toy_rows, toy_rows[::-1], toy_rows[1:])
    )
    assert one.id == again.id != other.id
    assert one.summary.data_hash == again.summary.data_hash != other.summary.data_hash


def test_a_model_records_how_it_was_trained(toy_rows, tmp_path):
    meant.train(toy_rows, method="tfidf", settings={"c": 5}, seed=3, tag="v2").save(tmp_path / "model")
    summary = meant.load(tmp_path / "model").summary
    assert (summary.settings, summary.seed, summary.tag) == ({"c": 5}, 3, "v2")
    assert summary.version[0].isdigit()


def test_embed_gives_unit_vectors(bank, toy_rows):
    lost, stolen, weather = vectors = bank.embed(["I lost my card", "my card was stolen", "will it rain"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert lost @ stolen > lost @ weather + 0.3
    with pytest.raises(UsageError, match="no encoder"):
        meant.train(toy_rows, method="tfidf").embed(["hello"])
