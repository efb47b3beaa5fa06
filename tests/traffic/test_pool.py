import gzip
import json
import random

import pytest

import meant
from meant.data import read
from meant.traffic.junk import is_junk
from meant.traffic.pool import collect
from meant.traffic.reading import read_traffic


@pytest.mark.parametrize(
    "text",
    [
        *(
            "asdfghjkl",
            "qwerty",
            "kjhsdf lkjwer",
            "zzzzzz",
            "asdasdasd",
            "x",
            "???",
            "...",
            "123456",
            "12 / 3",
        ),
        *("/start", '/inform{"city": "Leeds"}', "https://example.com/a?b=c", "ann@example.com", "a" * 500),
    ],
)
def test_junk(text):
    assert is_junk(text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "ok",
            "no",
            "👍",
            "好",
            "property",
            "strengths",
            "Angstschweiß",
            "Schwester",
            "kab milega",
            "привет",
        ),
        *("hsbc card blocked", "what is https://example.com", "send 50", "heyyy", "rhythm", "ตอนนี้กี่โมง"),
    ],
)
def test_not_junk(text):
    assert not is_junk(text)


def test_no_example_of_the_bot_is_junk(bank_file):
    assert [each.text for each in read(bank_file).examples if is_junk(each.text)] == []


def test_repeats_are_one_message_with_all_their_rows():
    pool = collect(["Where's my card?", "", "wheres  my card", "???", "hi", "WHERE’S MY CARD!!"], 100, 0)
    assert [(each.text, each.rows) for each in pool.messages] == [
        ("Where's my card?", [0, 2, 5]),
        ("hi", [4]),
    ]
    assert pool.rows == 6


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_is_bounded_and_even_and_keeps_common_texts(seed):
    draw = random.Random(seed)
    texts = ["cancel it" if draw.random() < 0.05 else f"order number {row}" for row in range(20_000)]
    pool = collect(iter(texts), 500, seed)
    assert len(pool.messages) == 500
    assert all(texts[row] == each.text for each in pool.messages for row in each.rows)
    assert max(len(each.rows) for each in pool.messages) > 0.9 * texts.count("cancel it")
    assert 200 < sum(each.rows[0] < 10_000 for each in pool.messages) < 300


def test_a_folder_is_read_in_order_with_its_rotated_logs(tmp_path, caplog):
    line = json.dumps(
        {"text": "logged", "intent": None, "confidence": 0.2, "time": "2027-03-01", "model": "a1"}
    )
    (tmp_path / "a.csv").write_text("id,message\n1,in a table\n")
    (tmp_path / "log.jsonl").write_text(line + "\n")
    (tmp_path / "log.jsonl.1").write_text(line.replace("logged", "rotated") + "\n")
    (tmp_path / "log.jsonl.2.gz").write_bytes(
        gzip.compress(line.replace("logged", "packed").encode() + b"\n")
    )
    (tmp_path / "picture.png").write_bytes(b"\x89PNG")
    (tmp_path / ".hidden.txt").write_text("hidden\n")
    assert list(read_traffic(tmp_path)) == ["in a table", "logged", "rotated", "packed"]
    assert "picture.png" in caplog.text


def test_strings_are_texts_unless_each_names_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "week.txt").write_text("one\n\nthree\n")
    (tmp_path / "help").mkdir()
    assert list(read_traffic(["week.txt", tmp_path / "week.txt"])) == ["one", "", "three"] * 2
    assert list(read_traffic(["help"])) == ["help"]
    assert list(read_traffic(["week.txt", {"text": "hello"}])) == ["week.txt", "hello"]


@pytest.mark.parametrize("traffic", [7, {"text": "hi"}, ["hi", 7], "nowhere.txt", ["nowhere.jsonl"]])
def test_what_is_no_traffic_is_refused(traffic):
    with pytest.raises(meant.MeantError):
        list(read_traffic(traffic))
