"""The file that the workbench saves decisions in."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from meant.core.dataset import Example, Span
from meant.core.errors import DataError
from meant.data import read
from meant.traffic.label_file import LabelFile
from meant.traffic.pool import message_key

TEXTS = [
    "send 😀 money",
    "=SUM(A1) please",
    'a "quoted", word',
    "two\nlines here",
    "# not a comment",
    "- not: a list",
    "[not](markup) at all",
    "请帮我转账 谢谢",
    "12345 678",
    "half \ud83d pair",
    "  outer spaces ",
]


def content(examples):
    """What training takes from each example."""
    return {
        message_key(each.text): (
            each.intent,
            [(span.name, each.text[span.start : span.end]) for span in each.slots],
        )
        for each in examples
    }


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".tsv"])
def test_after_every_change_the_file_reads_as_what_was_decided(tmp_path, suffix):
    path, random, expected = tmp_path / f"labels{suffix}", Random(0), {}
    for _ in range(60):
        text, file = random.choice(TEXTS), LabelFile(path)
        if random.random() < 0.3:
            file.change(remove=[text.upper()])
            expected.pop(text, None)
        else:
            last = text.split()[-1]
            slots = (Span(text.rindex(last), text.rindex(last) + len(last), "thing"),)
            intent = random.choice(["pay", "faq/hours", "no", None])
            expected[text] = Example(text, intent, slots if intent and random.random() < 0.5 else ())
            file.change([expected[text]])
        assert content(LabelFile(path).dataset().examples) == content(expected.values())
    assert content(read(path).examples) == content(expected.values())
    assert list(tmp_path.iterdir()) == [path]


def test_two_writers_lose_nothing(tmp_path):
    files = [LabelFile(tmp_path / "labels.jsonl") for _ in range(2)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda row: files[row % 2].change([Example(f"text {row}", "a")]), range(24)))
    assert len(read(tmp_path / "labels.jsonl").examples) == 24


def test_an_edit_by_hand_is_kept_and_a_damaged_file_is_left_alone(tmp_path):
    path = tmp_path / "labels.jsonl"
    file = LabelFile(path)
    file.change([Example("hello", "greet")])
    edited = '{"text": "hello", "intent": "welcome", "note": "ask Ana"}\n'
    path.write_text(edited)
    version = file.version
    file.change([Example("bye", "leave")])
    assert [each.intent for each in read(path).examples] == ["welcome", "leave"]
    assert [copy.read_text() for copy in tmp_path.glob("*.bak")] == [edited]
    assert file.version > version

    damaged = path.read_text() + '{"text": "cut sh\n'
    path.write_text(damaged)
    with pytest.raises(DataError, match=r"labels\.jsonl:3"):
        file.change([Example("thanks", "thank")])
    assert path.read_text() == damaged
