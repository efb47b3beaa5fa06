"""Seconds for every feature through each interface, on a tenth of its usual input and on ten times it.

Python is timed after its imports and with the model loaded, and HTTP against a running server, 1,000 texts a
request. A command is a new process, and so is a server that needs `--data`. The fine-tuned methods learn 60
rows for one epoch, since only their prediction is timed. A feature that is already recorded is skipped.
"""

import logging
import re
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.common import parser, record, recorded
from benchmarks.feature_list import FEATURES, Feature, Workshop

_MOST_REPEATS, _ENOUGH_SECONDS = 3, 0.5


def seconds(work: Callable[[], object]) -> float:
    """The best of a few runs, where they are quick."""
    times: list[float] = []
    while len(times) < _MOST_REPEATS and sum(times) < _ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def measure(feature: Feature, shop: Workshop, sizes: dict[str, int]) -> dict[str, Any]:
    figures: dict[str, Any] = {"set": feature.set}
    for size, count in sizes.items():
        ways = feature.ways(shop, feature.reshape(shop.rows(feature.set, feature.split, count)))
        if size == "small":
            ways["Python"]()
        figures |= {size: count} | {f"{size} {way} seconds": seconds(work) for way, work in ways.items()}
    return figures


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", default="", metavar="PATTERN", help="a regular expression on the names")
    arguments.add_argument("--again", action="store_true", help="also time the features that are recorded")
    arguments.add_argument("--keep", type=Path, metavar="DIR", help="keeps the models between runs")
    arguments.add_argument("--times", type=float, default=10, help="the large input, against the usual one")
    options = arguments.parse_args()
    logging.getLogger("meant").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as models:
        for feature in (each for each in FEATURES if re.search(options.only, each.name)):
            sizes = {"small": feature.usual // 10, "large": round(feature.usual * options.times)}
            if not options.again and sizes.items() <= recorded("features").get(feature.name, {}).items():
                continue
            with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
                shop = Workshop(options.data, options.keep or Path(models), Path(scratch), running)
                record("features", feature.name, measure(feature, shop, sizes))


if __name__ == "__main__":
    main()
