"""Are explanations faithful? Delete the words that they rank first, or as many at random."""

from random import Random
from statistics import mean

import meant
from benchmarks.common import examples, in_scope, parser, record
from meant.analysis.explanation import without

_TEXTS = 200
_DELETED = (1, 3)
_FEWEST_WORDS = 6


def measure(model: meant.Model, texts: list[str]) -> dict[str, float]:
    random = Random(0)
    confidences: dict[str, list[float]] = {}
    for text in texts:
        result = meant.explain(model, text)
        spans = [(word.start, word.end) for word in result.words]
        variants = {"whole": text}
        for count in _DELETED:
            variants[f"top_{count}"] = without(text, spans[:count])
            variants[f"random_{count}"] = without(text, random.sample(spans, count))
        for name, after in zip(
            variants, model.predict_many(variants.values(), top=len(model.intents)), strict=True
        ):
            kept = sum(each.confidence for each in after.ranking if each.intent == result.prediction.intent)
            confidences.setdefault(name, []).append(kept)
    return {name: mean(values) for name, values in confidences.items()}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--methods", default="fast,tfidf,embedding")
    options = arguments.parse_args()
    for name in ("banking77", "clinc150"):
        test = [row.text for row in in_scope(examples(options.data, name, "test"))]
        texts = Random(0).sample([text for text in test if len(text.split()) >= _FEWEST_WORDS], _TEXTS)
        for method in options.methods.split(","):
            model = meant.train(examples(options.data, name, "train-10"), method=method, reject=0)
            record("explanations", f"{name} {method}", measure(model, texts))


if __name__ == "__main__":
    main()
