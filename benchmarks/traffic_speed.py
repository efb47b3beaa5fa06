"""The time and memory of `review` and `discover` on 100,000 distinct texts, beside encoding those texts.

Each step runs in a process of its own. The texts are those of banking77 and clinc150, with endings added.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import meant
from benchmarks.common import examples, parser, record

TEXTS = 100_000
ENDINGS = ("", " please", " today", " thanks", " again")
STEPS = {
    "encode": lambda model, path: model.embed(path.read_text("utf-8").splitlines()),
    "review": lambda model, path: meant.review(model, path),
    "discover": lambda _model, path: meant.discover(path),
    "discover with a model": lambda model, path: meant.discover(path, model=model),
}


def measure(step: str, folder: Path) -> dict[str, float]:
    model, started, used = meant.load(folder / "model"), time.perf_counter(), time.process_time()
    STEPS[step](model, folder / "traffic.txt")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return {
        "seconds": time.perf_counter() - started,
        "processor seconds": time.process_time() - used,
        "MB": peak,
    }


def run(data: Path, folder: Path) -> None:
    meant.train(examples(data, "banking77", "train-10")).save(folder / "model")
    texts = [
        " ".join(row.text.split())
        for name in ("banking77", "clinc150")
        for row in examples(data, name, "train")
    ]
    lines = islice((f"{text}{ending}\n" for ending in ENDINGS for text in texts), TEXTS)
    (folder / "traffic.txt").write_text("".join(lines), "utf-8")
    figures = {}
    for step in STEPS:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            figures[step] = process.submit(measure, step, folder).result()
        record(
            "traffic-speed",
            step,
            figures[step] | {"ratio": figures[step]["seconds"] / figures["encode"]["seconds"]},
        )


if __name__ == "__main__":
    data_folder = parser(__doc__).parse_args().data
    with TemporaryDirectory() as scratch:
        run(data_folder, Path(scratch))
