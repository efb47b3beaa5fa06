"""A second model answers what the first rejects, and can never spoil the first's answers."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import meant
from meant.core.context import Context
from meant.core.errors import UsageError
from meant.core.prediction import Prediction, Slot, SubRequest
from meant.runtime.fallback import Fallback
from tests.llm.fake import by_shared_words, failure

KNOWN, UNKNOWN = "play some jazz", "pizza"
SECOND_ROWS = [{"text": "pizza", "intent": "pizza"}, {"text": "a song", "intent": "music"}]


@pytest.fixture(scope="module")
def folders(toy_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fallback")
    meant.train(toy_rows, method="tfidf").save(folder / "first")
    settings = {"model": "m", "concurrency": 2}
    meant.train(SECOND_ROWS, method="llm", settings=settings).save(folder / "second")
    return folder / "first", folder / "second"


@pytest.fixture
def model(folders, server):
    return meant.load(folders[0], fallback=folders[1], endpoint=server.url, fallback_timeout=60)


def rejected(text=UNKNOWN, **members):
    return Prediction(text, None, 0.1, [], members.pop("slots", []), **members)


def test_only_rejected_texts_are_sent_and_each_answer_names_its_model(model, folders, server):
    first, second = (meant.load(folder).id for folder in folders)
    answers = model.predict_many([KNOWN, UNKNOWN, " ", "qqqq", UNKNOWN])
    assert [(each.intent, each.model) for each in answers] == [
        ("music", first),
        ("pizza", second),
        (None, first),
        (None, second),
        ("pizza", second),
    ]
    assert sorted(asked.text for asked in server.asked) == [UNKNOWN, "qqqq"]
    assert model.predict(UNKNOWN) == answers[1]


def test_a_refusal_is_not_handed_on(model, server):
    in_part = rejected(requests=[SubRequest(0, 5, None, 0.1, [], ["music"])])
    answers = model.fallback.complete([rejected(negated=["music"]), in_part], first_id="first")
    assert [each.model for each in answers] == ["first"] * 2
    assert not server.asked


def test_a_reply_that_fills_the_expected_slot_is_not_handed_on(model, server):
    reply = rejected("13", slots=[Slot("people", 0, 2, "13", "13", 0.9)])
    contexts = [Context(expected_slots=(name,)) for name in ("people", "date")]
    answers = model.fallback.complete([reply, reply], contexts, first_id="first")
    assert [each.model == "first" for each in answers] == [True, False]


def test_the_second_answer_takes_the_shape_of_the_first(model):
    slots = [Slot("food", 0, 5, UNKNOWN, UNKNOWN, 0.9)]
    (answer,) = model.fallback.complete([rejected(slots=slots, intents=[], requests=[])], first_id="first")
    assert (answer.slots, answer.intents) == (slots, ["pizza"])
    assert answer.requests == [SubRequest(0, 5, "pizza", answer.confidence, slots)]


def test_narrowing_holds_for_the_second_model(model, server):
    assert model.predict(UNKNOWN, intents=["alarm"]).model == model.id
    assert not server.asked
    (answer,) = model.predict_many([{"text": UNKNOWN, "context": {"intents": ["alarm", "music"]}}])
    assert (answer.intent, server.asked[0].labels) == (None, ["music"])


def test_a_failure_costs_only_its_own_text(model, server, caplog):
    server.answer = lambda asked: failure(400) if asked.text == "qqqq" else by_shared_words(asked)
    failed, answered = model.predict_many(["qqqq", UNKNOWN])
    assert failed.to_dict() == model.first.predict("qqqq").to_dict() | {"model": model.id}
    assert answered.intent == "pizza"
    assert "answered 400" in caplog.text


def test_a_server_that_hangs_gets_no_more_than_its_concurrency(folders, server, caplog):
    release = threading.Event()
    server.answer = lambda asked: release.wait() and by_shared_words(asked)
    model = meant.load(folders[0], fallback=folders[1], endpoint=server.url, fallback_timeout=0.2)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(model.predict, [f"qqqq {'z' * count}" for count in range(6)]))
    assert {(each.intent, each.model) for each in answers} == {(None, model.id)}
    assert len(server.asked) <= 2
    assert caplog.text.count("gave no answer") == 1
    release.set()
    model.fallback.timeout = 60
    assert model.predict(UNKNOWN).intent == "pizza"


def test_mistakes_are_reported_at_load(folders):
    with pytest.raises(UsageError, match="none is named"):
        meant.load(folders[0], fallback=folders[1])
    with pytest.raises(UsageError, match="timeout"):
        Fallback(meant.load(folders[0]), 0)


def test_a_local_fallback_pickles_and_only_the_first_model_is_saved(folders, tmp_path):
    second = meant.train(SECOND_ROWS, method="tfidf", reject=0)
    model = pickle.loads(pickle.dumps(meant.load(folders[0], fallback=second)))
    assert (model.predict(UNKNOWN).intent, model.predict(UNKNOWN).model) == ("pizza", second.id)
    model.save(tmp_path / "copy")
    assert meant.load(tmp_path / "copy").id == model.id
