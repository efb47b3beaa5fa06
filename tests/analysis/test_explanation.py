import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meant
from meant.analysis import explanation
from meant.analysis.explanation import without
from meant.data import read


@pytest.fixture(scope="module")
def tfidf(toy_rows):
    return meant.train(toy_rows, method="tfidf")


@pytest.mark.parametrize("method", ["fast", "tfidf", "embedding"])
def test_the_deciding_word_comes_first_beside_the_nearest_examples(toy_rows, method):
    result = meant.explain(meant.train(toy_rows, method=method), "😀 um, well, an alarm", data=toy_rows * 2)
    assert (result.words[0].text, result.words[0].start) == ("alarm", 15)
    assert result.nearest[0].intent == "alarm"
    assert len({each.text for each in result.nearest}) == 5


def test_deleting_the_top_word_costs_more_than_deleting_any(bank, bank_test_file):
    top, usual = [], []
    for example in read(bank_test_file).examples:
        result = meant.explain(bank, example.text, reject=0)
        if example.intent and len(result.words) > 3:
            texts = [without(example.text, [(word.start, word.end)]) for word in result.words]
            falls = [
                result.prediction.confidence
                - next(each.confidence for each in after.ranking if each.intent == result.prediction.intent)
                for after in bank.predict_many(texts, top=len(bank.intents), reject=0)
            ]
            top.append(falls[0])
            usual.append(sum(falls) / len(falls))
    assert sum(top) > 2 * sum(usual) > 0


def test_a_rejection_says_what_came_closest_and_what_would_let_it_through(bank):
    text = "my card got refused at the supermarket"
    closest = meant.explain(bank, text, reject=0.99).closest
    assert bank.predict(text, reject=closest.answered_below - 0.01).intent == closest.intent
    assert bank.predict(text, reject=closest.answered_below + 0.01).intent is None
    assert meant.explain(bank, text, reject=0).closest is None


def test_a_long_text_is_narrowed_down_within_a_budget(tfidf, monkeypatch):
    monkeypatch.setattr(explanation, "_BYTES_TO_READ", 20_000)
    text = "zz " * 80 + "umbrella" + " qq" * 80
    words = meant.explain(tfidf, text).words
    assert words[0].text == "umbrella"
    assert len(words) <= 20_000 // len(text)


def test_a_model_of_one_intent_and_a_text_of_one_word(toy_rows, tfidf):
    assert meant.explain(meant.train(toy_rows[:6]), "um, the forecast").words[0].text == "forecast"
    assert meant.explain(tfidf, "umbrella").words[0].weight > 0
    assert [word.text for word in meant.explain(tfidf, "天气").words] in (["天", "气"], ["气", "天"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=()), max_size=30))
def test_words_lie_where_they_say_and_do_not_overlap(tfidf, text):
    result = meant.explain(tfidf, text)
    json.dumps(result.to_dict(), allow_nan=False)
    position = 0
    for word in sorted(result.words, key=lambda word: word.start):
        assert position <= word.start < word.end
        assert text[word.start : word.end] == word.text
        position = word.end


def test_the_command(run, bank_folder, bank_file):
    shown = run("explain", bank_folder, "please freeze my card \x1b[31m", "--data", bank_file).stdout
    assert shown.startswith("block_card")
    assert "Nearest examples" in shown
    assert "\x1b" not in shown
    rejected = json.loads(run("explain", bank_folder, "what is the capital of Peru", "--json").stdout)
    assert (rejected["intent"], rejected["closest"]["intent"]) == (None, rejected["ranking"][0]["intent"])
