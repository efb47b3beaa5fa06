import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meant
from benchmarks.simulation import judge_questions, orders
from meant.core.errors import DataError, UsageError
from meant.core.limits import MAX_TEXT_CHARACTERS
from meant.runtime.jumper.words import WordTable

ORDER = "just here also, some red over, the large then, courier with that, rather quite again,"


def test_several_questions_are_decided_in_one_reading(questions_only):
    figures = judge_questions(questions_only, 200)
    assert figures["accuracy"] > 0.95
    assert figures["evidence_has_cue"] > 0.95
    assert figures["top_word_is_cue"] > 0.85

    found = questions_only.predict(ORDER).to_dict()
    assert found["labels"] == {"colour": "red", "size": "large", "delivery": "courier"}
    assert (found["intent"], found["ranking"]) == (None, [])
    assert ORDER[: found["read"]].endswith("courier with that,")
    evidence = found["evidence"]["questions"]["size"]
    assert ORDER[evidence["start"] : evidence["end"]] == "the large then,"
    assert questions_only.predict("some red over,").labels == {
        "colour": "red",
        "size": None,
        "delivery": None,
    }


def test_the_rationale_points_into_the_text_as_given(shop):
    text = "👍 İe\u0301 just,\n  some  RED\x00over, the large then,"
    found = shop.predict(text)
    assert found.intent == "red"
    assert text[found.evidence.start : found.evidence.end] == "some  RED\x00over,"
    assert found.evidence.words[0].text == "RED"
    assert all(text[word.start : word.end] == word.text for word in found.evidence.words)
    assert sum(word.weight for word in found.evidence.words) == pytest.approx(1, abs=0.001)


def test_what_is_not_read_is_not_encoded(shop, monkeypatch):
    seen, tokenize = [], WordTable.tokenize
    monkeypatch.setattr(
        WordTable, "tokenize", lambda self, piece: seen.append(piece) or tokenize(self, piece)
    )
    shop.predict_many([ORDER + " blue blue blue," * 1000, "the red then,"])
    assert len(seen) == 5


def test_no_jump_is_out_of_scope_unless_an_answer_is_forced(shop):
    text = "just here also, rather quite again, "
    assert shop.predict(text).intent is None
    forced = shop.predict(text, reject=0)
    assert forced.intent in shop.intents
    assert (forced.evidence, forced.read) == (None, len(text))
    assert shop.predict(ORDER, intents=["green", "blue"], reject=0).intent in ("green", "blue")


def test_a_saved_model_predicts_without_torch_and_holds_no_text(shop, tmp_path):
    shop.save(tmp_path / "shop")
    script = (
        "import sys, meant; print(meant.load(sys.argv[1]).predict(sys.argv[2]).to_dict());"
        "assert 'torch' not in sys.modules"
    )
    shown = subprocess.check_output([sys.executable, "-c", script, tmp_path / "shop", ORDER], text=True)
    assert shown.strip() == str(shop.predict(ORDER).to_dict())
    piece = orders(1, seed=0)[0]["text"].split(",")[0].encode()
    assert not any(piece in path.read_bytes() for path in (tmp_path / "shop").iterdir())


FRAGMENTS = st.sampled_from(
    ["red", "blue", "small", "post", "the", ",", ". ", " ", " ", "\n", "。", "\ud800"]
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(chunks=st.lists(st.lists(FRAGMENTS | st.text(max_size=3), max_size=4).map("".join), max_size=12))
def test_live_input_gives_the_answer_of_the_whole_text(shop, chunks):
    text = "".join(chunks)
    expected = shop.predict(text, early=True).to_dict()
    for fed in (chunks, text, [text]):
        reader = shop.reader()
        for chunk in fed:
            reader.feed(chunk)
        found = reader.finish()
        assert text.startswith(found.text)
        assert found.to_dict() | {"text": text} == expected


def test_a_reader_answers_once_and_as_soon_as_it_can(shop):
    reader = shop.reader()
    answers = [reader.feed(character) for character in ORDER]
    decided = ORDER.index(" rather")
    assert not any(answers[:decided])
    assert answers[decided].text == ORDER[: decided + 1]
    assert answers[decided] is answers[-1] is reader.finish()
    with pytest.raises(UsageError, match="finished"):
        reader.feed("more")


def test_a_refused_chunk_loses_nothing(shop):
    reader = shop.reader()
    reader.feed("some red")
    with pytest.raises(DataError, match="string"):
        reader.feed(b" over")
    with pytest.raises(DataError, match="limit"):
        reader.feed("a" * MAX_TEXT_CHARACTERS)
    reader.feed(" over,")
    assert reader.finish() == shop.predict("some red over,")


def test_a_model_that_cannot_stop_early_has_no_reader(toy_rows):
    with pytest.raises(UsageError, match="cannot decide"):
        meant.train(toy_rows, method="tfidf").reader()
