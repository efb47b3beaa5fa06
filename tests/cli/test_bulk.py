"""`predict` over files and folders, without Ray."""

import gzip
import json
import random
import resource
import signal
import subprocess
import sys
import time
import tracemalloc
from contextlib import suppress

import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow.parquet import read_table, write_table

import meant
from meant.bulk.formats.base import Columns
from meant.bulk.formats.json_lines import JsonLines
from meant.bulk.formats.parquet import Parquet
from meant.cli.predict import predict
from meant.core.errors import MeantError
from meant.core.json_line import json_line
from meant.core.prediction import Prediction
from tests.cli.bulk import AWKWARD, contents, read_csv, write_awkward, write_numbered
from tests.core.predictions import ANY_TEXT, FULL, PREDICTIONS, SHARE
from tests.llm.fake import FakeServer

ROWS = 12_000


@pytest.fixture(scope="module")
def quick(toy_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick") / "model"
    meant.train(toy_rows, method="tfidf").save(folder)
    return folder


def test_a_folder_gives_each_file_in_its_own_format(bank, bank_folder, tmp_path):
    write_awkward(tmp_path / "in")
    output = tmp_path / "out"
    predict(bank_folder, source=str(tmp_path / "in"), output=output, top=2)
    names = ["a.csv", "b.jsonl.gz", "c.txt.jsonl", "day=1/d.parquet", "day=1/empty.parquet", "empty.csv"]
    assert sorted(contents(output)) == names
    expected = [each.to_dict() for each in bank.predict_many(AWKWARD, top=2)]
    assert expected[0]["slots"]

    rows = read_csv(output / "a.csv")
    assert [row["text"] for row in rows] == [text.replace("=", "'=") for text in AWKWARD]
    assert [(row["id"], row["intent"], row["predicted_intent"]) for row in rows] == [
        (f"{row:03}", "NA", each["intent"] or "out-of-scope") for row, each in enumerate(expected)
    ]
    assert [json.loads(row["slots"]) for row in rows] == [each["slots"] for each in expected]
    assert (output / "empty.csv").read_text() == ",".join(rows[0]) + "\n"

    assert list(map(json.loads, gzip.decompress((output / "b.jsonl.gz").read_bytes()).splitlines())) == [
        each
        | {"id": f"{row:03}", "intent": "NA", "predicted_intent": each["intent"], "tags": [1, {"a": None}]}
        for row, each in enumerate(expected)
    ]

    source, table = (
        read_table(top / "day=1/d.parquet", partitioning=None) for top in (tmp_path / "in", output)
    )
    assert table.select(source.column_names).schema == source.schema
    assert repr(table.select(source.column_names).to_pylist()) == repr(source.to_pylist())
    assert table["predicted_intent"].to_pylist() == [each["intent"] for each in expected]
    assert table["ranking"].to_pylist() == [each["ranking"] for each in expected]
    assert [slot["value"] for slot in table["slots"][0].as_py()] == [s["value"] for s in expected[0]["slots"]]
    assert read_table(output / "day=1/empty.parquet", partitioning=None).schema == table.schema


def test_parquet_values_that_json_lacks_stay_valid_json(quick, tmp_path):
    write_awkward(tmp_path / "in")
    predict(quick, source=str(tmp_path / "in/day=1/d.parquet"), output=tmp_path / "out.jsonl")
    row = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert (row["at"], row["price"], row["share"]) == ("2026-01-02 00:00:00+00:00", "1.50", None)


def test_parquet_holds_every_member_of_a_prediction():
    members = [name for name in Prediction.__slots__ if name not in ("text", "intent", "intents")]
    table = Parquet("", Columns(members, multi_label=True)).render([{}], [FULL]).body
    (row,) = table.to_pylist(maps_as_pydicts="strict")
    for slot in (*row["slots"], *row["requests"][0]["slots"]):
        slot["parsed"] = json.loads(slot["parsed"])
    assert row.pop("intent") == FULL.intents
    assert row == {member: FULL.to_dict()[member] for member in members}


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(PREDICTIONS, ANY_TEXT | st.integers() | st.booleans() | st.none() | SHARE)
def test_quick_json_is_the_same_as_plain_json(prediction, cell):
    rows, expected = [{"text": prediction.text, "id": cell}], prediction.to_dict() | {"id": cell}
    assert JsonLines().render(rows, [prediction]).body == json_line(expected) + "\n"
    assert JsonLines(ascii_only=True).render(rows, [prediction]).body == json.dumps(expected) + "\n"


@pytest.mark.parametrize(
    ("source", "output", "words"),
    [
        ("in", "in", "part of the input"),
        ("in", "in/results", "part of the input"),
        ("in", "link/results", "part of the input"),
        ("in/day=1", "in", "already there"),
        ("in", "taken.txt", "already there"),
        ("in", "out.csv", "looks like a file"),
        ("in", "nowhere/out", "is not a folder"),
        ("in", None, "--output"),
        ("in/a.csv", "link/a.csv", "also an input"),
        ("in/a.csv", "out.parquet", "only from a Parquet file"),
    ],
)
def test_a_bad_output_is_refused_and_nothing_changes(quick, tmp_path, source, output, words):
    write_awkward(tmp_path / "in")
    (tmp_path / "link").symlink_to("in")
    (tmp_path / "taken.txt").write_text("mine")
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    with pytest.raises(MeantError, match=words):
        predict(quick, source=str(tmp_path / source), output=output and tmp_path / output)
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_a_bad_row_in_the_last_file_leaves_no_folder(quick, tmp_path):
    write_awkward(tmp_path / "in")
    (tmp_path / "in/z.jsonl").write_text('{"text": "hi"}\n' * 1500 + "{oops\n")
    with pytest.raises(MeantError, match=r"z\.jsonl:1501"):
        predict(quick, source=str(tmp_path / "in"), output=tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_paid_run_over_a_folder_goes_on_after_a_failure(tmp_path):
    meant.train(method="llm", labels=["music", "alarm"], settings={"model": "m"}).save(tmp_path / "llm")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("one\ntwo\n")
    (tmp_path / "in/b.jsonl").write_text('{"text": "hi"}\n' * 1500 + "{oops\n")
    with FakeServer(lambda _: "music") as server:
        options = {"source": str(tmp_path / "in"), "output": tmp_path / "out", "endpoint": server.url}
        with pytest.raises(MeantError, match="1501"):
            predict(tmp_path / "llm", **options)
        (tmp_path / "in/b.jsonl").write_text('{"text": "hi"}\n{"text": "three"}\n')
        predict(tmp_path / "llm", **options)
        assert sorted(asked.text for asked in server.asked) == ["hi", "one", "three", "two"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "llm", "out"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_memory_does_not_grow_with_the_rows(quick, tmp_path, suffix):
    def peak(count):
        source, rows = tmp_path / f"in.{suffix}", [{"text": "", "note": f"{n:01000}"} for n in range(count)]
        if suffix == "parquet":
            write_table(pyarrow.Table.from_pylist(rows), source)
        else:
            lines = (
                map(json.dumps, rows)
                if suffix == "jsonl"
                else map(",".join, [rows[0], *map(dict.values, rows)])
            )
            source.write_text("\n".join(lines))
        tracemalloc.start()
        try:
            predict(quick, source=str(source), output=tmp_path / f"out.{suffix}")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)  # imports what reading needs
    assert peak(20_000) < peak(10_000) + 3_000_000  # the further rows hold 10 MB


@pytest.fixture(params=["file", "folder"])
def job(request, quick, tmp_path):
    """A command, its output, and a check that all is as it was before."""
    (tmp_path / "in").mkdir()
    write_numbered(tmp_path / "in/a.csv", ROWS)
    write_numbered(tmp_path / "in/b.csv", ROWS // 4)
    source, output = (
        tmp_path / name for name in {"file": ("in/a.csv", "out.csv"), "folder": ("in", "out")}[request.param]
    )
    if request.param == "file":
        output.write_text("earlier results")
    return [sys.executable, "-m", "meant", "predict", quick, "-i", source, "-o", output], source, output


def visible(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


def drafted_bytes(folder):
    with suppress(OSError):
        drafts = [path for top in folder.glob(".*") for path in (top, *top.glob("*")) if path.is_file()]
        return sum(path.stat().st_size for path in drafts)
    return 0


def test_a_kill_at_a_random_moment_leaves_the_old_or_the_whole(quick, job, tmp_path):
    command, source, output = job
    before, draw, found = visible(tmp_path), random.Random(0), []
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGKILL):
        moment = draw.randrange(1, 20 * ROWS)  # in bytes written, so that it does not depend on speed
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            while process.poll() is None and drafted_bytes(tmp_path) < moment:
                time.sleep(0.002)
            process.send_signal(ending)
            assert b"Traceback" not in process.stderr.read()
        assert ending == signal.SIGKILL or not list(tmp_path.glob(".*"))
        found.append(visible(tmp_path))
        if found[-1] != before:
            break
    else:
        predict(quick, source=str(source), output=output)
    assert len(read_csv(output / "a.csv" if output.is_dir() else output)) == ROWS
    assert all(each in (before, visible(tmp_path)) for each in found)


def test_a_full_disk_loses_nothing(job, tmp_path):
    command, _, output = job
    before, room = contents(tmp_path), random.Random(0).randrange(1, 20 * ROWS)
    result = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f"Cannot write {output}" in result.stderr
    assert contents(tmp_path) == before
    assert not list(tmp_path.glob(".*"))
