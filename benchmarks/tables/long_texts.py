"""The table of docs/guides/long-texts.md."""

from benchmarks.common import recorded
from benchmarks.tables import percent, table

_SETS = {"agnews": "agnews", "documents": "150 documents, each 11 agnews texts of one class", "mr": "mr"}


def early() -> str:
    def row(key: str, name: str) -> list[str]:
        runs = [recorded("early")[f"{key} {way}"] for way in ("whole", "early")]
        accuracies, seconds = (
            [percent(run["accuracy"]) for run in runs],
            [f"{run['seconds']:.1f}" for run in runs],
        )
        return [name, *accuracies, percent(runs[1]["words read"], 0), *seconds]

    header = [
        "Accuracy, reading all",
        "With `--early`",
        "Words read, %",
        "Seconds, reading all",
        "With `--early`",
    ]
    return table(["Texts", *header], (row(*each) for each in _SETS.items()))
