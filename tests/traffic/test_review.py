import csv
import json

import numpy as np
import pytest

import meant
from meant.core.errors import DataError, UsageError
from meant.data import read
from meant.traffic.junk import is_junk
from meant.traffic.pool import message_key
from meant.traffic.review import greedy_coverage, pick_texts


@pytest.fixture(scope="module")
def picked(bank, traffic):
    return meant.review(bank, traffic, pick=20)


def test_picks_are_distinct_texts_that_the_model_is_unsure_of(bank, traffic, picked):
    texts = [row["text"] for row in picked]
    assert len(set(map(message_key, texts))) == 20
    answers = bank.predict_many(texts)
    assert [row["suggested_intent"] for row in picked] == [each.intent for each in answers]
    usual = np.mean([each.confidence for each in bank.predict_many(traffic) if each.intent])
    assert np.mean([each.confidence for each in answers if each.intent]) < usual - 0.1
    assert meant.review(bank, iter(traffic), pick=20) == picked


def test_nothing_trained_on_and_no_junk_even_when_all_is_asked_for(bank, bank_file, traffic):
    learned = [each.text for each in read(bank_file).examples]
    retyped = [text.upper().rstrip("?") + "!" for text in learned if not text.endswith("!")]
    texts = [row["text"] for row in meant.review(bank, retyped + traffic, pick=1000)]
    assert len(texts) > 120
    assert not any(map(is_junk, texts))
    assert not set(map(message_key, texts)) & set(map(message_key, learned))


def test_picks_spread_over_topics(bank):
    variants = [f"how do I change my address {ending}" for ending in ("", "please", "now", "here", "today")]
    others = ["can I get a loan", "I want to close my account"]
    texts = {row["text"] for row in meant.review(bank, variants + others, pick=3)}
    assert texts > set(others)


def test_rejected_texts_get_their_share_of_the_picks(bank, traffic):
    everything = meant.review(bank, traffic, pick=1000)
    share = np.mean([row["suggested_intent"] is None for row in everything])
    assert 0.1 < share < 0.5
    assert sum(row["suggested_intent"] is None for row in everything[:30]) == pytest.approx(30 * share, abs=2)


def test_skipped_texts_are_not_picked(bank, traffic, picked):
    done = [{"text": row["text"].upper(), "intent": "x"} for row in picked]
    again = meant.review(bank, traffic, pick=20, exclude=done)
    assert len(again) == 20
    assert not {row["text"] for row in again} & {row["text"] for row in picked}


def test_a_model_with_no_encoder(spelling_model):
    texts = ["play some jazz", "play rainy weather", "wake me with a song", "Play rainy weather!", "qwerty"]
    picks = pick_texts(spelling_model, texts, 5).picks
    assert {each.text: each.rows for each in picks} == {
        "play rainy weather": [1, 3],
        "wake me with a song": [2],
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_lazy_rule_picks_what_the_plain_greedy_rule_does(seed):
    random = np.random.default_rng(seed)
    points, weights = random.random((40, 2)), random.random(40)
    kernel = np.exp(-10 * ((points[:, None] - points) ** 2).sum(axis=2))
    plain = []
    for _ in range(8):
        plain.append(max(range(40), key=lambda at: kernel[[*plain, at]].max(axis=0) @ weights))
    assert greedy_coverage(kernel, weights, 8) == plain


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.yml", "a.csv.gz"])
def test_a_file_that_nobody_edited_trains_nothing(bank, traffic, tmp_path, name):
    meant.review(bank, traffic[:30], pick=10, output=tmp_path / name)
    with pytest.raises(DataError, match="No example found"):
        read(tmp_path / name)


def test_only_the_rows_that_were_filled_in_train(bank, traffic, tmp_path):
    table, lines = tmp_path / "a.csv", tmp_path / "a.jsonl"
    meant.review(bank, traffic, pick=12, output=table)
    rows = meant.review(bank, traffic, pick=12, output=lines)
    assert [json.loads(line) for line in lines.read_text("utf-8").splitlines()] == rows
    cells = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    for at, intent in {0: "new_one", 4: None, 8: "greet"}.items():
        rows[at]["intent"], cells[at]["intent"] = intent, intent or "out-of-scope"
    lines.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with table.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([cells[0], *(row.values() for row in cells)])
    wanted = [(rows[at]["text"], rows[at]["intent"]) for at in (0, 4, 8)]
    for source in (table, lines, rows):
        assert [(each.text, each.intent) for each in read(source).examples] == wanted


def test_a_row_whose_slots_nobody_checked_does_not_teach_that_it_has_none(bank_file):
    texts = [f"send {number} euros to {name}" for number in (10, 25, 70) for name in ("Ana", "Ben", "Cleo")]
    picked = [
        {"text": text, "intent": "transfer_money", "slots": [], "suggested_slots": []} for text in texts
    ]
    model = meant.train([*read(bank_file).examples, *read(picked).examples])
    assert [slot.text for slot in model.predict(texts[0]).slots] == ["10 euros", "Ana"]


def test_suggested_slots_train_only_once_they_are_copied(bank):
    (row,) = meant.review(bank, ["send $75 to Maria now"])
    row["intent"] = row["suggested_intent"]
    assert read([row]).examples[0].slots == ()
    copied = read([row | {"slots": row["suggested_slots"]}]).examples[0]
    assert {span.name for span in copied.slots} >= {"amount", "recipient"}


def test_a_confirmed_yaml_line_trains_with_its_slots(bank, tmp_path):
    path = tmp_path / "a.yml"
    meant.review(bank, ["send $75 to Maria now", "how tall is Everest", "is the dollar up"], output=path)
    path.write_text(path.read_text().replace("# - send", "- send").replace("# - how", "- how"))
    found = {each.text: (each.intent, len(each.slots) > 1) for each in read(path).examples}
    assert found == {"send $75 to Maria now": ("transfer_money", True), "how tall is Everest": (None, False)}


def test_labels_are_never_overwritten(bank, traffic, tmp_path):
    path, labelled = tmp_path / "week.csv", "text,intent\nhello,greet\n"
    for _ in range(2):
        meant.review(bank, traffic[:9], output=path)
    assert [each.name for each in tmp_path.iterdir()] == ["week.csv"]
    path.write_text(labelled)
    meant.review(bank, traffic[:9], output=path)
    assert (tmp_path / "week-1.csv").read_text() == labelled


def test_a_formula_stays_text_in_a_table(bank, tmp_path):
    meant.review(bank, ['=HYPERLINK("x") my card'], output=tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines()[1].startswith("\"'=HYPERLINK")


def test_bad_options_are_refused(bank, traffic_file, tmp_path):
    source = tmp_path / "log.csv"
    source.write_text("text\nhello\n")
    for options in ({"pick": 0}, {"output": tmp_path / "a.doc"}, {"output": tmp_path / "no" / "a.csv"}):
        with pytest.raises(UsageError):
            meant.review(bank, traffic_file, **options)
    with pytest.raises(UsageError, match="also an input"):
        meant.review(bank, source, output=source)


def test_the_command_says_when_there_is_nothing_new(run, bank_folder, tmp_path):
    (tmp_path / "log.txt").write_text("hello\n\n???\n")
    done = run("review", bank_folder, tmp_path / "log.txt", "--pick", 5, "-o", tmp_path / "a.csv")
    assert done.returncode == 0
    assert "nothing new" in done.stderr
    assert not (tmp_path / "a.csv").exists()
