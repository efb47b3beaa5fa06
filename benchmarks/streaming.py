"""Time and peak memory of `meant predict` on large files, and what Ray adds to one process."""

import csv
import filecmp
import json
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import pyarrow
from pyarrow.parquet import write_table

import meant
from benchmarks.common import examples, in_scope, parser, record

# A process inherits its parent's peak memory, so a small one in between starts the command and measures it.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_rows(path: Path, texts: list[str], count: int) -> Path:
    """An id and a text a row. The row's number makes each text distinct."""
    rows = (
        {"id": f"{number:07}", "text": f"{text} {number}"}
        for number, text in zip(range(count), cycle(texts), strict=False)
    )
    if path.suffix == ".parquet":
        write_table(pyarrow.Table.from_pylist(list(rows)), path)
        return path
    with path.open("w", encoding="utf-8", newline="") as stream:
        if path.suffix == ".csv":
            table = csv.DictWriter(stream, ["id", "text"])
            table.writeheader()
            table.writerows(rows)
        else:
            stream.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def measure(model: Path, source: Path, output: Path, *flags: str) -> tuple[float, int]:
    """The whole command's seconds and peak megabytes."""
    command = [sys.executable, "-m", "meant", "predict", model, "-i", source, "-o", output, *flags]
    printed = subprocess.run([sys.executable, "-c", _MEASURE, *command], check=True, stdout=subprocess.PIPE)
    seconds, peak = printed.stdout.split()
    return float(seconds), int(peak) // (1024**2 if sys.platform == "darwin" else 1024)


def streaming(folder: Path, model: Path, texts: list[str], rows: int) -> None:
    for suffix in ("csv", "jsonl", "parquet"):
        for count in (rows // 10, rows):
            source = write_rows(folder / f"in.{suffix}", texts, count)
            seconds, peak = measure(model, source, folder / f"out.{suffix}")
            figures = {"seconds": seconds, "rows a second": round(count / seconds), "peak MB": peak}
            record("streaming", f"{suffix}, {count} rows", figures)


def ray_overhead(folder: Path, model: Path, texts: list[str], rows: int) -> None:
    """Start-up is the time of one row, and a row's time comes from the others."""
    one, many = write_rows(folder / "one.csv", texts, 1), write_rows(folder / "many.csv", texts, rows)
    for name, flags in {"one process": [], "local Ray": ["--ray"]}.items():
        start_up, seconds = (measure(model, each, folder / f"{name}.csv", *flags)[0] for each in (one, many))
        figures = {
            "start-up seconds": start_up,
            "seconds": seconds,
            "microseconds a row": round(1e6 * (seconds - start_up) / (rows - 1), 1),
        }
        record("streaming", f"{name}, {rows} rows", figures)
    if not filecmp.cmp(folder / "one process.csv", folder / "local Ray.csv", shallow=False):
        raise SystemExit("Ray's results differ from those of one process.")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--set", default="snips", help="the set to train on and take texts from")
    arguments.add_argument("--rows", type=int, default=1_000_000, help="streamed, beside a tenth as many")
    arguments.add_argument("--ray-rows", type=int, default=200_000)
    options = arguments.parse_args()
    train = in_scope(examples(options.data, options.set, "train"))
    texts = [row.text for row in examples(options.data, options.set, "test")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The quickest method leaves the command's own costs most in sight.
        meant.train([{"text": row.text, "intent": row.intent} for row in train], method="tfidf").save(
            folder / "model"
        )
        streaming(folder, folder / "model", texts, options.rows)
        ray_overhead(folder, folder / "model", texts, options.ray_rows)


if __name__ == "__main__":
    main()
