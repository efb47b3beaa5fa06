"""What every method in the table promises."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest

import meant
from meant.core.errors import DataError, UsageError
from meant.methods.table import NAMES, get_method
from tests.llm.fake import FakeServer

ODD_TEXTS = ["\ud800 rain", "a\x00b", "👍🏽", "[SEP] <s>", "İß" * 50, "播放音乐", "\u200b", "rain " * 700]
NEW_TEXTS = [
    "is it going to rain",
    "play a song for me",
    "wake me up early",
    "x",
    "tell me all about your day",
]


@pytest.fixture(scope="module")
def endpoint():
    with FakeServer() as server:
        yield server.url


@pytest.fixture(scope="module", params=NAMES)
def train(request, endpoint):
    def train(rows):
        model = meant.train(rows, method=request.param)
        model.endpoint = endpoint
        return model

    return train


@pytest.fixture(scope="module")
def model(train, toy_rows):
    return train(toy_rows)


def assert_same(these, those):
    assert [(each.text, each.intent) for each in these] == [(each.text, each.intent) for each in those]
    assert [each.confidence for each in these] == pytest.approx([each.confidence for each in those], abs=1e-3)


def test_memorises_its_examples(model, toy_rows):
    answers = model.predict_many([row["text"] for row in toy_rows], reject=0)
    assert [each.intent for each in answers] == [row["intent"] for row in toy_rows]


def test_answers_do_not_depend_on_batch_order_or_thread(model):
    alone = [model.predict(text) for text in NEW_TEXTS]
    assert_same(model.predict_many(NEW_TEXTS), alone)
    assert_same(model.predict_many(NEW_TEXTS[::-1] * 3)[:5], alone[::-1])
    with ThreadPoolExecutor(4) as pool:
        assert_same(list(pool.map(model.predict, NEW_TEXTS)), alone)


def test_a_moved_folder_gives_the_same_answers(model, endpoint, tmp_path):
    model.save(tmp_path / "here")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert meant.load(moved, endpoint=endpoint).predict_many(NEW_TEXTS) == model.predict_many(NEW_TEXTS)
    assert {path.suffix for path in moved.iterdir()} <= {".json", ".safetensors", ".onnx"}
    saved = b"".join(path.read_bytes() for path in moved.iterdir())
    assert (b"do I need an umbrella".lower() in saved.lower()) == (model.summary.method == "llm")
    assert str(tmp_path).encode() not in saved


def test_any_text_gets_a_well_formed_prediction(model):
    for text, answer in zip(ODD_TEXTS, model.predict_many(ODD_TEXTS), strict=True):
        confidences = [entry.confidence for entry in answer.ranking]
        assert answer.text == text
        assert all(math.isfinite(each) and 0 <= each <= 1 for each in confidences)
        assert confidences == sorted(confidences, reverse=True)
        assert answer.confidence == (confidences or [0])[0]
        assert answer.confidence < 0.5 if answer.intent is None else answer.intent == answer.ranking[0].intent


def test_blank_text_is_null_and_leaves_its_neighbours_alone(model):
    first, empty, spaces, last = model.predict_many([NEW_TEXTS[0], "", " \t\n", NEW_TEXTS[1]])
    for blank in (empty, spaces):
        assert (blank.intent, blank.confidence, blank.ranking, blank.slots) == (None, 0, [], [])
    assert_same([first, last], model.predict_many(NEW_TEXTS[:2]))
    assert model.predict_many([]) == []


def test_can_be_narrowed(model):
    answer = model.predict("will it rain today", intents=["music", "alarm"], reject=0)
    assert answer.intent in {"music", "alarm"}
    assert "weather" not in [entry.intent for entry in answer.ranking]
    with pytest.raises(UsageError, match="no intent 'sport'"):
        model.predict("goal", intents=["sport"])


def test_refuses_a_text_past_the_limit(model):
    with pytest.raises(DataError, match="limit is 1,000,000"):
        model.predict("a" * 1_000_001)


def test_trains_with_a_lone_example_and_out_of_scope_rows(train, toy_rows):
    more = [{"text": "order a pizza", "intent": "food"}, {"text": "who is the president", "intent": None}]
    model = train(toy_rows + more)
    assert model.intents == ["alarm", "food", "music", "weather"]
    assert model.predict("will it rain today", reject=0).intent == "weather"


def test_trains_on_one_intent(train, toy_rows):
    assert train(toy_rows[:6]).predict("will it rain today", reject=0).intent == "weather"


@pytest.mark.parametrize("name", NAMES)
def test_the_table_describes_it(name):
    method = get_method(name)
    assert method.name == name
    spelled = {key: str(value) for key, value in method.defaults().items()}
    assert method.parse_settings(spelled) == method.settings()
    with pytest.raises(UsageError, match="no setting 'colour'"):
        method.parse_settings({"colour": "red"})
