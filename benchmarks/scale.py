"""Time and memory of training on many rows, or with many intents, made by recombining clinc150's."""

import random
import resource
import time
from itertools import product

import meant
from benchmarks.common import examples, in_scope, parser, record
from meant.core.dataset import Dataset, Example

# A request about each of these is an intent of its own.
SUBJECTS = ("my sister", "the office", "our school", "the farm", "a customer", "the hospital", "my landlord")


def recombined(rows: list[Example], count: int) -> list[Example]:
    """The start of one text and the end of another of its intent. All are distinct."""
    draw = random.Random(0)
    by_intent: dict[object, list[list[str]]] = {}
    for row in rows:
        by_intent.setdefault(row.intent, []).append(row.text.split())
    made = {row.text: row for row in draw.sample(rows, min(count, len(rows)))}
    while len(made) < count:
        intent = draw.choice(rows).intent
        first, second = draw.choices(by_intent[intent], k=2)
        words = (
            first[: draw.randint(len(first) // 2, len(first))] + second[draw.randint(0, len(second) // 2) :]
        )
        made.setdefault(" ".join(words), Example(" ".join(words), intent))
    return list(made.values())


def split_by_subject(rows: list[Example], intents: int) -> list[Example]:
    pairs = list(product(SUBJECTS, Dataset(rows).intents))[:intents]
    draw, subjects = random.Random(0), dict[object, list[str]]()
    for subject, intent in pairs:
        subjects.setdefault(intent, []).append(subject)
    drawn = ((row, draw.choice(subjects[row.intent])) for row in rows)
    return [Example(f"{row.text}, for {subject}", f"{row.intent} {subject}") for row, subject in drawn]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=100_000)
    arguments.add_argument("--intents", type=int, default=150, help="from 150 to 1,050")
    options = arguments.parse_args()
    train, test = (in_scope(examples(options.data, "clinc150", split)) for split in ("train", "test"))
    train = recombined(train, options.rows)
    if options.intents > 150:
        train, test = (split_by_subject(rows, options.intents) for rows in (train, test))
    started = time.process_time()  # of all cores together, so other work barely moves it
    model = meant.train(Dataset(train))
    figures = {
        "rows": len(train),
        "intents": len(model.intents),
        "core seconds": round(time.process_time() - started),
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "accuracy": meant.evaluate(model, test).closed_set_accuracy,
    }
    record("scale", f"{options.rows} rows, {options.intents} intents", figures)


if __name__ == "__main__":
    main()
