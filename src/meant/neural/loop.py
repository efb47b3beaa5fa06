"""The one training loop. An objective brings the network, its batches, its loss and its validation score."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from meant.core.errors import UsageError
from meant.core.progress import log, progress
from meant.neural.device import mixed_precision

Batch = TypeVar("Batch")

_STEPS_TIMED = 12
_SECONDS_WORTH_A_NOTE = 20


class Objective(nn.Module, Generic[Batch]):
    """The loop trains those of its parameters that require a gradient, on the device where they are."""

    def batches(self, random: np.random.Generator) -> Sequence[Batch]:
        """One epoch's batches, in order. Every epoch has about as many."""
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def validate(self) -> dict[str, float]:
        """Figures for the curves. The epoch with the highest `score` is kept; with no `score`, the last."""
        return {}

    def parameter_groups(self, rate: float) -> list[dict[str, Any]]:
        return [{"params": trainable(self), "lr": rate}]

    def optimizer(self, rate: float) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.parameter_groups(rate), weight_decay=0.01, fused=True)

    def after_step(self) -> None:
        """For a constraint on the weights. Runs without gradients."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    warm_up: float = 0.1
    """The share of all steps over which the rate rises from 0."""
    decay: bool = True
    """Whether the rate then falls to 0 in a straight line."""
    clip: float | None = 1.0
    """The longest gradient."""
    patience: int | None = None
    """Stops after this many epochs without a better score."""
    least_epochs: int = 1
    """An earlier epoch is never the one kept."""
    bf16: bool = True
    """Applies only where the processor has it."""
    work_in_all: float = 1.0
    """The whole job's time as a multiple of this run's, for the forecast. At 0 there is none."""

    def rate_factor(self, step: int, steps: int) -> float:
        rising = math.ceil(self.warm_up * steps)
        if step < rising:
            return (step + 1) / rising
        return max(steps - step, 0) / max(steps - rising, 1) if self.decay else 1.0


def trainable(module: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in module.parameters() if parameter.requires_grad]


def train(
    objective: Objective[Any], schedule: Schedule, seed: int, title: str = "Training"
) -> dict[str, list[float]]:
    """Leaves the objective in eval mode with the best epoch's weights, and returns the figures by epoch.

    `seed` orders the batches. For torch's own randomness, call this inside `device.seeded`.
    """
    random = np.random.default_rng(seed)
    batches = objective.batches(random)
    stepper = _Stepper(objective, schedule, schedule.epochs * len(batches), title)
    curves: dict[str, list[float]] = defaultdict(list)
    best = _BestEpoch(stepper.parameters)
    with _failures_explained(), progress(title, stepper.steps) as advance:
        for epoch in range(1, schedule.epochs + 1):
            objective.train()
            total = 0.0
            for batch in batches if epoch == 1 else objective.batches(random):
                total += stepper.step(batch)
                advance(1)
            objective.eval()
            with torch.no_grad(), mixed_precision(stepper.device, schedule.bf16):
                figures = {"loss": total / max(len(batches), 1)} | objective.validate()
            for name, figure in figures.items():
                curves[name].append(float(figure))
            if "score" in figures and epoch >= min(schedule.least_epochs, schedule.epochs):
                best.offer(epoch, figures["score"])
                if schedule.patience is not None and epoch - best.epoch >= max(schedule.patience, 1):
                    break
    best.restore()
    objective.eval().zero_grad()
    return dict(curves)


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        log.warning("Training was interrupted. No model was written.")
        raise
    except torch.OutOfMemoryError:
        raise UsageError(
            "The GPU ran out of memory, and no model was written. Set a lower batch_size."
        ) from None


class _Stepper:
    def __init__(self, objective: Objective[Any], schedule: Schedule, steps: int, title: str) -> None:
        self.objective, self.schedule, self.steps, self.title = objective, schedule, steps, title
        self.parameters = trainable(objective)
        self.device = self.parameters[0].device
        self.optimizer = objective.optimizer(schedule.learning_rate)
        self.rates = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer, lambda step: schedule.rate_factor(step, steps)
        )
        self.taken = 0
        self.first_ended = 0.0

    def step(self, batch: Any) -> float:
        self.optimizer.zero_grad()
        with mixed_precision(self.device, self.schedule.bf16):
            loss = self.objective.loss(batch)
        loss.backward()
        norm = nn.utils.clip_grad_norm_(self.parameters, self.schedule.clip or math.inf)
        self.optimizer.step()
        self.rates.step()
        with torch.no_grad():
            self.objective.after_step()
            value, gradient_norm = torch.stack((loss.float(), norm)).tolist()  # the one wait for a GPU
        self.taken += 1
        if not math.isfinite(value + gradient_norm):
            raise UsageError(
                f"Training broke down at step {self.taken:,}: the loss is no longer a number. No model was "
                f"written. Try a learning_rate under {self.schedule.learning_rate:g}."
            )
        self._forecast()
        return value

    def _forecast(self) -> None:
        if self.taken == 1:  # it pays for setting up, so it is not timed
            self.first_ended = time.monotonic()
        elif self.taken == 1 + _STEPS_TIMED:
            seconds = (time.monotonic() - self.first_ended) / _STEPS_TIMED * self.steps
            seconds *= self.schedule.work_in_all
            if seconds > _SECONDS_WORTH_A_NOTE:
                span = f"{seconds:.0f} seconds" if seconds < 100 else f"{seconds / 60:.0f} minutes"
                bound = "about" if self.schedule.patience is None else "up to about"
                log.info("%s takes %s %s on %s.", self.title, bound, span, self.device.type.upper())


class _BestEpoch:
    def __init__(self, parameters: list[nn.Parameter]) -> None:
        self.parameters = parameters
        self.epoch = 0
        self.score = -math.inf
        self.weights: list[Tensor] = []

    def offer(self, epoch: int, score: float) -> None:
        """A tie goes to the later epoch, which has learned more, but does not renew the patience."""
        if score >= self.score:
            self.weights = [parameter.detach().clone() for parameter in self.parameters]
        if score > self.score:
            self.epoch, self.score = epoch, score

    def restore(self) -> None:
        with torch.no_grad():
            for parameter, weights in zip(self.parameters, self.weights, strict=False):
                parameter.copy_(weights)


def batches_by_length(lengths: Sequence[int], size: int, random: np.random.Generator) -> list[list[int]]:
    """Positions in shuffled batches of like length, so that little is padding.

    Lengths are blurred first, or the same rows would always meet.
    """
    blurred = np.asarray(lengths) * random.uniform(0.9, 1.1, len(lengths))
    batches = np.array_split(np.argsort(blurred), max(math.ceil(len(lengths) / size), 1))
    return [batches[number].tolist() for number in random.permutation(len(batches))]
