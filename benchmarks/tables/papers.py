"""The tables of docs/how-it-works/papers.md. The papers' own figures are in results/published.json."""

from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from benchmarks.common import recorded
from benchmarks.papers import EXPERIMENTS, INTENT_ONLY, RATIOS, SLOTS_ONLY, SNOIC_HEADLINE, Run
from benchmarks.tables import percent, percents, table

_JOINT = "accuracy", "slot_f1", "sentence_accuracy"
_OPEN = "accuracy", "f1", "f1_known", "f1_open"


def ours(run: Run) -> dict[str, Any]:
    """Empty where the run is not recorded."""
    return recorded("papers").get(run.name(), {})


def published(run: Run) -> dict[str, Any]:
    """Empty where we have no figure from the paper."""
    return recorded("published").get(run.cell(), {})


def label_embedding() -> str:
    def cells(run: Run) -> list[str]:
        seeds = [ours(replace(run, seed=seed))["accuracy"] for seed in range(3)]
        return [f"{percent(mean(seeds))} ± {percent(stdev(seeds))}", percents(published(run), "accuracy")]

    variants: dict[str, dict[str, Any]] = {
        "`none`": {"fusion": "none"},
        "`add`": {"fusion": "add"},
        "`dot`": {},
        "`dot`, no pre-training": {"transcript_epochs": 0},
    }
    rows = (
        [
            name,
            *(
                cell
                for data in ("trec6-asr", "atis-asr")
                for cell in cells(Run("label-embedding", data, each))
            ),
        ]
        for name, each in variants.items()
    )
    return table(["Accuracy, mean ± deviation of 3 seeds", "trec6-asr", "Paper", "atis-asr", "Paper"], rows)


def few_shot() -> str:
    runs = EXPERIMENTS["few-shot"]
    peer = recorded("published")["banking77:train-10 SetFit 1.2"]
    header = [f"`{run.method}`" for run in runs]
    cells = [percents(figures, "accuracy") for figures in (*map(ours, runs), peer)]
    return table(
        ["banking77, 10 examples an intent", *header, "SetFit 1.2, 20 iterations, on a CPU"],
        [["Accuracy", *cells]],
    )


def joint() -> str:
    sets = "atis", "snips", "snips:train-70"

    def separate(data: str) -> dict[str, Any]:
        intent, slots = (ours(Run("joint", data, settings)) for settings in (INTENT_ONLY, SLOTS_ONLY))
        return {"accuracy": intent.get("accuracy"), "slot_f1": slots.get("slot_f1")}

    rows = {
        "With the CRF": [ours(Run("joint", data)) for data in sets],
        "Without it": [ours(Run("joint", data, {"crf": False})) for data in sets],
        "Two separate models, without it": list(map(separate, sets)),
        "Published, BERT-base with a CRF": [published(Run("joint", data)) for data in sets],
    }
    return table(
        ["Intent accuracy / slot F1 / whole sentence", "atis", "snips", "snips, 70 examples an intent"],
        ([name, *(percents(each, *_JOINT) for each in figures)] for name, figures in rows.items()),
    )


def snoic_parts() -> str:
    def name(run: Run) -> str:
        if run.labelled < 1:
            return f"{run.labelled:.0%} of the training rows"
        return ", ".join(f"`{key}={value}`".lower() for key, value in run.settings.items()) or "Defaults"

    rows = (
        [name(run), *(percents(each, "accuracy", "f1_open") for each in (ours(run), published(run)))]
        for run in (SNOIC_HEADLINE, *EXPERIMENTS["snoic-parts"])
    )
    return table(["clinc150, 75% known: accuracy / F1-open", "Ours", "Paper"], rows)


def open_intents() -> str:
    rows = []
    for data in ("banking77", "clinc150", "atis", "snips"):
        for method in ("msp", "doc", "adb", "snoic", "fast", "best"):
            runs = [Run(method, data, known=known) for known in RATIOS]
            for name, source in ((f"`{method}`", ours), (f"`{method}`, published", published)):
                if any(cells := [percents(source(run), *_OPEN) for run in runs]):
                    rows.append([data, name, *cells])
    return table(["Set", "Method", *(f"{known:.0%} known" for known in RATIOS)], rows, text_columns=2)


def base_size() -> str:
    measures = {
        "snoic": ("accuracy / F1-open", ("accuracy", "f1_open")),
        "joint": ("intent / slot F1 / sentence", _JOINT),
        "label-embedding": ("accuracy", ("accuracy",)),
    }
    rows = []
    for run in EXPERIMENTS["base-size"]:
        usual, (title, names) = Run(run.method, run.data, known=run.known), measures[run.method]
        small, base, paper = (percents(each, *names) for each in (ours(usual), ours(run), published(usual)))
        rows.append([f"`{run.cell()}`", Path(run.encoder).name, title, small, base or "not run", paper])
    return table(["Run", "Encoder", "Figures", "MiniLM", "Base size", "Paper"], rows, 3)


def speed() -> str:
    finetune, setfit = (recorded("tuning_speed")[name] for name in ("finetune", "setfit"))
    jobs = {
        "`finetune`, one epoch of 2,000 banking77 rows": (
            "transformers' Trainer at its defaults (fp32, batches of 8)",
            finetune,
        ),
        "`setfit`, 770 rows, trial run included, on partly busy cores": (
            "SetFit 1.2 at 20 iterations, extrapolated from 20 of its 1,925 steps",
            setfit,
        ),
    }
    rows = ([job, peer, f"{run['ours']:,.0f}", f"{run['theirs']:,.0f}"] for job, (peer, run) in jobs.items())
    return table(["Job", "Peer", "meant, s", "Peer, s"], rows, text_columns=2)
