"""One method's figures in a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from meant.analysis.evaluation import Pair, summarise
from meant.analysis.intervals import Interval, macro_f1_interval, share_interval


@dataclass
class Result:
    """Shares run from 0 to 1. A figure is None where the method failed, or the test has no rows for it."""

    method: str
    error: str | None = None
    accuracy: float | None = None
    closed_set_accuracy: float | None = None
    macro_f1: float | None = None
    rejected: float | None = None
    out_of_scope_recall: float | None = None
    out_of_scope_precision: float | None = None
    slot_f1: float | None = None
    calibration_error: float | None = None
    training_seconds: float | None = None
    texts_per_second: float | None = None
    milliseconds_a_text: float | None = None
    """The median, with texts sent one at a time."""
    size_bytes: int | None = None
    intervals: dict[str, Interval] = field(default_factory=dict)
    """The 95% interval of each share, by its name."""


def scored(name: str, pairs: Sequence[Pair], with_slots: bool, seed: int) -> Result:
    figures = summarise(pairs, with_slots)
    nulls = figures.out_of_scope
    in_scope = [pair for pair in pairs if pair[0].intents]
    refused = [pair for pair in pairs if pair[1].intent is None]
    shares: dict[str, tuple[float | None, Sequence[Pair]]] = {
        "accuracy": (figures.accuracy, pairs),
        "closed_set_accuracy": (figures.closed_set_accuracy, in_scope),
        "rejected": (figures.rejected, in_scope),
        "out_of_scope_recall": (nulls.recall if nulls else None, [p for p in pairs if not p[0].intents]),
        "out_of_scope_precision": (nulls.precision if nulls and refused else None, refused),
    }
    result = Result(name, macro_f1=figures.macro_f1, calibration_error=figures.calibration_error)
    result.slot_f1 = figures.slots.f1 if figures.slots else None
    if interval := macro_f1_interval(figures.macro_f1, pairs, seed):
        result.intervals["macro_f1"] = interval
    for figure, (share, rows) in shares.items():
        setattr(result, figure, share)
        if interval := share_interval(share, rows):
            result.intervals[figure] = interval
    return result
