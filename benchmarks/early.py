"""What `fast` loses and saves by deciding early, beside reading a fixed prefix."""

import random
import time
from collections.abc import Sequence

import meant
from benchmarks.common import examples, parser, record
from meant.core.dataset import Example
from meant.core.prediction import Prediction
from meant.runtime.long_texts.any_length import AnyLength

_PREFIX_WORDS = {"agnews": (6, 10, 14, 19, 26), "mr": (4, 8, 12, 16, 22)}
_LEADS = (1.0, 2.0, 3.0, 5.0, 8.0)
_CURVE_ROWS = 1500
_DOCUMENTS = 150


def figures(rows: Sequence[Example], answers: Sequence[Prediction]) -> dict[str, float]:
    read = sum(len(answer.text[: answer.read].split()) for answer in answers)
    right = sum(answer.intent == row.intent for row, answer in zip(rows, answers, strict=True))
    return {"accuracy": right / len(rows), "words read": read / sum(len(row.text.split()) for row in rows)}


def curves(name: str, model: meant.Model, rows: list[Example]) -> None:
    texts = [row.text for row in rows]
    for count in (*_PREFIX_WORDS[name], 1000):
        prefixes = [" ".join(text.split()[:count]) for text in texts]
        record("early", f"{name} prefix {count:04}", figures(rows, model.predict_many(prefixes)))
    assert isinstance(model.predictor, AnyLength)
    rule, fitted = model.predictor.stopping, model.predictor.stopping.min_margin
    for rule.min_margin in _LEADS:
        record(
            "early", f"{name} lead {rule.min_margin}", figures(rows, model.predict_many(texts, early=True))
        )
    rule.min_margin = fitted


def documents(model: meant.Model, rows: list[Example]) -> None:
    """About 400 words each, joined from texts of one class."""
    draw = random.Random(0)
    by_intent = {intent: [row.text for row in rows if row.intent == intent] for intent in model.intents}
    joined = [
        Example(" ".join(draw.sample(by_intent[intent], 11)), intent)
        for intent in draw.choices(model.intents, k=_DOCUMENTS)
    ]
    for name, early in (("whole", False), ("early", True)):
        started = time.perf_counter()
        answers = model.predict_many([each.text for each in joined], early=early)
        record(
            "early",
            f"documents {name}",
            figures(joined, answers) | {"seconds": time.perf_counter() - started},
        )


def main() -> None:
    data = parser(__doc__).parse_args().data
    for name in _PREFIX_WORDS:
        # Without the cascade, reading all means the full encoder on every word.
        model = meant.train(examples(data, name, "train"), reject=0, settings={"cascade": False})
        test = examples(data, name, "test")
        for mode, early in (("whole", False), ("early", True)):
            started = time.perf_counter()
            answers = model.predict_many([row.text for row in test], early=early)
            record(
                "early", f"{name} {mode}", figures(test, answers) | {"seconds": time.perf_counter() - started}
            )
        if name == "agnews":
            documents(model, test)
        curves(name, model, random.Random(0).sample(test, min(len(test), _CURVE_ROWS)))


if __name__ == "__main__":
    main()
