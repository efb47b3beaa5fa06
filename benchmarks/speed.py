"""Training time, throughput, latency, start-up and memory, for meant and its peers in turn."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.common import examples, in_scope, parser, record
from benchmarks.contenders import CONTENDERS


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--set", default="banking77")
    arguments.add_argument(
        "--contenders", nargs="+", choices=CONTENDERS, default=["fast", "ST+LR", "fastText"]
    )
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = {}
        for split in ("train-10", "train", "test"):
            if (options.data / options.set / f"{split}.jsonl.gz").exists():
                rows = in_scope(examples(options.data, options.set, split))
                files[split] = Path(scratch, f"{split}.json")
                files[split].write_text(
                    json.dumps([[row.text for row in rows], [row.intent for row in rows]])
                )
        for name in options.contenders:
            record("speed", f"{options.set} {name}", _measure(name, files, Path(scratch)))


def _measure(name: str, files: dict[str, Path], scratch: Path) -> dict[str, Any]:
    figures = {}
    for split in [split for split in files if split != "test"]:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        figures[f"{split} seconds"], _ = _process("train", name, files[split], folder)
    figures["first answer seconds"] = min(_process("first", name, files["test"], folder)[0] for _ in range(2))
    return figures | json.loads(_process("predict", name, files["test"], folder)[1])


def _process(step: str, name: str, rows: Path, folder: Path) -> tuple[float, str]:
    """A new process, so that its imports count."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "benchmarks.speed_step", step, name, str(rows), str(folder)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - started, output


if __name__ == "__main__":
    main()
