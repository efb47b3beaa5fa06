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

    def command(output="out.jsonl", source="raw.txt", model="teacher"):
        files = ("--input", tmp_path / source, "--output", tmp_path / output)
        return ["predict", tmp_path / model, *files, "--endpoint", server.url]

    return command


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def fail_at(text):
    return lambda asked: failure(400) if asked.text == text else by_shared_words(asked)


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_the_student_learns_what_the_teacher_was_sure_of(run, command, server, tmp_path, output):
    (tmp_path / "raw.txt").write_text("\n".join([*TEXTS, "", "order a pizza", "=weather+1", TEXTS[0]]))
    assert run(*command(output)).returncode == 0
    assert len(server.asked) == len(TEXTS) + 2
    trained = run("train", tmp_path / output, "-o", tmp_path / "student")
    assert "turned away" in trained.stderr
    student = meant.load(tmp_path / "student")
    assert (student.summary.examples, student.summary.out_of_scope_examples) == (len(TEXTS) + 2, 0)
    assert student.predict("music number 9").intent == "music"
    assert "=weather+1" in [example.text for example in read(tmp_path / output).examples]
    assert names_in(tmp_path) == [output, "raw.txt", "student", "teacher"]


def test_a_persons_labels_count_beside_the_teachers(run, command, tmp_path):
    (tmp_path / "gold.csv").write_text("text,intent\norder a pizza,out-of-scope\nplay jazz,music\n")
    assert run(*command("out.csv", "gold.csv")).returncode == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["predicted_intent"] for row in rows] == ["out-of-scope"] * 2
    assert [example.intent for example in read(tmp_path / "out.csv").examples] == [None, "music"]


def test_a_failed_run_goes_on_and_keeps_the_old_output_meanwhile(run, command, server, tmp_path):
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
    assert run(*command(output.name)).returncode == 0
    assert Counter(asked.text for asked in server.asked) == Counter([*texts, TEXTS[10]])
    written = [json.loads(line) for line in gzip.decompress(output.read_bytes()).splitlines()]
    assert [(row["text"], row["intent"]) for row in written] == [(text, text.split()[0]) for text in texts]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_does_not_pay_twice(run, command, server, tmp_path, ending):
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
                assert "Another run" in run(*command()).stderr
            process.send_signal(ending)
            assert ending == signal.SIGKILL or b"Waiting" in process.stderr.readline()
        finally:
            release.set()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert not (tmp_path / "out.jsonl").exists()

    # Only a kill loses the requests that the server was still working on.
    lost = list(held) if ending == signal.SIGKILL else []
    assert run(*command()).returncode == 0
    assert Counter(asked.text for asked in server.asked) == Counter(TEXTS + lost)
    assert [row["text"] for row in lines_of(tmp_path / "out.jsonl")] == TEXTS
    assert names_in(tmp_path) == ["out.jsonl", "raw.txt", "teacher"]


@pytest.mark.parametrize("change", ["model", "endpoint", "reject"])
def test_answers_from_other_circumstances_are_not_used(run, command, server, tmp_path, change):
    server.answer = fail_at(TEXTS[10])
    assert run(*command()).returncode == 2
    server.answer = lambda _: "alarm"
    with FakeServer(server.answer) as other:
        if change == "model":
            meant.train(method="llm", labels=LABELS, settings={"model": "other"}).save(tmp_path / "teacher")
        changed = {"model": [], "endpoint": ["--endpoint", other.url], "reject": ["--reject", "0"]}[change]
        assert "afresh" in run(*command(), *changed).stderr
    assert {row["intent"] for row in lines_of(tmp_path / "out.jsonl")} == {"alarm"}


@pytest.mark.parametrize("output", ["raw.txt", "out.xlsx", "teacher"])
def test_a_bad_output_is_refused_before_anything_is_paid(run, command, server, tmp_path, output):
    assert run(*command(output)).returncode == 2
    assert not server.asked
    assert names_in(tmp_path) == ["raw.txt", "teacher"]
