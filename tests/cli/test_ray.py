"""`predict --ray`, on real clusters that listen on loopback only."""

import ipaddress
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil
import pytest
import typer

import meant
from meant.bulk.cluster import confined
from meant.cli.predict import Command, predict
from meant.core.errors import MeantError
from meant.runtime.encoding.session import THREADS, cores
from tests.cli.bulk import contents, read_csv, write_awkward, write_numbered

ROWS = 9_000


@pytest.fixture
def cluster(monkeypatch):
    """Two nodes of one core each."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, confined():
        monkeypatch.setenv("RAY_TMPDIR", folder)
        from ray.cluster_utils import Cluster

        cluster = Cluster(shutdown_at_exit=False)
        try:
            for _ in range(2):
                cluster.add_node(num_cpus=1, resources={"TPU": 0})
            yield cluster
        finally:
            cluster.shutdown()


def start(*arguments, **options):
    command = [sys.executable, "-m", "meant", "predict", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def frozen_at_work(nodes, process):
    """Stops the next worker of these nodes that is predicting. Gives it and its node, or None at the end."""
    deadline = time.monotonic() + 300
    while process.poll() is None and time.monotonic() < deadline:
        for node in nodes:
            for worker in psutil.Process(node.all_processes["raylet"][0].process.pid).children():
                with suppress(psutil.NoSuchProcess):
                    if "MapBatches" in " ".join(worker.cmdline()):
                        worker.suspend()
                        if "MapBatches" in " ".join(worker.cmdline()):
                            return worker, node
                        worker.resume()
        time.sleep(0.05)
    return None


def has_written_rows(folder):
    with suppress(FileNotFoundError):
        return any(path.stat().st_size > 1000 for path in folder.glob(".*/*"))
    return False


def test_two_nodes_write_the_same_bytes_though_workers_die(cluster, bank, tmp_path):
    model, source = tmp_path / "model", tmp_path / "in"
    bank.save(model)
    write_awkward(source)
    write_numbered(source / "0.csv", ROWS)
    predict(model, source=str(source), output=tmp_path / "alone", top=2, early=True, reject=0.3)

    nodes = cluster.list_all_nodes()
    flags = ["--top", 2, "--early", "--reject", 0.3, "--ray", cluster.address]
    with start(model, "-i", "in", "-o", "spread", *flags, cwd=tmp_path) as process:
        try:
            first, node = frozen_at_work(nodes, process)
            model.rename(tmp_path / "out of the workers' reach")
            frozen_at_work([other for other in nodes if other is not node], process)[0].resume()
            first.kill()
            while process.poll() is None and not has_written_rows(tmp_path):
                time.sleep(0.05)
            if later := frozen_at_work(nodes, process):
                later[0].kill()
            printed, said = process.communicate(timeout=300)
        finally:
            process.kill()
    assert (process.returncode, printed) == (0, ""), said
    assert "worker died" in said
    assert f"Wrote {ROWS + 27:,} predictions" in said
    assert [int(row["id"]) for row in read_csv(tmp_path / "spread/0.csv")] == list(range(ROWS))
    assert contents(tmp_path / "spread") == contents(tmp_path / "alone")


def test_a_local_ray_keeps_to_loopback_and_reports_a_bad_row(bank_folder, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": ""}\n' * 3000 + "{oops\n")
    (tmp_path / "out.jsonl").write_text("earlier results")
    before, addresses, started = contents(tmp_path), set(), {}
    environment = os.environ | {"HOME": str(tmp_path), THREADS: "1"}
    with start(
        "--ray", bank_folder, "-i", "in.jsonl", "-o", "out.jsonl", cwd=tmp_path, env=environment
    ) as process:
        try:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    command = psutil.Process(process.pid)
                    for each in (command, *command.children(recursive=True)):
                        started[each] = started.get(each) or " ".join(each.cmdline())
                        addresses |= {end.ip for link in each.net_connections() for end in link[3:5] if end}
                time.sleep(0.3)
        finally:
            process.kill()
        said = process.stderr.read()
    assert process.returncode == 2
    assert said.startswith("Error: in.jsonl:3001: not valid JSON")
    assert said.count("\n") == 1
    assert contents(tmp_path) == before
    assert addresses
    assert all(ipaddress.ip_address(each.removeprefix("::ffff:")).is_loopback for each in addresses)
    assert any("gcs_server" in line for line in started.values())
    assert not any("dashboard.py" in line for line in started.values())  # it asks for cloud metadata
    _, left = psutil.wait_procs(started, timeout=30)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)


@pytest.mark.parametrize(
    ("line", "model", "address"),
    [
        ("--ray bank -i in", "bank", "local"),
        ("bank --ray -i in", "bank", "local"),
        ("bank -i in --ray", "bank", "local"),
        ("--ray bot:2", "bot:2", "local"),
        ("--ray auto bank", "bank", "auto"),
        ("--ray head.lan:6379 bank", "bank", "head.lan:6379"),
        ("bank --ray [::1]:6379", "bank", "[::1]:6379"),
        ("--ray=bot:2 bank", "bank", "bot:2"),
        ("bank -- --ray", "bank", None),
    ],
)
def test_the_address_is_optional(line, model, address, tmp_path, monkeypatch):
    (tmp_path / "bot:2").mkdir()
    (tmp_path / "bot:2/meant.json").touch()
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command(cls=Command)(predict)
    given = typer.main.get_command(app).make_context("predict", line.split()).params
    assert (str(given["model"]), given["ray"]) == (model, address)


def test_refusals_come_before_ray_starts(bank_folder, tmp_path, monkeypatch):
    meant.train(method="llm", labels=["music", "alarm"], settings={"model": "m"}).save(tmp_path / "llm")
    write_numbered(tmp_path / "in.csv", 1)
    monkeypatch.setattr("meant.bulk.cluster.confined", lambda: pytest.fail("Ray was started"))
    usual = {"model": bank_folder, "source": str(tmp_path / "in.csv"), "ray": "local"}
    for options, words in [
        ({"model": tmp_path / "llm"}, "Leave --ray out"),
        ({"source": "-"}, "a file or folder"),
        ({"texts": ["head"]}, "HOST:PORT"),
        ({"text_column": "body"}, "body"),
        ({"output": tmp_path / "in.csv"}, "also an input"),
        ({"ray": "ray://head.invalid:10001"}, "on a node of the cluster"),
    ]:
        with pytest.raises(MeantError, match=words):
            predict(**usual | options)
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(MeantError, match=r"needs the ray extra.*install"):
        predict(**usual)


def test_an_address_where_nothing_listens_is_one_message(run, bank_folder, tmp_path):
    write_numbered(tmp_path / "in.csv", 1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
    result = run("predict", bank_folder, "-i", tmp_path / "in.csv", "--ray", address)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f"Cannot join the Ray cluster at {address}" in result.stderr


def test_a_process_can_be_held_to_its_share_of_the_cores(monkeypatch):
    monkeypatch.setenv(THREADS, "97")
    assert cores() == 97
