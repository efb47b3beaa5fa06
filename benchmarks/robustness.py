"""Typos, chatter, refusals and several requests on the test splits, from ten examples an intent.

meant rejects texts as it does by default, and a rejected in-scope text counts as wrong. The peers have no
threshold, so they always answer. Rasa needs an environment of its own: give its Python with --rasa.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import meant
from benchmarks.common import examples, in_scope, parser, raw_rows, record
from meant.runtime.messages.refusals import RefusalCheck

SETS = ("banking77", "clinc150")
SPLITS = {"clean": "test", "typos": "test-typos", "chatter": "test-chatter"}


def peer_answers(peer: str, python: str, train: Sequence[object], texts: list[str]) -> list[str | None]:
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{name}.json") for name in ("train", "answers")}
        files["train"].write_text(json.dumps(train))
        files["answers"].write_text(json.dumps([texts, []]))
        for step, file in files.items():
            command = [python, "-m", "benchmarks.speed_step", step, peer, file, scratch, "{}"]
            output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output)


def spoiled(data: Path, name: str, contender: str, python: str) -> None:
    train = in_scope(examples(data, name, "train-10"))
    wanted = {
        kind: [(row.text, row.intent) for row in in_scope(examples(data, name, split))]
        for kind, split in SPLITS.items()
    }
    if (data / name / "refusals-test.jsonl.gz").exists():
        wanted["refusals obeyed"] = [
            (row["text"], row["refuses"]) for row in raw_rows(data, name, "refusals-test")
        ]
    texts = [text for pairs in wanted.values() for text, _ in pairs]
    figures = {}
    if contender == "fast":
        model = meant.train(train)
        answers = [each.intent for each in model.predict_many(texts)]
        unchecked = replace(
            model, rescorers=[each for each in model.rescorers if not isinstance(each, RefusalCheck)]
        )
        before = unchecked.predict_many(text for text, _ in wanted["clean"])
        lost = [
            old.intent == label != new
            for old, new, (_, label) in zip(before, answers, wanted["clean"], strict=False)
        ]
        figures["lost to the refusal check"] = float(np.mean(lost))
    else:
        answers = peer_answers(
            contender, python, [[row.text for row in train], [row.intent for row in train]], texts
        )
    remaining = iter(answers)
    figures |= {
        kind: float(np.mean([next(remaining) == label for _, label in pairs]))
        for kind, pairs in wanted.items()
    }
    record("robustness", f"{name} {contender}", figures)


def several_requests(data: Path) -> None:
    model = meant.train([replace(row, slots=()) for row in examples(data, "snips", "train")])
    rows = examples(data, "mixsnips", "test")
    answers = model.predict_many((row.text for row in rows), split=True)
    right = [
        {each.intent for each in answer.requests or ()} - {None} == set(row.intents)
        for answer, row in zip(answers, rows, strict=True)
    ]
    record("robustness", "mixsnips fast", {"all intents right": float(np.mean(right))})


def overlapping_intents(data: Path) -> None:
    train, test = (
        [replace(row, slots=()) for row in examples(data, "nlupp-banking", each)]
        for each in ("train", "test")
    )
    record(
        "robustness", "nlupp-banking fast", {"micro f1": meant.evaluate(meant.train(train), test).micro_f1}
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "--contenders", nargs="+", choices=["fast", "ST+LR", "Rasa"], default=["fast", "ST+LR"]
    )
    arguments.add_argument(
        "--rasa", metavar="PYTHON", default=sys.executable, help="the Python that has Rasa"
    )
    options = arguments.parse_args()
    for contender in options.contenders:
        for name in SETS:
            spoiled(options.data, name, contender, options.rasa if contender == "Rasa" else sys.executable)
    if "fast" in options.contenders:
        several_requests(options.data)
        overlapping_intents(options.data)


if __name__ == "__main__":
    main()
