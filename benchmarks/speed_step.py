"""One timed step of the speed benchmark, in a process that imports nothing but its contender."""

import json
import random
import re
import sys
import time
from pathlib import Path

from benchmarks.contenders import CONTENDERS, Predict

_SINGLE_TEXTS = 500


def _predicting(predict: Predict, texts: list[str], labels: list[str]) -> dict[str, float]:
    singles = random.Random(0).sample(texts, min(_SINGLE_TEXTS, len(texts)))
    predict([f"warming up, {count} times" for count in range(64)])
    started = time.perf_counter()
    for text in singles:
        predict([text])
    one_text = (time.perf_counter() - started) / len(singles)

    passes: list[float] = []
    while len(passes) < 2 or (sum(passes) < 3 and len(passes) < 5):
        started = time.perf_counter()
        answers = predict(texts)
        passes.append(time.perf_counter() - started)
    # getrusage would report the parent's peak where that is higher.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return {
        "accuracy": sum(answer == label for answer, label in zip(answers, labels, strict=True)) / len(labels),
        "texts a second": round(len(texts) / min(passes)),
        "one text ms": one_text * 1000,
        "peak MB": round(int(peak) / 1024),
    }


if __name__ == "__main__":
    step, name, rows, folder = sys.argv[1:]
    contender, (texts, labels) = CONTENDERS[name], json.loads(Path(rows).read_text())
    if step == "train":
        contender.train(texts, labels, Path(folder))
    elif step == "first":
        contender.load(Path(folder))(texts[:1])
    else:
        print(json.dumps(_predicting(contender.load(Path(folder)), texts, labels)))
