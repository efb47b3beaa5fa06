"""One step of the speed benchmark, in a process that imports nothing but its contender."""

import json
import os
import random
import re
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.contenders import CONTENDERS, Predict

_SINGLE_TEXTS = 500


def _one_at_a_time(predict: Predict, texts: list[str], _labels: list[str]) -> dict[str, Any]:
    singles = random.Random(0).sample(texts, min(_SINGLE_TEXTS, len(texts)))
    started = time.perf_counter()
    for text in singles:
        predict([text])
    return {"ms": (time.perf_counter() - started) / len(singles) * 1000}


def _batch(predict: Predict, texts: list[str], labels: list[str]) -> dict[str, Any]:
    started = time.perf_counter()
    answers = predict(texts)
    seconds = time.perf_counter() - started
    # getrusage would report the parent's peak where that is higher.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return {
        "seconds": seconds,
        "accuracy": sum(answer == label for answer, label in zip(answers, labels, strict=True)) / len(labels),
        "texts a second": round(len(texts) / seconds),
        "peak MB": round(int(peak) / 1024),
    }


def main() -> None:
    step, name, rows, folder, keywords = sys.argv[1:]
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # some peers print
    contender, (texts, labels) = CONTENDERS[name], json.loads(Path(rows).read_text())
    if step == "train":
        contender.train(texts, labels, Path(folder), **json.loads(keywords))
        return
    predict = contender.load(Path(folder), **json.loads(keywords))
    if step == "answers":
        print(json.dumps(predict(texts)), file=replies, flush=True)
        return
    if step == "first":
        predict(texts[:1])
        print("answered", file=replies, flush=True)
        return
    predict([f"warming up, {count} times" for count in range(64)])
    print("ready", file=replies, flush=True)
    for turn in sys.stdin:
        measure = {"one": _one_at_a_time, "batch": _batch}[turn.strip()]
        print(json.dumps(measure(predict, texts, labels)), file=replies, flush=True)


if __name__ == "__main__":
    main()
