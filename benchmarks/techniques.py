"""Seven classic techniques beside `fast`, on 1,400 amazon6 reviews."""

from dataclasses import replace
from random import Random

import meant
from benchmarks.common import examples, parser, record

_TRAINING_REVIEWS = 1_300
_TEST_REVIEWS = 100
_CHARACTERS = 400

TECHNIQUES = {
    "fast": "fast",
    "TF-IDF": "tfidf",
    "embeddings": "embedding",
    "fine-tuning": "finetune:epochs=2",
    "SetFit": "setfit:shots=8",
    "NLI": "nli:shots=0:shortlist=6",
    "LLM zero-shot": "llm:shots=0:concurrency=1",
    "LLM few-shot": "llm:examples=2:concurrency=1",
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--techniques", default=",".join(TECHNIQUES))
    arguments.add_argument(
        "--endpoint", help="an OpenAI-compatible server of one model, for the two LLM rows"
    )
    arguments.add_argument("--first", type=int, help="test on only so many of the test reviews")
    options = arguments.parse_args()
    train, test = (
        [
            replace(row, text=row.text[:_CHARACTERS])
            for row in Random(0).sample(examples(options.data, "amazon6", split), count)
        ]
        for split, count in (("train", _TRAINING_REVIEWS), ("test", _TEST_REVIEWS))
    )
    for name in options.techniques.split(","):
        entry = TECHNIQUES[name]
        (result,) = meant.compare(
            train, test=test[: options.first], methods=[entry], reject=0, endpoint=options.endpoint
        ).results
        if result.error:
            continue
        figures = {
            "entry": entry,
            "test_reviews": len(test[: options.first]),
            "accuracy": result.accuracy,
            "interval": [round(end, 3) for end in result.intervals["accuracy"]],
            "macro_f1": result.macro_f1,
            "megabytes": round((result.size_bytes or 0) / 1e6, 1),
        }
        record("techniques", name, figures)


if __name__ == "__main__":
    main()
