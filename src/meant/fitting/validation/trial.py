"""Calibration and thresholds for a model whose encoder learns, and so scores its own rows too high."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from meant.core.progress import log
from meant.core.text import counted, repeat_key
from meant.fitting.job import Fit, Job
from meant.fitting.rows import to_rows
from meant.fitting.validation.grouping import stratified_folds
from meant.fitting.validation.held_out import SHARES, HeldOut, held_out_on
from meant.fitting.validation.near_duplicates import with_near_duplicates_grouped
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.deciding.decider import DEFAULT_REJECT
from meant.runtime.encoding.encoder import Encoder

_ENOUGH_DEV_ROWS = 100
_FOLDS = 5
_MIN_HELD_ROWS = 8  # fewer would say less than the priors do
_MAX_HELD_ROWS = 500
_ROWS_TO_SPARE = 5000  # from here on, the held rows would add too little to be worth training again
_TYPICAL_ROWS = 50
# The scope of unseen in-scope texts, as a multiple of a training text's.
_PRIOR_SCOPE = np.interp(SHARES, (0, 0.05, 0.2, 0.5, 1), (0.0, 0.25, 0.6, 0.9, 1.1))


class Learned(NamedTuple):
    classifier: Classifier
    curves: dict[str, list[float]]


def hold_out(job: Job, nulls: bool = False) -> Job:
    """The job with its in-scope dev rows. If they are few, training rows join them.

    With `nulls`, a share of the out-of-scope training rows joins them too, to set the threshold.
    """
    examples = all_rows(job).data.examples
    dev = [example for example in job.dev if example.intents]
    held: set[str] = set()
    if len(dev) < _ENOUGH_DEV_ROWS:
        rows = with_near_duplicates_grouped(
            to_rows([each for each in examples if nulls or each.intents], job.intents)
        )
        folds = stratified_folds(
            rows, max(_FOLDS, len(rows) // max(_MAX_HELD_ROWS, 3 * len(job.intents))), job.seed
        )
        held = {repeat_key(rows.texts[position]) for fold in folds[:1] for position in fold}
        held = held if len(held) >= _MIN_HELD_ROWS else set()
    kept = [example for example in examples if repeat_key(example.text) not in held]
    dev += {key: each for each in examples if (key := repeat_key(each.text)) in held}.values()
    return replace(job, data=job.data.with_examples(kept), dev=dev)


def is_worth_repeating(job: Job, trial: Job) -> bool:
    return len(trial.data.examples) < len(job.data.examples) < _ROWS_TO_SPARE


def all_rows(job: Job) -> Job:
    """The job without dev rows. Its examples are sorted, so that the order of a file changes nothing."""
    examples = sorted(job.data.examples, key=lambda example: (example.text, example.intents))
    return replace(job, data=job.data.with_examples(examples), dev=[])


def to_fit(
    job: Job,
    learned: Learned,
    held_out: HeldOut,
    reject: float | None = DEFAULT_REJECT,
    prior_scale: float = 1.0,
) -> Fit:
    classifier = replace(learned.classifier, calibration=held_out.calibration(prior_scale))
    in_scope = [example for example in all_rows(job).data.examples if example.intents]
    sample = to_rows(in_scope[:: len(in_scope) // _TYPICAL_ROWS + 1], job.intents)
    typical = np.median(held_out_on(classifier, sample).scope)
    decider = held_out.decider(reject, typical + abs(typical) * (_PRIOR_SCOPE - 1))
    name = classifier.encoder.name if isinstance(classifier.encoder, Encoder) else None
    return Fit(classifier, decider, held_out.estimate(job.intents), name, learned.curves, held_out)


def fit_by_trial(job: Job, learn: Callable[[Job], Learned], reject: float | None = DEFAULT_REJECT) -> Fit:
    """Small data cannot spare rows, so a trial model is measured, and then a like one learns every row."""
    trial = hold_out(job, nulls=reject is not None)
    again = is_worth_repeating(job, trial)
    if again:
        log.info("Training twice: first without %s, to measure on them.", counted(len(trial.dev), "row"))
    learned = learn(replace(trial, dev=[] if again else [each for each in trial.dev if each.intents]))
    held_out = held_out_on(learned.classifier, to_rows(trial.dev, job.intents))
    return to_fit(job, learn(all_rows(job)) if again else learned, held_out, reject)


def classifier_of(fit: Fit) -> Classifier:
    assert isinstance(fit.predictor, Classifier)
    return fit.predictor
