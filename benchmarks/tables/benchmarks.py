"""The tables of docs/how-it-works/benchmarks.md."""

import re
from collections.abc import Callable, Iterable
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
MESSAGE_COLUMNS = {
    "clean": "Clean texts",
    "typos": "With typos",
    "chatter": "With chatter",
    "refusals obeyed": "Refusals taken as requests",
}
_SMALL_BOTS = {"banking77/train-10": "banking77, 770 rows", "snips/train-70": "snips, 490 rows with slots"}
_SERVERS = {
    "meant": "`meant serve`",
    "meant, a worker a core": "`meant serve`, a worker for each core",
    "ST+LR on loop": "ST+LR in an `async def` route",
    "ST+LR on threads": "ST+LR in a `def` route",
}
_OURS = ("fast", "tfidf", "embedding")
_BEST_OF_TEXTOIR = {"banking77": (77.0, 83.7, 86.5), "clinc150": (84.5, 88.9, 90.5)}


def speeds(results: str = "speed") -> dict[str, dict[str, Any]]:
    """Each contender's figures on banking77. One results file holds one run, so its ratios are fair."""
    runs = recorded(results).items()
    return {run.removeprefix("banking77 "): figures for run, figures in runs if run.startswith("banking77 ")}


def ratio(ours: dict[str, Any], theirs: dict[str, Any], figure: str) -> str:
    """How many times better our figure is."""
    if figure == "accuracy" or figure not in ours or figure not in theirs:
        return ""
    times = theirs[figure] / ours[figure]
    return f"{1 / times if figure == 'texts a second' else times:.1f}×"


def speed_cell(figures: dict[str, Any], figure: str) -> str:
    return SPEED_COLUMNS[figure][1](figures[figure]) if figure in figures else ""


def _speed_table(runs: dict[str, dict[str, Any]]) -> str:
    rows = [
        [_shown(name), *(speed_cell(runs[name], key) for key in SPEED_COLUMNS)]
        for name in sorted(runs, key=lambda name: -runs[name].get("texts a second", 0))
    ]
    rows += [
        [f"**`fast` against {peer}**", *(ratio(runs["fast"], runs[peer], key) for key in SPEED_COLUMNS)]
        for peer in ("ST+LR", "OpenVINO")
        if {"fast", peer} <= runs.keys()
    ]
    return table(["", *(title for title, _ in SPEED_COLUMNS.values())], rows)


def _shown(contender: str) -> str:
    return f"`{contender}`" if contender in _OURS else contender


def speed() -> str:
    return _speed_table(speeds())


def speed_of_more_peers() -> str:
    return _speed_table(speeds("speed-0.1.0"))


def small_bot_rows() -> list[list[str]]:
    """For each small bot and figure: their names, the figures of `fast` and ST+LR, and the ratio."""
    runs = recorded("small-bots")
    return [
        [name, SPEED_COLUMNS[key][0], speed_cell(ours, key), speed_cell(peer, key), ratio(ours, peer, key)]
        for bot, name in _SMALL_BOTS.items()
        if (ours := runs.get(f"{bot} fast")) and (peer := runs.get(f"{bot} ST+LR"))
        for key in ("texts a second", "one text ms")
    ]


def small_bots() -> str:
    return table(["Bot", "Figure", "`fast`", "ST+LR", "Ratio"], small_bot_rows(), 2)


def serving() -> str:
    runs = recorded("serving")
    rows = (
        [
            name,
            f"{busy['requests_per_second']:,.0f}",
            *(f"{busy[key]:,.0f}" for key in ("p50_ms", "p99_ms", "failed")),
            f"{alone['p50_ms']:.1f}",
        ]
        for key, name in _SERVERS.items()
        if (busy := runs.get(f"{key}, 32 clients")) and (alone := runs.get(f"{key}, 1 client"))
    )
    return table(["Server", "Requests a second", "p50, ms", "p99, ms", "Failed", "p50, one client, ms"], rows)


def server_memory() -> str:
    megabytes = recorded("serving").get("memory", {}).get("megabytes")
    rows = [[megabytes[0], megabytes[-1], min(megabytes), max(megabytes)]] if megabytes else []
    return table(["First reading, MB", "Last", "Lowest", "Highest"], rows, 0)


def robustness_rows(figures: Iterable[str]) -> list[list[str]]:
    runs = recorded("robustness")
    return [
        [name, _shown(contender), *(percent(run.get(key)) for key in figures)]
        for name in ("banking77", "clinc150")
        for contender in ("fast", "ST+LR", "Rasa")
        if (run := runs.get(f"{name} {contender}"))
    ]


def robustness() -> str:
    columns = MESSAGE_COLUMNS | {"lost to the refusal check": "Clean texts lost to the refusal check"}
    return table(["Set", "Model", *columns.values()], robustness_rows(columns), 2)


def several_intents() -> str:
    figures = {
        ("mixsnips fast", "all intents right"): ["mixsnips", "`--split`", "All intents right"],
        ("nlupp-banking fast", "micro f1"): ["nlupp-banking", "A multi-label model", "Micro F1"],
    }
    runs = recorded("robustness")
    rows = ([*cells, percent(runs[run][key])] for (run, key), cells in figures.items() if run in runs)
    return table(["Set", "Way", "Figure", "%"], rows, 3)


def learning() -> str:
    rows = (
        [
            re.sub(r"--\w+( [\d.]+)?", r"`\g<0>`", name.split(" ", 1)[1].capitalize()),
            percent(run["accuracy"]),
            percent(run["answers right"]),
            f"{run['calibration error']:.3f}",
            f"{run['reject']:g}",
        ]
        for name, run in recorded("learning").items()
    )
    return table(
        ["Trained on", "Accuracy", "Answers that are right", "Calibration error", "`--reject`"], rows
    )


def ablation() -> str:
    accuracies = {tuple(name.split(": ")): run["accuracy"] for name, run in recorded("ablation").items()}
    tasks = [task for task, variant in accuracies if variant == "defaults"]

    def change(task: str, variant: str) -> str:
        if (task, variant) not in accuracies:
            return ""
        return f"{100 * (accuracies[task, variant] - accuracies[task, 'defaults']):+.1f}".replace("-", "−")

    rows = [["Defaults", *(percent(accuracies[task, "defaults"]) for task in tasks)]] if tasks else []
    rows += [
        [variant.capitalize(), *(change(task, variant) for task in tasks)]
        for variant in sorted({variant for _, variant in accuracies} - {"defaults"})
    ]
    return table(["Variant", *tasks], rows)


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


def intents() -> str:
    runs = recorded("accuracy") | {
        f"banking77/train {peer}": speeds("speed-0.1.0")[peer] for peer in ("ST+LR", "fastText")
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
    header = ["`fast`", "ST+LR", "fastText", "Calibration error", "In-scope rows rejected, %"]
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
    runs = recorded("few-labels")
    names = {"00 examples": "0", "00 examples, unlabelled": "0, with `--unlabelled`"}
    names |= {f"{count:02} examples": str(count) for count in (1, 2, 5, 10)}
    sets = ("banking77", "clinc150")
    rows = (
        [name, *(percent(runs[f"{each} {key}"]["accuracy"]) for each in sets)] for key, name in names.items()
    )
    return table(["Examples an intent", *sets], rows)


def wrong_labels() -> str:
    rows = ([name, percent(run["found"])] for name, run in recorded("wrong-labels").items())
    return table(["Set", "Flipped labels found, %"], rows)
