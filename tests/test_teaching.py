"""A teacher labels raw texts through `meant predict`, and `meant train` takes the file as it is."""

import csv
import gzip
import json
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

import meant
from meant.cli.predict import predict
from meant.core.errors import MeantError
from meant.data import read
from tests.llm.fake import FakeServer, by_shared_words, failure

LABELS = ["alarm", "music", "weather"]
TEXTS = [f"{label} number {number}" for number in range(8) for label in LABELS]


@pytest.fixture
def server():
    with FakeServer() as server:
        yield server


@pytest.fixture
def command(server, tmp_path):
    meant.train(method="llm", labels=LABELS, settings={"concurrency": 4}).save(tmp_path / "teacher")
    (tmp_path / "raw.txt").write_text("\n".join(TEXTS))

    def command(output="out.jsonl"):
        files = ("--input", tmp_path / "raw.txt", "--output", tmp_path / output)
        return ["predict", tmp_path / "teacher", *files, "--endpoint", server.url]

    return command


@pytest.fixture
def teach(command, server, tmp_path):
    """The command in this process, which is quicker."""

    def teach(output="out.jsonl", source="raw.txt", **options):
        files = {"source": str(tmp_path / source), "output": output and tmp_path / output}
        predict(tmp_path / "teacher", **files, **{"endpoint": server.url, **options})

    return teach


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def fail_at(text):
    return lambda asked: failure(400) if asked.text == text else by_shared_words(asked)


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_the_student_learns_what_the_teacher_was_sure_of(run, teach, server, tmp_path, output):
    (tmp_path / "raw.txt").write_text("\n".join([*TEXTS, "", "order a pizza", "=weather+1", TEXTS[0]]))
    teach(output)
    assert len(server.asked) == len(TEXTS) + 2
    trained = run("train", tmp_path / output, "-o", tmp_path / "student")
    assert "a model rejected" in trained.stderr
    student = meant.load(tmp_path / "student")
    assert (student.summary.examples, student.summary.out_of_scope_examples) == (len(TEXTS) + 2, 0)
    assert student.predict("music number 9").intent == "music"
    assert "=weather+1" in [example.text for example in read(tmp_path / output).examples]
    assert names_in(tmp_path) == [output, "raw.txt", "student", "teacher"]


def test_a_persons_labels_count_beside_the_teachers(teach, tmp_path):
    (tmp_path / "gold.csv").write_text("text,intent\norder a pizza,out-of-scope\nplay jazz,music\n")
    teach("out.csv", "gold.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["predicted_intent"] for row in rows] == ["out-of-scope"] * 2
    assert [example.intent for example in read(tmp_path / "out.csv").examples] == [None, "music"]


def test_a_row_that_a_person_corrects_to_out_of_scope_counts(tmp_path):
    rows = [
        "text,intent,confidence",
        "a,music,0.8",
        "b,out-of-scope,0.8",
        "c,out-of-scope,",
        "d,out-of-scope,0.0",
    ]
    (tmp_path / "checked.csv").write_text("\n".join(rows))
    assert [example.text for example in read(tmp_path / "checked.csv").examples] == ["a", "b", "c"]


def test_a_failed_run_goes_on_and_keeps_the_old_output_meanwhile(run, command, teach, server, tmp_path):
    output = tmp_path / "out.jsonl.gz"
    output.write_text("old")
    server.answer = fail_at(TEXTS[10])
    failed = run(*command(output.name))
    assert failed.returncode == 2
    assert "goes on" in failed.stderr
    assert output.read_text() == "old"
    assert b"number" not in (tmp_path / ".out.jsonl.gz.resume").read_bytes()

    # The input may change between runs: each text still gets its own answer.
    texts = ["music too", *reversed(TEXTS)]
    (tmp_path / "raw.txt").write_text("\n".join(texts))
    server.answer = by_shared_words
    teach(output.name)
    assert Counter(asked.text for asked in server.asked) == Counter([*texts, TEXTS[10]])
    written = [json.loads(line) for line in gzip.decompress(output.read_bytes()).splitlines()]
    assert [(row["text"], row["intent"]) for row in written] == [(text, text.split()[0]) for text in texts]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_does_not_pay_twice(command, teach, server, tmp_path, ending):
    held, all_held, release = [], threading.Event(), threading.Event()

    def answer(asked):
        if TEXTS.index(asked.text) >= 10:
            held.append(asked.text)
            if len(held) == 4:
                all_held.set()
            release.wait()
        return by_shared_words(asked)

    server.answer = answer
    with subprocess.Popen([sys.executable, "-m", "meant", *command()], stderr=subprocess.PIPE) as process:
        try:
            assert all_held.wait(60)
            if ending == signal.SIGKILL:
                with pytest.raises(MeantError, match="Another run"):
                    teach()
            process.send_signal(ending)
            assert ending == signal.SIGKILL or b"Waiting" in process.stderr.readline()
        finally:
            release.set()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert not (tmp_path / "out.jsonl").exists()

    # Only a kill loses the requests that the server was still working on.
    lost = list(held) if ending == signal.SIGKILL else []
    teach()
    assert Counter(asked.text for asked in server.asked) == Counter(TEXTS + lost)
    assert [row["text"] for row in lines_of(tmp_path / "out.jsonl")] == TEXTS
    assert names_in(tmp_path) == ["out.jsonl", "raw.txt", "teacher"]


@pytest.mark.parametrize("change", ["model", "endpoint", "reject"])
def test_answers_from_other_circumstances_are_not_used(teach, server, tmp_path, caplog, change):
    server.answer = fail_at(TEXTS[10])
    with pytest.raises(MeantError):
        teach()
    server.answer = lambda _: "alarm"
    with FakeServer(server.answer) as other:
        if change == "model":
            meant.train(method="llm", labels=LABELS, settings={"model": "other"}).save(tmp_path / "teacher")
        teach(**{"model": {}, "endpoint": {"endpoint": other.url}, "reject": {"reject": 0}}[change])
    assert "afresh" in caplog.text
    assert {row["intent"] for row in lines_of(tmp_path / "out.jsonl")} == {"alarm"}


@pytest.mark.parametrize("output", ["raw.txt", "out.xlsx", "teacher"])
def test_a_bad_output_is_refused_before_anything_is_paid(teach, server, tmp_path, output):
    with pytest.raises(MeantError):
        teach(output)
    assert not server.asked
    assert names_in(tmp_path) == ["raw.txt", "teacher"]


def test_answers_reach_standard_output_before_a_failure(teach, server, capsys):
    server.answer = fail_at(TEXTS[-1])
    with pytest.raises(MeantError):
        teach(None)
    assert TEXTS[0] in capsys.readouterr().out


def test_a_table_says_when_a_text_was_cut(teach, tmp_path, caplog):
    (tmp_path / "raw.txt").write_text("music " * 2000)
    teach("out.csv")
    assert "only the start of 1 text" in caplog.text
