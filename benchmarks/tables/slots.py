"""The tables of docs/guides/slots.md."""

from benchmarks.common import recorded
from benchmarks.tables import percent, table

_SETS = {
    "atis": "atis, 4,478 examples",
    "snips": "snips, 13,084",
    "snips-70": "snips train-70, 490",
    "mtod-es": "mtod-es, 3,617",
    "cais-zh": "cais-zh, 7,995",
    "restaurant8k": "restaurant8k, 8,198",
    "restaurant8k-256": "restaurant8k, 256",
    "nlupp-banking": "nlupp-banking, 1,658",
}


def accuracy() -> str:
    figures = "intent_accuracy", "slot_f1", "mean_slot_f1", "sentence_accuracy", "calibration_error"
    runs = {title: recorded("slots")[f"{name} test seed 0"] for name, title in _SETS.items()}
    rows = ([title, *(percent(run.get(name)) for name in figures)] for title, run in runs.items())
    return table(
        [
            "Set",
            "Intent accuracy",
            "Slot F1",
            "Mean of the slots' F1",
            "Whole sentence",
            "Slots' calibration error",
        ],
        rows,
    )


def small_bots() -> str:
    run = recorded("slots")["small bots test"]
    figures = [percent(run[group]) for group in ("seen sentence", "unseen sentence", "reply")]
    return table(["In a sentence of the examples", "In a new sentence", "As a reply"], [figures])
