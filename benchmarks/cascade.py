"""What the cascade loses against the full path, and how many texts skip the encoder."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import meant
from benchmarks.common import examples, in_scope, open_intent_split, parser, record
from meant.core.dataset import Example
from meant.runtime.classifying.cascade import Cascade
from meant.runtime.long_texts.any_length import AnyLength

REJECTS = (0, 0.05, 0.1, 0.2)
OPEN_SETS = ("banking77", "clinc150", "snips")


def measure(train: list[Example], tested: list[Example]) -> dict[str, float]:
    """Each change is the worst over REJECTS, and is negative for a loss."""
    model = meant.train(train)
    assert isinstance(model.predictor, AnyLength)
    cascade = model.predictor.inner
    if not isinstance(cascade, Cascade):
        return {"skipped": 0.0}
    tested = [replace(row, intent=row.intent if row.intent in model.intents else None) for row in tested]
    whole = replace(model, predictor=replace(model.predictor, inner=cascade.full))
    pairs = [[meant.evaluate(each, tested, reject=reject) for each in (model, whole)] for reject in REJECTS]
    texts = [row.text for row in in_scope(tested)]
    with patch.object(cascade.full, "score", wraps=cascade.full.score) as score:
        model.predict_many(texts)
    figures = {
        "skipped": 1 - sum(len(call.args[0]) for call in score.call_args_list) / len(texts),
        "accuracy": min(
            (ours.in_scope_accuracy or 0) - (full.in_scope_accuracy or 0) for ours, full in pairs
        ),
        "calibration error": pairs[1][0].calibration_error or 0,
        "calibration error, full": pairs[1][1].calibration_error or 0,
        "texts": len(texts),
    }
    if len(texts) < len(tested):
        scopes = [(ours.out_of_scope, full.out_of_scope) for ours, full in pairs]
        figures["recall"] = min(ours.recall - full.recall for ours, full in scopes if ours and full)
        figures["f1"] = min(ours.macro_f1 - full.macro_f1 for ours, full in pairs)
    return figures


def runs(data: Path, names: list[str], split: str) -> Iterator[tuple[str, list[Example], list[Example]]]:
    """Slots are left out, so that every set is a test of intents."""
    for name in names:
        train, tested = (
            [replace(row, slots=()) for row in examples(data, name, each)] for each in ("train", split)
        )
        if tested:
            yield name, in_scope(train), tested
        for ratio in (0.25, 0.5, 0.75) if name in OPEN_SETS else ():
            known, _, test = open_intent_split(data, name, ratio, seed=0)
            yield f"{name} {ratio:.0%} known", known, test if split == "test" else tested


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", help="all, unless some are named")
    arguments.add_argument("--split", default="test", help="dev is for choosing settings, and is not kept")
    options = arguments.parse_args()
    names = options.sets or sorted(path.parent.name for path in options.data.glob("*/train.jsonl.gz"))
    for name, train, tested in runs(options.data, names, options.split):
        figures = measure(train, tested)
        if options.split == "test":
            record("cascade", name, figures)
        else:
            print(name, {key: round(value, 4) for key, value in figures.items()}, flush=True)


if __name__ == "__main__":
    main()
