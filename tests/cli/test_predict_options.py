"""Contexts, fallbacks and lines for people in `predict`, and outputs that it refuses."""

import gc
import json
import os
import pickle
import subprocess
import sys

import pytest

import meant
from meant.bulk.job import Job
from meant.bulk.options import PredictOptions
from meant.bulk.resume import resuming
from meant.cli.lines import Lines
from meant.cli.predict import predict
from meant.core.errors import MeantError
from meant.core.prediction import Correction, Prediction, Slot, SubRequest
from meant.runtime.model import Model
from tests.cli.bulk import contents, read_csv, write_csv
from tests.core.predictions import FULL
from tests.llm.fake import FakeServer


@pytest.fixture(scope="module")
def quick(toy_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick") / "model"
    meant.train(toy_rows, method="tfidf").save(folder)
    return folder


@pytest.fixture(scope="module")
def asker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("asker") / "model"
    rows = [{"text": "pizza", "intent": "food"}, {"text": "a song", "intent": "music"}]
    meant.train(rows, method="llm", settings={"model": "m"}).save(folder)
    return folder


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_python_writes_what_the_command_does(quick, tmp_path):
    write_csv(tmp_path / "in.csv", [("id", "text"), ("007", "play some jazz"), ("8", "")])
    thresholds = gc.get_threshold()
    assert meant.predict_file(meant.load(quick), tmp_path / "in.csv", tmp_path / "python.csv", top=2) == 2
    predict(quick, source=str(tmp_path / "in.csv"), output=tmp_path / "command.csv", top=2)
    assert (tmp_path / "python.csv").read_bytes() == (tmp_path / "command.csv").read_bytes()
    assert gc.get_threshold() == thresholds


def test_the_reading_task_of_a_cluster_is_not_sent_the_model(quick, tmp_path):
    (tmp_path / "in.txt").write_text("hello\n")
    job = Job(meant.load(quick), str(tmp_path / "in.txt"), None, PredictOptions())
    assert len(pickle.dumps(job._checked_reader())) < 2000


def test_a_rows_context_counts_over_the_defaults(quick, tmp_path):
    own = json.dumps({"intents": ["weather"]})
    write_csv(tmp_path / "in.csv", [("text", "context"), ("play jazz", own), ("play jazz", "a note")])
    meant.predict_file(quick, tmp_path / "in.csv", tmp_path / "out.csv", intents=["alarm"], reject=0)
    rows = read_csv(tmp_path / "out.csv")
    assert [(row["intent"], row["context"]) for row in rows] == [("weather", own), ("alarm", "a note")]


@pytest.mark.parametrize(
    "context", [{"timezone": "Mars"}, {"intents": ["nope"]}, {"expected_slots": ["nope"]}]
)
def test_a_bad_context_names_its_line(quick, tmp_path, context):
    source = write_lines(tmp_path / "in.jsonl", [{"text": "hi"}, {"text": "hi", "context": context}])
    with pytest.raises(MeantError, match=r"in\.jsonl:2: "):
        meant.predict_file(quick, source, tmp_path / "out.jsonl")


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_numbers_pass_through_as_they_were_written(quick, tmp_path, output):
    numbers = ["12345678901234567890123", "1.10", "1e400", "[0.12345678901234567890123]"]
    (tmp_path / "in.jsonl").write_text("".join(f'{{"text": "hi", "n": {each}}}\n' for each in numbers))
    meant.predict_file(quick, tmp_path / "in.jsonl", tmp_path / output)
    assert all(each in (tmp_path / output).read_text() for each in numbers)


@pytest.mark.parametrize("source", ["in.txt", "-"])
def test_appending_to_the_input_is_refused(quick, tmp_path, source):
    (path := tmp_path / "in.txt").write_text("hello\n")
    command = [sys.executable, "-m", "meant", "predict", quick, "-i", source]
    with path.open() as stdin, path.open("a") as stdout:
        ended = subprocess.run(
            command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, cwd=tmp_path, timeout=120
        )
    assert (ended.returncode, path.read_text()) == (2, "hello\n")
    assert b"also an input" in ended.stderr


@pytest.mark.parametrize(
    ("source", "output"), [("in/a.txt", "out.csv"), ("in/a.txt", "meant.json"), ("in", "out")]
)
def test_nothing_is_written_into_a_models_folder(quick, asker, tmp_path, source, output):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("hello\n")
    for folder in (quick, asker):
        before = contents(folder)
        with pytest.raises(MeantError, match="inside the model"):
            meant.predict_file(quick, tmp_path / source, folder / output)
        assert contents(folder) == before


def test_json_is_valid_under_a_windows_code_page(run, quick):
    text = "café 💳 播放"
    printed = run("predict", quick, text, "--json", env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
    assert json.loads(printed)["text"] == text


def test_a_fallback_says_who_answered_and_is_not_paid_twice(quick, asker, tmp_path, capsys):
    rows = [{"text": "play some jazz"}, *[{"text": "pizza"}] * 5000]
    source = write_lines(tmp_path / "in.jsonl", [*rows, {"text": "hi", "context": {"intents": ["nope"]}}])
    with FakeServer() as server:
        options = {"fallback": asker, "fallback_timeout": 60, "endpoint": server.url}
        with pytest.raises(MeantError, match="nope"):
            predict(quick, source=str(source), output=tmp_path / "out.csv", **options)
        assert len(server.asked) == 1
        predict(quick, source=str(write_lines(source, rows[:2])), output=tmp_path / "out.csv", **options)
        assert len(server.asked) == 1
        predict(quick, ["play some jazz", "pizza"], **options)
    found = [(row["intent"], row["model"]) for row in read_csv(tmp_path / "out.csv")]
    assert found == [("music", meant.load(quick).id), ("food", meant.load(asker).id)]
    assert ["fallback" in line for line in capsys.readouterr().out.splitlines()] == [False, True]


def test_resuming_keeps_every_member_and_tells_contexts_apart(asker, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(Model, "predict_many", lambda _, inputs, **__: asked.extend(inputs) or [FULL])
    model = meant.load(asker, endpoint="http://127.0.0.1:9")
    with resuming(tmp_path / "out.jsonl", model, PredictOptions(), lambda _: None) as stored:
        for _ in range(2):
            assert stored(["hi", {"text": "hi", "context": {"locale": "de"}}]) == [FULL, FULL]
    assert len(asked) == 2


def test_lines_show_values_refusals_and_each_request():
    text = "send $40 tomorow, don't block it"
    amount = Slot("amount", 5, 8, "$40", "$40", 1, parsed={"kind": "money", "value": 40, "unit": "USD"})
    day = {"kind": "time", "value": "2027-03-02T00:00:00+01:00", "grain": "day"}
    slots = [amount, Slot("date", 9, 16, "tomorow", "tomorow", 1, parsed=day)]
    prediction = Prediction(text, "pay", 0.9, [], slots, negated=["block"])
    prediction.corrections = [Correction(9, 16, "tomorow", "tomorrow")]
    prediction.requests = [SubRequest(0, 16, "pay", 0.9, slots), SubRequest(18, 32, None, 0.4, [], ["block"])]
    marked = "send [$40](amount: 40 USD) [tomorow](date: 2027-03-02)"
    assert Lines(0).render([{}], [prediction]).body.splitlines() == [
        f"""pay  0.90  {marked}, don't block it  (turns down block, read "tomorow" as "tomorrow")""",
        f"  pay  0.90  {marked}",
        "  out-of-scope  0.40  don't block it  (turns down block)",
    ]


def test_overlapping_slots_show_the_text_once():
    slots = [Slot("count", 0, 3, "two", "2", 1), Slot("order", 0, 9, "two cakes", "two cakes", 1)]
    line = Lines(0).render([{}], [Prediction("two cakes please", "buy", 0.9, [], slots)]).body
    assert line == "buy  0.90  [two cakes](order)(count: 2) please\n"
