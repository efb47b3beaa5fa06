"""Accuracy, calibration and out-of-scope rejection on the test splits, beside the peers."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import matthews_corrcoef

import meant
from benchmarks.common import examples, in_scope, open_intent_split, parser, record
from benchmarks.contenders import CONTENDERS
from meant.analysis.evaluation import answer_examples, summarise
from meant.core.dataset import Example

SETS = (
    "banking77/train",
    "banking77/train-10",
    "clinc150/train",
    "clinc150/train-10",
    "hint3-curekart/train",
    "trec6-asr/train",
    "atis-asr/train",
)


def closed_set(data: Path, chosen: str, contender: str) -> None:
    name, split = chosen.split("/")
    train, test = in_scope(examples(data, name, split)), in_scope(examples(data, name, "test"))
    with tempfile.TemporaryDirectory() as folder:
        CONTENDERS[contender].train(
            [row.text for row in train], [str(row.intent) for row in train], Path(folder)
        )
        answers = CONTENDERS[contender].load(Path(folder))([row.text for row in test])
    right = [answer == row.intent for answer, row in zip(answers, test, strict=True)]
    record("accuracy", f"{chosen} {contender}", {"accuracy": float(np.mean(right))})


def with_rejection(data: Path, chosen: str, dev: Sequence[Example] = ()) -> None:
    """No out-of-scope row is learned or sets the threshold."""
    name, split = chosen.split("/")
    model = meant.train(in_scope(examples(data, name, split)), dev=dev or None)
    pairs = answer_examples(model, examples(data, name, "test"), None, False)
    result = summarise(pairs)
    closed = meant.evaluate(model, in_scope([row for row, _ in pairs]), reject=0)
    figures = {
        "accuracy": result.closed_set_accuracy,
        "calibration error": closed.calibration_error,
        "in-scope accuracy": result.in_scope_accuracy,
        "in-scope rejected": result.rejected,
    }
    if result.out_of_scope:
        gold, found = ([str(each.intent) for each in side] for side in zip(*pairs, strict=True))
        figures |= {
            "out-of-scope recall": result.out_of_scope.recall,
            "matthews": float(matthews_corrcoef(gold, found)),
        }
    record("accuracy", f"{chosen} fast{' with dev' if dev else ''}", figures)


def open_intent(data: Path, name: str, ratio: float, seeds: int) -> None:
    runs = []
    for seed in range(seeds):
        train, dev, test = open_intent_split(data, name, ratio, seed)
        result = meant.evaluate(meant.train(train, dev=dev, reject=0.1), test)
        assert result.out_of_scope
        known = np.mean([each.f1 for each in result.per_intent.values()])
        runs.append((result.accuracy, result.macro_f1, known, result.out_of_scope.f1))
    means = dict(zip(("accuracy", "f1", "f1-known", "f1-open"), np.mean(runs, axis=0).tolist(), strict=True))
    error = float(np.std([run[1] for run in runs]) / np.sqrt(max(seeds - 1, 1)))
    record(
        "open-intent",
        f"{name} {ratio:.0%} fast",
        means | {"f1 error": error, "f1 seed 0": runs[0][1], "seeds": seeds},
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="*", default=SETS, metavar="SET/SPLIT")
    arguments.add_argument("--peers", nargs="*", choices=CONTENDERS, default=["ST+LR", "fastText"])
    arguments.add_argument("--open", nargs="*", default=["banking77", "clinc150"], metavar="SET")
    arguments.add_argument("--seeds", type=int, default=10, help="for the open-intent protocol")
    options = arguments.parse_args()
    for chosen in options.sets:
        with_rejection(options.data, chosen)
        name, split = chosen.split("/")
        has_nulls = any(row.intent is None for row in examples(options.data, name, "test"))
        if has_nulls and split == "train" and (dev := in_scope(examples(options.data, name, "dev"))):
            with_rejection(options.data, chosen, dev)
        for peer in options.peers:
            closed_set(options.data, chosen, peer)
    for name in options.open:
        for ratio in (0.25, 0.5, 0.75):
            open_intent(options.data, name, ratio, options.seeds)


if __name__ == "__main__":
    main()
