"""`best`: tunes a larger encoder, and puts the head of `fast` on it."""

from collections.abc import Callable
from dataclasses import replace

from meant.core.dataset import Dataset
from meant.core.progress import log
from meant.fitting.augmentation.concatenation import with_concatenated_tests
from meant.fitting.cascade.frozen_stage import with_frozen_stage
from meant.fitting.encoders import choose_encoder, choose_source
from meant.fitting.job import Fit, Job
from meant.fitting.kernel.learner import Fold
from meant.fitting.kernel.pipeline import fit_kernel_classifier
from meant.fitting.long_texts.stopping import for_any_length
from meant.fitting.messages.fit import fit_rescorers
from meant.fitting.rows import to_rows
from meant.fitting.validation.held_out import held_out_on, is_clear_gain
from meant.fitting.validation.trial import (
    Learned,
    all_rows,
    hold_out,
    is_worth_repeating,
    to_fit,
)
from meant.neural.anchors import tune
from meant.neural.settings import LARGER, BestSettings
from meant.neural.slots import calibrated_average, read_marks

_PRIOR_SCALE = 9.0
_BESIDE_TUNING = 1.2  # exporting, encoding and the head add about a fifth to the time


def fit_best(job: Job, settings: BestSettings, fit_fast: Callable[[Job], Fit]) -> Fit:
    trial = hold_out(job, nulls=True)
    if obstacle := _obstacle(job, trial):
        log.info("%s, so this is the model that the fast method gives.", obstacle)
        return fit_fast(job)
    source = choose_source(job, english=LARGER)
    marks = read_marks(job)
    again = is_worth_repeating(job, trial)
    unseen, trial_rows = to_rows(trial.dev, job.intents), replace(trial, dev=[])

    tuned = tune(source, trial_rows, settings, marks, _BESIDE_TUNING * (2.25 if again else 1))
    kernel = fit_kernel_classifier(trial_rows, tuned.encoder)
    tried = kernel.classifier
    frozen = fit_kernel_classifier(_without_slots(trial_rows), choose_encoder(job))
    slow, quick = held_out_on(tried, unseen), held_out_on(frozen.classifier, unseen)
    if is_clear_gain(quick.right().astype(float) - slow.right()):
        log.info("Tuning did worse on held-out rows, so this is the model that the fast method gives.")
        return fit_fast(job)

    whole = all_rows(job)
    if again:
        tuned = tune(source, whole, settings, marks, work_in_all=0)
    learned_all = len(trial.data.examples) == len(whole.data.examples)
    if not learned_all:
        kernel = fit_kernel_classifier(whole, tuned.encoder)
    classifier = replace(kernel.classifier)
    classifier.tagger = calibrated_average(tuned.tagger, job, tuned.encoder)

    held_out, estimate = slow, slow.estimate(job.intents)
    if job.data.is_multi_label:
        joined = with_concatenated_tests(unseen, job.seed)
        held_out = replace(held_out_on(tried, joined), multi_label=True)
    fit = to_fit(job, Learned(classifier, tuned.curves), held_out, prior_scale=_PRIOR_SCALE)
    fit.rescorers = fit_rescorers(job, tuned.encoder, fit.decider, kernel.solved.centroids.sums)
    small = frozen.learner.solver.encoder
    if settings.cascade and not job.data.is_multi_label and tuned.encoder.token_width > small.token_width:
        if not learned_all:
            frozen = fit_kernel_classifier(_without_slots(whole), small)
        fit.predictor = with_frozen_stage(fit, frozen.fit, slow, quick, job.hyperparameters)
    # The encoder has learned the rows that a fold would leave out, so the trial is the only fold.
    rows, folds = kernel.learner.rows, [Fold(tried, unseen)]
    return for_any_length(
        replace(fit, estimate=estimate), rows, folds, settings.early_loss, by_sentence=False
    )


def _obstacle(job: Job, trial: Job) -> str | None:
    if len(job.data.intents) < len(job.intents):
        return "Tuning would work against the labels that have no example"
    if not trial.dev or (len(job.intents) < 2 and not job.data.has_slots):
        return "There is too little data to tell whether tuning helps"
    return None


def _without_slots(job: Job) -> Job:
    return replace(job, data=Dataset([replace(example, slots=()) for example in job.data.examples]))
