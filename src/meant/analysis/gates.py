"""Conditions that a model must meet to pass, for continuous integration."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from meant.analysis.evaluation import Evaluation
from meant.core.errors import UsageError


class Metric(NamedTuple):
    title: str
    of: Callable[[Evaluation], float | None]


METRICS = {
    "accuracy": Metric("Accuracy", lambda result: result.accuracy),
    "in_scope_accuracy": Metric("In-scope rows answered correctly", lambda result: result.in_scope_accuracy),
    "closed_set_accuracy": Metric(
        "In-scope rows with the right intent ranked first", lambda result: result.closed_set_accuracy
    ),
    "macro_f1": Metric("Macro F1", lambda result: result.macro_f1),
    "micro_f1": Metric("Micro F1", lambda result: result.micro_f1),
    "out_of_scope_precision": Metric(
        "Out-of-scope precision",
        lambda result: result.out_of_scope.precision if result.out_of_scope else None,
    ),
    "out_of_scope_recall": Metric(
        "Out-of-scope recall", lambda result: result.out_of_scope.recall if result.out_of_scope else None
    ),
    "slot_precision": Metric(
        "Slot precision", lambda result: result.slots.precision if result.slots else None
    ),
    "slot_recall": Metric("Slot recall", lambda result: result.slots.recall if result.slots else None),
    "slot_f1": Metric("Slot F1", lambda result: result.slots.f1 if result.slots else None),
    "value_accuracy": Metric(
        "Slot values right", lambda result: result.slots.value_accuracy if result.slots else None
    ),
    "sentence_accuracy": Metric(
        "Whole sentence right", lambda result: result.slots.sentence_accuracy if result.slots else None
    ),
}
"""The shares for which higher is better."""


def metrics_of(result: Evaluation) -> dict[str, float]:
    """The METRICS that the data has rows for."""
    return {name: value for name, metric in METRICS.items() if (value := metric.of(result)) is not None}


@dataclass(frozen=True)
class Gates:
    not_worse: bool
    floors: dict[str, float]

    @classmethod
    def checked(cls, not_worse: bool, floors: Mapping[str, float | str], has_old_model: bool) -> Self:
        if not_worse and not has_old_model:
            raise UsageError("--fail-if-worse needs a model to compare with. Name it with --against.")
        return cls(not_worse, {_metric(name): _share(name, value) for name, value in floors.items()})

    def failures(self, result: Evaluation) -> list[str]:
        """A figure that cannot be measured fails: a model that has lost its slots must not pass."""
        measured, failures = metrics_of(result), []
        for name, floor in self.floors.items():
            if name not in measured:
                failures.append(f"{name} cannot be measured with this model and data.")
            elif measured[name] < floor - 1e-9:
                failures.append(f"{name} is {measured[name]:.4g}, which is under {floor:g}.")
        if self.not_worse and result.against and result.against.verdict == "worse":
            failures.append(result.against.reason)
        return failures


def _metric(given: str) -> str:
    """Also takes a figure's path in the JSON, such as `slots.f1`."""
    name = re.sub(r"[\s.-]+", "_", given.strip().lower())
    for spelling in (name, name.replace("slots_", "slot_"), name.removeprefix("slots_")):
        if spelling in METRICS:
            return spelling
    raise UsageError(f"There is no metric {given!r:.60}. Choose from {', '.join(METRICS)}.")


def _share(name: str, given: float | str) -> float:
    text = str(given).strip()
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise UsageError(
            f"The floor for {name} is {text!r:.60}. Give a share from 0 to 1, such as 0.9, or 90%."
        )
    return value
