"""From a job and a paper's way of learning to a calibrated model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from meant.core.dataset import Example
from meant.fitting.augmentation.nonsense import nonsense
from meant.fitting.encoders import choose_source
from meant.fitting.job import Fit, Job
from meant.fitting.validation.trial import Learned, fit_by_trial
from meant.neural.backbone import Backbone
from meant.neural.device import seeded
from meant.neural.settings import TuningSettings
from meant.runtime.deciding.decider import DEFAULT_REJECT

Settings = TypeVar("Settings", bound=TuningSettings)


def fit_paper(
    job: Job, settings: Settings, learn: Callable[[Backbone, Job, Settings], Learned], own_rule: bool = False
) -> Fit:
    """A paper with no rule of its own for out of scope is shown some nonsense, as `fast` is."""
    source = choose_source(job)

    def learn_from(rows: Job) -> Learned:
        with seeded(job.seed):
            return learn(
                Backbone.load(source, settings.layers), rows if own_rule else _with_nonsense(rows), settings
            )

    return fit_by_trial(job, learn_from, None if own_rule else DEFAULT_REJECT)


def nonsense_beside(examples: Sequence[Example]) -> list[Example]:
    """All but what the examples themselves say."""
    taken = {example.text.casefold() for example in examples}
    return [example for example in nonsense() if example.text not in taken]


def _with_nonsense(job: Job) -> Job:
    added = nonsense_beside(job.data.examples)
    added = added[:: len(added) // len(job.data.examples) + 1]  # never more than the real rows
    return replace(job, data=job.data.with_examples([*job.data.examples, *added]))
