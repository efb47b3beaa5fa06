import json

import pytest

from meant.core.dataset import Example, Span
from meant.core.errors import DataError
from meant.data import read


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_our_own_format(fixtures):
    assert read(fixtures / "examples.jsonl").examples == [
        Example("ship it to Zürich", "ship", (Span(11, 17, "to", entity="city"),)),
        Example("ship to NYC and refund me", ("ship", "refund"), (Span(8, 11, "to", "New York"),)),
        Example("refund me", "refund", split="test"),
        Example("who won the match", None),
    ]


def test_a_row_with_no_label_key_is_not_out_of_scope(put):
    dataset = read(put("a.jsonl", lines({"text": "a", "intent": "x"}, {"text": "b"})))
    assert dataset.examples == [Example("a", "x")]
    assert dataset.passed_over == {"rows with no label": 1}
    with pytest.raises(DataError, match="no label column among 'text'"):
        read(put("b.jsonl", lines({"text": "a"}, {"text": "b"})))


def test_several_decisions_and_transcripts():
    rows = [{"text": "a", "labels": {"size": "big", "colour": None}, "clean": "A"}]
    assert read(rows).examples == [Example("a", None, labels={"size": "big", "colour": None}, clean="A")]
    assert read([{"text": "a", "labels": ["x", "y"]}]).examples == [Example("a", ("x", "y"))]


def test_predictions_read_as_examples_but_the_unsure_are_not_out_of_scope(put):
    slot = {"name": "to", "start": 3, "end": 7, "text": "Oslo", "value": "Oslo", "confidence": 0.9}
    sure = {"text": "to Oslo", "intent": "ship", "confidence": 0.9, "ranking": [], "slots": [slot]}
    unsure = {"text": "hm", "intent": None, "confidence": 0.0, "ranking": [], "slots": []}
    dataset = read(put("taught.jsonl", lines(sure, unsure)))
    assert dataset.examples == [Example("to Oslo", "ship", (Span(3, 7, "to"),))]
    assert dataset.passed_over.total() == 1
    assert read([sure | {"intents": ["ship", "pay"]}]).examples[0].intent == ("ship", "pay")

    taught = put("taught.csv", "text,intent,confidence\na,x,0.9\nb,out-of-scope,0.1\nc,out-of-scope,\n")
    assert read(taught).examples == [Example("a", "x"), Example("c", None)]
    gold = put("gold.csv", "text,intent,predicted_intent,confidence\nb,out-of-scope,x,0.9\n")
    assert read(gold).examples == [Example("b", None)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"slots": [{"start": 1, "end": 9, "name": "n"}]}, "runs from 1 to 9"),
        ({"slots": [{"start": -1, "end": 2, "name": "n"}]}, "runs from -1"),
        ({"slots": [{"start": 1, "end": 1, "name": "n"}]}, "runs from 1 to 1"),
        ({"slots": [{"start": 0, "end": "two", "name": "n"}]}, "a whole number under 'end'"),
        ({"slots": [{"start": 0, "end": 2}]}, "has no name"),
        ({"slots": [{"start": 0, "end": 2, "name": "n", "text": "bc"}]}, "its offsets hold 'ab'"),
        ({"text": ["a"]}, "a list where a text belongs"),
        ({"intent": {"a": 1}}, "the label is a mapping"),
        ({"text": "a" * 1_000_001}, "over the limit"),
    ],
)
def test_a_bad_row_is_named_by_its_line(put, row, message):
    good = {"text": "abc", "intent": "x"}
    with pytest.raises(DataError, match=f"a.jsonl:3: .*{message}"):
        read(put("a.jsonl", lines(good) + "\n" + lines(good | row)))


def test_json_lists_have_lines_too(put, fixtures):
    dataset = read(fixtures / "list.json")
    assert dataset.examples == [Example("where is the café", "find"), Example("refund me", "7")]
    assert dataset.examples[1].place.endswith("list.json:3")
    row = {"text": "a", "label": "x"}
    wrapped = read(put("splits.json", {"train": [row], "validation": [row], "name": "bot"}))
    assert [example.split for example in wrapped.examples] == [None, "dev"]


def test_examples_and_dicts_in_python():
    examples = [Example("a", "x"), Example("b", None)]
    assert read(iter(examples)).examples == examples
    assert read([examples[0], {"text": "b", "intent": float("nan")}]).examples == examples
    with pytest.raises(DataError, match="row 1: the span"):
        read([Example("a", "x", (Span(0, 2, "n"),))])


@pytest.mark.parametrize("source", [[], None, {"text": ["a"]}, [("a", "x")]])
def test_what_is_no_source(source):
    with pytest.raises(DataError, match="Give"):
        read(source)
