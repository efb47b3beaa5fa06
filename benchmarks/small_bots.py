"""The speed of the usual bot, a few hundred rows with or without slots, beside ST+LR.

Both stay loaded and take turns on distinct test texts. Each figure is the best of the rounds.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import meant
from benchmarks.common import examples, in_scope, parser, record
from benchmarks.contenders import CONTENDERS

BOTS = {"banking77": "train-10", "snips": "train-70"}
_SINGLE_TEXTS = 300
_SETTLING_SECONDS = 0.1  # a contender's threads spin for a while after its turn


def seconds(work: Callable[..., object], *arguments: object) -> float:
    time.sleep(_SETTLING_SECONDS)
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def one_at_a_time(predict: Callable[[list[str]], object], texts: list[str]) -> None:
    for text in texts:
        predict([text])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rounds", type=int, default=3)
    options = arguments.parse_args()
    for name, split in BOTS.items():
        train = in_scope(examples(options.data, name, split))
        texts = list(dict.fromkeys(row.text for row in examples(options.data, name, "test")))
        singles = Random(0).sample(texts, _SINGLE_TEXTS)
        with tempfile.TemporaryDirectory() as folder:
            CONTENDERS["ST+LR"].train(
                [row.text for row in train], [row.intent for row in train], Path(folder)
            )
            ways = {"fast": meant.train(train).predict_many, "ST+LR": CONTENDERS["ST+LR"].load(Path(folder))}
        turns = [
            {
                way: (seconds(predict, texts), seconds(one_at_a_time, predict, singles))
                for way, predict in ways.items()
            }
            for _ in range(options.rounds)
        ]
        for way in ways:
            batch, single = (min(times) for times in zip(*(turn[way] for turn in turns), strict=True))
            figures = {
                "texts a second": round(len(texts) / batch),
                "one text ms": 1000 * single / len(singles),
            }
            record("small-bots", f"{name}/{split} {way}", figures)


if __name__ == "__main__":
    main()
