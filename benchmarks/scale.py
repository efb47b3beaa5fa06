"""Time and memory of reading and training on many rows, made by recombining clinc150's."""

import random
import resource
import tempfile
import time
from pathlib import Path

import meant
from benchmarks.common import examples, in_scope, parser, record
from meant.core.dataset import Dataset, Example
from meant.data import read, write


def recombined(rows: list[Example], count: int) -> list[Example]:
    """The start of one text and the end of another of its intent, so that nearly all are distinct."""
    draw = random.Random(0)
    by_intent: dict[object, list[list[str]]] = {}
    for row in rows:
        by_intent.setdefault(row.intent, []).append(row.text.split())
    made = list(rows)
    while len(made) < count:
        intent = draw.choice(rows).intent
        first, second = draw.choices(by_intent[intent], k=2)
        made.append(Example(" ".join(first[: len(first) * 2 // 3] + second[len(second) // 2 :]), intent))
    return made[:count]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=100_000)
    options = arguments.parse_args()
    made = Dataset(recombined(in_scope(examples(options.data, "clinc150", "train")), options.rows))
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("csv", "jsonl", "yml"):
            write(made, Path(folder, f"rows.{suffix}"))
            started = time.perf_counter()
            data = read(Path(folder, f"rows.{suffix}"))
            figures[f"read {suffix} seconds"] = time.perf_counter() - started
    started = time.perf_counter()
    model = meant.train(data)
    figures["train seconds"] = time.perf_counter() - started
    figures["peak MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    result = meant.evaluate(model, examples(options.data, "clinc150", "test"))
    record("scale", f"{options.rows} rows", figures | {"accuracy": result.closed_set_accuracy})


if __name__ == "__main__":
    main()
