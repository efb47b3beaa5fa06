import json
import resource
import signal
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meant
from meant.core.context import NO_CONTEXT
from meant.core.errors import UsageError
from meant.core.prediction import Prediction
from meant.server import traffic_log
from meant.server.traffic_log import TrafficLog, check_log_file
from tests.server.conftest import until


def add(log, *texts):
    log.add([Prediction(text, None, 0.0, [], []) for text in texts], [NO_CONTEXT] * len(texts), None)


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_the_log_has_each_answer_survives_rotation_and_reads_as_input(serve, run, toy_folder, tmp_path):
    path, context = tmp_path / "traffic.jsonl", {"intents": ["alarm"]}
    server = serve(toy_folder, "--log", path)
    first = server.post("/predict", {"text": "play some jazz"}, **{"X-Request-Id": "r1"}).json
    until(lambda: path.read_text())
    rotated = path.rename(tmp_path / "traffic.1.jsonl")
    server.post("/predict", {"texts": ["will it rain", {"text": "play some jazz", "context": context}]})
    server.post("/predict", {"text": "a secret", "log": False})
    server.post("/explain", {"text": "a trial"})
    server.post("/model/parse", {"text": "¿qué tal?"})
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(60) == 0

    (row,) = rows_of(rotated)
    assert datetime.fromisoformat(row.pop("time")).tzinfo
    assert row == first | {"request_id": "r1", "model": meant.load(toy_folder).id}
    rows = rows_of(path)
    assert [(row["text"], row.get("context")) for row in rows] == [
        ("will it rain", None),
        ("play some jazz", context),
        ("¿qué tal?", None),
    ]
    assert {each.stat().st_mode & 0o777 for each in (path, rotated)} == {0o600}
    again = run("predict", toy_folder, "--input", path, "--json").stdout.splitlines()
    assert [json.loads(line)["ranking"][0] for line in again] == [row["ranking"][0] for row in rows]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(exclude_categories=()), max_size=1), min_size=1))
def test_any_text_is_one_printable_line(tmp_path_factory, texts):
    log = TrafficLog(path := tmp_path_factory.mktemp("log") / "log.jsonl")
    add(log, *texts)
    log.flush()
    assert [row["text"] for row in rows_of(path)] == texts
    assert path.read_text("utf-8").replace("\n", "").isprintable()


def test_a_full_disk_leaves_whole_lines_and_one_warning(tmp_path, caplog):
    log = TrafficLog(path := tmp_path / "log.jsonl")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for text, most_bytes in [
        ("first", limits[0]),
        ("a" * 2**21, 2**20),
        ("b" * 2**21, 2**20),
        ("last", limits[0]),
    ]:
        add(log, text)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, limits[1]))
        try:
            log.flush()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [row["text"] for row in rows_of(path)] == ["first", "last"]
    assert caplog.text.count("not logged") == 1


def test_a_backlog_is_bounded_and_a_torn_line_spoils_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(traffic_log, "_MAX_BACKLOG_BYTES", 0)
    (path := tmp_path / "log.jsonl").write_text('{"time": "20')
    log = TrafficLog(path)
    for texts in (["kept", "dropped"], ["kept too"]):
        for text in texts:
            add(log, text)
        log.flush()
    assert [json.loads(line)["text"] for line in path.read_text().splitlines()[1:]] == ["kept", "kept too"]


def test_a_place_that_does_not_suit_is_refused_untouched(tmp_path):
    (data := tmp_path / "train.jsonl").write_text(row := '{"text": "hi", "intent": "greet"}\n')
    for path, reason in [
        (data, "not a log"),
        (tmp_path / "bot" / "log.jsonl", "inside a model's folder"),
        (tmp_path / "absent" / "log.jsonl", "No such file"),
    ]:
        with pytest.raises(UsageError, match=reason):
            check_log_file(path, [tmp_path / "bot"])
    assert data.read_text() == row

    log = TrafficLog(own := tmp_path / "log.jsonl")
    add(log, "hi")
    log.flush()
    own.chmod(0o644)
    check_log_file(own, [])
    assert own.stat().st_mode & 0o777 == 0o600
