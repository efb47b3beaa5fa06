"""The tables of docs/how-it-works/entailment.md."""

from benchmarks.common import recorded
from benchmarks.tables import percent, table

_DEFAULT = "nli-deberta-v3-xsmall"


def accuracy() -> str:
    titles = {
        f"agnews {_DEFAULT}": "agnews",
        f"banking77 {_DEFAULT}": "banking77",
        f"banking77 {_DEFAULT} alone": "banking77",
        "agnews bart-large-mnli": "agnews, facebook/bart-large-mnli",
    }
    rows = []
    for key, title in titles.items():
        run = recorded("entailment")[key]
        shares = (
            percent(run.get(each)) or "not run" for each in ("accuracy", "pipeline_accuracy", "agreement")
        )
        rows.append(
            [title, run["texts"], *shares, f"{run['mean_confidence']:.2f}", percent(run["turned_away"])]
        )
    header = ["`nli` accuracy", "Pipeline accuracy", "Agreement", "Mean confidence", "Rejected"]
    return table(["Set", "Texts", *header], rows)


def speed() -> str:
    rows = []
    for name in ("agnews", "banking77"):
        run = recorded("entailment")[f"{name} {_DEFAULT} speed"]
        rates = (f"{run[each]:.3g}" for each in ("meant", "pipeline", "pipeline_batched"))
        rows.append([name, f"{run['texts']}, {run['pipeline_texts']}", *rates])
    return table(
        ["Set", "Texts timed: `nli`, pipeline", "`nli`", "Pipeline", "Pipeline, `batch_size=16`"], rows
    )
