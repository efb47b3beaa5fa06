"""The tables of docs/benchmarks.md."""

from collections.abc import Callable
from typing import Any

from benchmarks.common import recorded
from benchmarks.tables import percent, table

SPEED_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "accuracy": ("Accuracy, %", percent),
    "texts a second": ("Batch, texts a second", "{:,}".format),
    "one text ms": ("One text, ms", "{:.2f}".format),
    "train seconds": ("Training on 9,003 rows, s", "{:.1f}".format),
    "train-10 seconds": ("Training on 770 rows, s", "{:.1f}".format),
    "first answer seconds": ("Start to first answer, s", "{:.2f}".format),
    "peak MB": ("Peak memory, MB", "{:,}".format),
}
SETS = {
    "banking77/train": ("banking77", "94.9, SPACE-3"),
    "banking77/train-10": ("banking77, 10 examples an intent", "89.8, ICDA"),
    "clinc150/train": ("clinc150", "97.9, SPACE-3"),
    "clinc150/train-10": ("clinc150, 10 examples an intent", "94.8, ICDA"),
    "hint3-curekart/train": ("hint3-curekart", "84.1, Rasa"),
    "trec6-asr/train": ("trec6-asr", "85.3, label embedding"),
    "atis-asr/train": ("atis-asr", "95.1, label embedding"),
}
_OURS = ("fast", "tfidf", "embedding")
_BEST_OF_TEXTOIR = {"banking77": (77.0, 83.7, 86.5), "clinc150": (84.5, 88.9, 90.5)}


def speeds() -> dict[str, dict[str, Any]]:
    runs = recorded("speed").items()
    return {run.removeprefix("banking77 "): figures for run, figures in runs if run.startswith("banking77 ")}


def lead_over(peer: str, figure: str) -> str:
    """How many times better `fast` is."""
    ours, theirs = speeds()["fast"][figure], speeds().get(peer, {}).get(figure)
    if figure == "accuracy" or theirs is None:
        return ""
    return f"{ours / theirs if figure == 'texts a second' else theirs / ours:.1f}×"


def speed() -> str:
    runs = sorted(speeds().items(), key=lambda run: -run[1]["texts a second"])
    rows = [
        [
            f"`{name}`" if name in _OURS else name,
            *(show(figures[key]) if key in figures else "" for key, (_, show) in SPEED_COLUMNS.items()),
        ]
        for name, figures in runs
    ]
    rows += [
        [f"**`fast` against {peer}**", *(lead_over(peer, key) for key in SPEED_COLUMNS)]
        for peer in ("ST+LR", "OpenVINO")
    ]
    return table(["", *(title for title, _ in SPEED_COLUMNS.values())], rows)


def encoder() -> str:
    libraries = ("ONNX Runtime", "OpenVINO", "PyTorch")
    rows = (
        [
            f"{run['texts a second']:,}",
            f"{run['encoder GOPS']:,}",
            *(f"{run[f'{library} peak GOPS']:,}" for library in libraries),
            percent(run["share of peak"], 0),
        ]
        for run in recorded("encoder").values()
    )
    peaks = [f"Peak, {library}" for library in libraries]
    return table(["Texts a second", "Encoder, GOPS", *peaks, "Share of the highest peak, %"], rows, 0)


def cascade() -> str:
    def change(share: float | None) -> str:
        return "" if share is None else f"{100 * share:+.2f}".replace("-", "−").replace("+0.00", "0")

    rows = (
        [
            name,
            percent(run["skipped"], 0) if len(run) > 1 else "no cascade",
            *(change(run.get(key)) for key in ("accuracy", "recall", "f1")),
            *(
                f"{run[key]:.3f}" if key in run else ""
                for key in ("calibration error", "calibration error, full")
            ),
        ]
        for name, run in recorded("cascade").items()
    )
    changes = ["In-scope accuracy", "Out-of-scope recall", "Macro F1"]
    return table(["Set", "Skip the encoder, %", *changes, "Calibration error", "Of the full path"], rows)


def scale() -> str:
    runs = sorted(recorded("scale").values(), key=lambda run: (run["intents"], run["rows"]))
    rows = (
        [
            *(f"{run[key]:,}" for key in ("rows", "intents", "core seconds")),
            f"{1000 * run['core seconds'] / run['rows']:.1f}",
            f"{run['peak MB'] / 1024:.1f}",
            percent(run["accuracy"]),
        ]
        for run in runs
    )
    return table(["Rows", "Intents", "Core-seconds", "Each row, ms", "Peak GB", "Accuracy, %"], rows, 0)


def features() -> str:
    def cell(run: dict[str, Any], way: str) -> str:
        times = [run.get(f"{size} {way} seconds") for size in ("small", "large")]
        return " / ".join(f"{each:.{1 if each >= 1 else 2 if each >= 0.1 else 3}f}" for each in times if each)

    ways = ("Python", "command", "HTTP")
    rows = (
        [name, run["set"], f"{run['small']:,} / {run['large']:,}", *(cell(run, way) for way in ways)]
        for name, run in recorded("features").items()
    )
    return table(["Feature", "Set", "Rows", "Python", "Command", "HTTP"], rows, 2)


def intents() -> str:
    runs = recorded("accuracy") | {
        f"banking77/train {peer}": speeds()[peer] for peer in ("ST+LR", "fastText")
    }
    rows = (
        [
            name,
            published,
            *(percent(runs[f"{key} {each}"]["accuracy"]) for each in ("fast", "ST+LR", "fastText")),
            f"{runs[f'{key} fast']['calibration error']:.3f}",
            percent(runs[f"{key} fast"]["in-scope rejected"]),
        ]
        for key, (name, published) in SETS.items()
    )
    header = ["`fast`", "ST+LR", "fastText", "Calibration error", "In-scope rows turned away, %"]
    return table(["Set", "Highest published", *header], rows, 2)


def out_of_scope() -> str:
    names = {
        "clinc150/train fast": "clinc150",
        "clinc150/train fast with dev": "clinc150, with `--dev`",
        "clinc150/train-10 fast": "clinc150, 10 examples an intent",
        "hint3-curekart/train fast": "hint3-curekart",
    }
    runs = ((name, recorded("accuracy")[key]) for key, name in names.items())
    rows = (
        [
            name,
            percent(run["in-scope accuracy"]),
            percent(run["out-of-scope recall"]),
            f"{run['matthews']:.2f}",
        ]
        for name, run in runs
    )
    return table(
        ["Default `--reject`", "In-scope accuracy", "Out-of-scope recall", "Matthews correlation"], rows
    )


def open_intents() -> str:
    def row(name: str, known: int, published: float) -> list[object]:
        run = recorded("open-intent")[f"{name} {known}% fast"]
        f1 = f"{percent(run['f1'])} ± {percent(run['f1 error'])}"
        parts = [percent(run[key]) for key in ("f1-known", "f1-open")]
        return [name, f"{known}%", percent(run["accuracy"]), f1, *parts, published]

    rows = (
        row(name, *each)
        for name, best in _BEST_OF_TEXTOIR.items()
        for each in zip((25, 50, 75), best, strict=True)
    )
    figures = ["Accuracy", "Macro F1", "F1-known", "F1-open", "Best macro F1 in TEXTOIR's table"]
    return table(["Set", "Known", *figures], rows)


def label_names() -> str:
    def cells(run: dict[str, Any]) -> list[str]:
        return [
            percent(run["accuracy"]),
            f"{run['calibration error']:.2f}",
            percent(run["in-scope rejected"]),
        ]

    runs = recorded("few-labels")
    names = {"00 examples": "0", "00 examples, unlabelled": "0, with `--unlabelled`"}
    names |= {f"{count:02} examples": str(count) for count in (1, 2, 5, 10)}
    rows = (
        [
            name,
            *cells(runs[f"banking77 {key}"]),
            *cells(runs[f"clinc150 {key}"]),
            percent(runs[f"clinc150 {key}"]["out-of-scope recall"]),
        ]
        for key, name in names.items()
    )
    sets = ["banking77", "Error", "Away", "clinc150", "Error", "Away"]
    return table(["Examples an intent", *sets, "Out-of-scope recall"], rows)


def several_intents() -> str:
    runs = recorded("multi-label")
    rows = (
        [name.capitalize(), *(percent(runs[name][key]) for key in ("micro f1", "macro f1", "exact"))]
        for name in ("singles", "unseen pairs", "all")
    )
    return table(["Test texts", "Micro F1", "Macro F1", "All intents right"], rows)
