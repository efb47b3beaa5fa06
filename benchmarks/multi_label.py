"""Several intents in one text: joined pairs of snips texts, learned from singles and a few pairs."""

import random
from itertools import combinations

import meant
from benchmarks.common import examples, parser, record
from meant.core.dataset import Dataset, Example

_SEEN_COMBINATIONS = 5
_PAIRS_EACH = 20
# The model's own made-up rows use some joiners; the others show that it does not need them.
_JOINERS = (" and ", " and also ", " then ", " plus ", " after that ")


def pairs(
    rows: list[Example], wanted: list[tuple[str, str]], count: int, draw: random.Random
) -> list[Example]:
    texts = {intent: [row.text for row in rows if row.intent == intent] for intent in Dataset(rows).intents}
    return [
        Example(
            draw.choice(_JOINERS).join(draw.choice(texts[intent]) for intent in draw.sample(pair, 2)), pair
        )
        for pair in wanted
        for _ in range(count)
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--test", default="test", help="the split to measure on")
    options = arguments.parse_args()
    draw = random.Random(0)
    train, test = (
        [Example(row.text, row.intent) for row in examples(options.data, "snips", split)]
        for split in ("train-70", options.test)
    )
    every = list(combinations(Dataset(train).intents, 2))
    seen = draw.sample(every, _SEEN_COMBINATIONS)
    model = meant.train(train + pairs(train, seen, _PAIRS_EACH, draw))
    parts = {
        "singles": test,
        "seen pairs": pairs(test, seen, 40, draw),
        "unseen pairs": pairs(test, [pair for pair in every if pair not in seen], 40, draw),
    }
    parts["all"] = [row for part in parts.values() for row in part]
    for name, rows in parts.items():
        result = meant.evaluate(model, rows)
        record(
            "multi-label",
            name,
            {"micro f1": result.micro_f1, "macro f1": result.macro_f1, "exact": result.accuracy},
        )


if __name__ == "__main__":
    main()
