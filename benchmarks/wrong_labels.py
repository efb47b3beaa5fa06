"""How many of 3% flipped labels `meant check` puts among its top 4% of suspects."""

import random
from dataclasses import replace

import meant
from benchmarks.common import examples, parser, record
from meant.core.dataset import Dataset


def main() -> None:
    rows = examples(parser(__doc__).parse_args().data, "banking77", "train")
    intents, draw = Dataset(rows).intents, random.Random(0)
    flipped = draw.sample(range(len(rows)), round(0.03 * len(rows)))
    for position in flipped:
        others = [intent for intent in intents if intent != rows[position].intent]
        rows[position] = replace(rows[position], intent=draw.choice(others))
    top = {suspect.place for suspect in meant.check(rows).suspects[: round(0.04 * len(rows))]}
    record(
        "wrong-labels",
        "banking77",
        {"found": sum(rows[each].place in top for each in flipped) / len(flipped)},
    )


if __name__ == "__main__":
    main()
