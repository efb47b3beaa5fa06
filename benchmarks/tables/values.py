"""The tables of docs/guides/values.md."""

from benchmarks.common import recorded
from benchmarks.tables import percents, table

_CORPORA = {
    "recognizers-en": "Recognizers-Text, English",
    "duckling-en": "Duckling, English",
    "duckling-es": "Duckling, Spanish",
    "duckling-de": "Duckling, German",
    "duckling-fr": "Duckling, French",
}


def accuracy() -> str:
    runs, rows = recorded("values"), []
    for corpus, title in _CORPORA.items():
        for group in ("times", "other kinds", *["holidays"] * (corpus == "duckling-en")):
            ours, *peers = (
                runs.get(f"{corpus} {group}: {name}") for name in ("meant", "duckling", "dateparser")
            )
            halves = [percents(ours, f"right, {half}", f"wrong, {half}") for half in ("dev", "held out")]
            scores = [percents(run, "right", "wrong") for run in (ours, *peers)]
            rows.append([title, group, ours["rows"], scores[0], *halves, *scores[1:]])
    header = ["Corpus", "Values", "Rows", "meant", "First half", "Second half", "Duckling", "dateparser"]
    return table(header, rows, text_columns=2)


def speed() -> str:
    times = recorded("values").get("milliseconds a sentence", {})
    return table(["Parser", "Milliseconds a sentence"], ([name, f"{ms:.2f}"] for name, ms in times.items()))
