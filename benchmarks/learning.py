"""What labelled and unlabelled traffic add on hint3-curekart, with out of scope as one more answer.

The even rows of its shuffled test split are the traffic, and the odd rows are the test.
"""

from dataclasses import replace

import numpy as np

import meant
from benchmarks.common import curekart_halves, examples, parser, record
from meant.core.metrics import calibration_error, reliability


def main() -> None:
    data = parser(__doc__).parse_args().data
    train, (traffic, test) = examples(data, "hint3-curekart", "train"), curekart_halves(data)
    traffic, test = ([replace(row, split=None) for row in rows] for rows in (traffic, test))
    runs = {
        "1 the examples alone": {"data": train},
        "2 and 50 labelled messages": {"data": train + traffic[:50]},
        "3 and 200 labelled messages": {"data": train + traffic[:200]},
        "4 and 496 labelled messages": {"data": train + traffic},
        "5 with those 496 as --dev": {"data": train, "dev": traffic},
        "6 with those 496 as --unlabelled": {"data": train, "unlabelled": [row.text for row in traffic]},
        "7 with 200 as --dev, and --precision 0.9": {"data": train, "dev": traffic[:200], "precision": 0.9},
        "8 and 200 labelled messages, and --precision 0.9": {"data": train + traffic[:200], "precision": 0.9},
    }
    for name, options in runs.items():
        model = meant.train(**options)
        pairs = list(zip(model.predict_many(row.text for row in test), test, strict=True))
        confidences, right = zip(
            *((each.confidence, each.intent == row.intent) for each, row in pairs if each.intent), strict=True
        )
        figures = {
            "accuracy": float(np.mean([each.intent == row.intent for each, row in pairs])),
            "answers right": float(np.mean(right)),
            "calibration error": calibration_error(reliability(confidences, right)),
            "reject": model.decider.reject,
        }
        record("learning", name, figures)


if __name__ == "__main__":
    main()
