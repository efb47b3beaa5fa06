"""Requests a second over HTTP beside ST+LR behind FastAPI, and the server's memory. Needs wrk, and Linux."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any
from urllib.request import urlopen

import meant
from benchmarks.common import examples, parser, record
from benchmarks.contenders import CONTENDERS
from meant.runtime.encoding.session import cores

_SECONDS = 5
_TURNS = 20
_TEXTS_A_TURN = 5_000

_WRK_SCRIPT = """
local requests, sent = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests_per_second": %f, "p50_ms": %f, "p99_ms": %f, "failed": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
"""


def serve_peer(folder: str, port: str) -> None:
    """As its users would write it. FastAPI runs a plain function on a thread, and a coroutine on its loop."""
    import uvicorn
    from fastapi import FastAPI
    from pydantic import BaseModel

    class Body(BaseModel):
        text: str

    classify, app = CONTENDERS["ST+LR"].load(Path(folder)), FastAPI()

    @app.post("/threads/predict")
    def on_a_thread(body: Body) -> dict[str, str]:
        return {"intent": classify([body.text])[0]}

    @app.post("/loop/predict")
    async def on_the_loop(body: Body) -> dict[str, str]:
        return {"intent": classify([body.text])[0]}

    uvicorn.run(app, port=int(port), access_log=False, log_level="error")


@contextmanager
def serving(*arguments: str) -> Iterator[str]:
    """Runs Python with these arguments and then a free port, and yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, *arguments, str(port)], stderr=subprocess.DEVNULL) as process:
        try:
            while True:
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/openapi.json"):
                    break
                if process.poll() is not None:
                    raise SystemExit(f"The server did not start: {process.args!r}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def load(url: str, clients: int, seconds: int, scratch: Path) -> dict[str, Any]:
    command = [
        "wrk",
        "-t1",
        f"-c{clients}",
        f"-d{seconds}s",
        "--timeout=30s",
        "-s",
        str(scratch / "load.lua"),
    ]
    output = subprocess.check_output(
        [*command, f"{url}/predict", "--", str(scratch / "bodies.jsonl")], text=True
    )
    return json.loads(output.splitlines()[-1])


def measure_speed(name: str, url: str, scratch: Path) -> None:
    load(url, 2, 2, scratch)  # until every worker is up and warm
    record("serving", f"{name}, 1 client", load(url, 1, 1, scratch))
    record("serving", f"{name}, 32 clients", load(url, 32, _SECONDS, scratch))


def measure_memory(url: str, model: meant.Model, folder: Path, texts: list[str]) -> None:
    def metric(name: str) -> float:
        with urlopen(f"{url}/metrics") as reply:
            return sum(float(line.split()[-1]) for line in reply if line.startswith(name.encode()))

    distinct = (f"{texts[number % len(texts)][:20]} {number}" for number in range(_TURNS * _TEXTS_A_TURN))
    megabytes = []
    for turn in range(1, _TURNS + 1):
        for _ in range(_TEXTS_A_TURN // 100):
            with urlopen(
                f"{url}/predict", json.dumps({"texts": list(islice(distinct, 100))}).encode()
            ) as reply:
                reply.read()
        megabytes.append(round(metric("process_resident_memory_bytes") / 1e6))
        model.save(folder)
        while metric("meant_reloads_total") < turn:
            time.sleep(0.1)
    record("serving", "memory", {"texts_a_reload": _TEXTS_A_TURN, "megabytes": megabytes})


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--memory", action="store_true", help="measure memory, and not speed")
    arguments.add_argument("--models", type=Path, help="a folder in which to keep the models between runs")
    options = arguments.parse_args()
    texts = [example.text for example in examples(options.data, "banking77", "test")]
    Random(0).shuffle(texts)  # in the file's order, every batch would be of one intent
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        folders = {name: (options.models or scratch) / name for name in ("fast", "ST+LR")}
        for name, folder in islice(folders.items(), 1 if options.memory else None):
            if not folder.exists():
                folder.mkdir(parents=True)
                # A linear head is as fast whatever it learned from, so the peer is spared the whole set.
                train = examples(options.data, "banking77", "train" if name == "fast" else "train-10")
                CONTENDERS[name].train(
                    [row.text for row in train], [str(row.intent) for row in train], folder
                )
        (scratch / "load.lua").write_text(_WRK_SCRIPT)
        (scratch / "bodies.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))

        with serving("-m", "meant", "serve", str(folders["fast"]), "--port") as url:
            if options.memory:
                measure_memory(url, meant.load(folders["fast"]), folders["fast"], texts)
                return
            measure_speed("meant", url, scratch)
        with serving(
            "-m", "meant", "serve", str(folders["fast"]), "--workers", str(cores()), "--port"
        ) as url:
            measure_speed("meant, a worker a core", url, scratch)
        start = "import sys, benchmarks.serving as serving; serving.serve_peer(*sys.argv[1:])"
        with serving("-c", start, str(folders["ST+LR"])) as url:
            for way in ("loop", "threads"):
                measure_speed(f"ST+LR on {way}", f"{url}/{way}", scratch)


if __name__ == "__main__":
    main()
