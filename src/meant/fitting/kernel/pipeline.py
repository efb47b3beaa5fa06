"""The steps from a job to a calibrated kernel classifier and its thresholds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats
from meant.fitting.augmentation.concatenation import with_concatenated_tests
from meant.fitting.augmentation.pseudo_labels import pseudo_labelled_rows, sample_unlabelled
from meant.fitting.job import Fit, Job
from meant.fitting.kernel.learner import Learner
from meant.fitting.kernel.solver import Solved
from meant.fitting.rows import Rows, to_rows
from meant.fitting.thresholds.rejection import out_of_scope_columns
from meant.fitting.thresholds.scope_prior import few_shot_allowances, prior_scope
from meant.fitting.validation.held_out import SHARES, HeldOut, held_out_on
from meant.runtime.classifying.calibration import Calibration
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.scope import TopScore
from meant.runtime.deciding.decider import likely_intents
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.predictor import Request
from meant.runtime.summary import Estimate

_MIN_PROBES, _MAX_PROBES = 20, 300  # unlabelled texts kept back to set the threshold


class KernelFit(NamedTuple):
    fit: Fit
    classifier: Classifier
    """The predictor of `fit`."""
    learner: Learner
    solved: Solved
    """On the labelled rows alone."""


class _Validated(NamedTuple):
    classifier: Classifier
    held_out: HeldOut
    """Sets the calibration and the threshold."""
    tested: HeldOut
    """Gives the expected accuracy."""
    logit_scale: float
    scope: Floats
    """The priors of the calibration and of the scope's quantiles."""


def fit_kernel_classifier(job: Job, encoder: Encoder, by_class: bool = False) -> KernelFit:
    """`by_class` also gives the leave-one-class-out scores, which a cascade needs."""
    unlabelled = sample_unlabelled(job.unlabelled, job.seed)
    learner = Learner.prepare(job, encoder, unlabelled)
    solved = learner.solve(by_class)
    validated = _validate(learner, solved)
    if unlabelled:
        validated = _self_train(learner, solved, validated, unlabelled)
    validated = _with_dev(job, validated)
    return KernelFit(_set_thresholds(learner, validated), validated.classifier, learner, solved)


def _validate(learner: Learner, solved: Solved) -> _Validated:
    job, held_out, tested = learner.job, solved.held_out, solved.held_out
    if job.data.is_multi_label and (folds := list(learner.cross_validate())):
        # A concatenated row holds its parts, so leaving one row out is no fair test.
        held_out = HeldOut.joined([_held_out_on(job, *fold) for fold in folds])
        tested = HeldOut.joined([held_out_on(*fold) for fold in folds])
    scope = prior_scope(job, solved.classifier)
    return _Validated(solved.classifier, held_out, tested, job.hyperparameters.logit_scale, scope)


def _self_train(learner: Learner, solved: Solved, before: _Validated, unlabelled: list[str]) -> _Validated:
    """Solves again with pseudo-labelled rows. `tested` stays, since each row has a say in their labels."""
    job, hyper, rows = learner.job, learner.job.hyperparameters, solved.sorted.rows
    if len(before.held_out.scope) >= _MIN_PROBES:
        probes, min_scope = (
            [],
            before.held_out.decider(prior=before.scope).threshold(hyper.pseudo_label_reject),
        )
    else:  # nothing shows what is out of scope
        probes, min_scope = unlabelled[: min(len(unlabelled) // 10, _MAX_PROBES)], -np.inf
    guessed = pseudo_labelled_rows(unlabelled[len(probes) :], solved, learner.solver, hyper, min_scope)
    adapted = learner.solver.solve(rows.plus(guessed), by_class=False)
    after = before._replace(classifier=adapted.classifier)
    if not job.data.is_multi_label:
        after = after._replace(held_out=adapted.held_out)
    if len(probes) < _MIN_PROBES:
        return after
    scope = np.quantile(adapted.classifier.score(probes, Request()).scope, SHARES)
    return after._replace(logit_scale=hyper.self_trained_logit_scale, scope=scope)


def _with_dev(job: Job, validated: _Validated) -> _Validated:
    dev, multi_label = to_rows(job.dev, job.intents), job.data.is_multi_label
    on_dev = _held_out_on(job, validated.classifier, dev)
    return validated._replace(
        held_out=replace(validated.held_out.with_dev(on_dev), multi_label=multi_label),
        tested=validated.tested.with_dev(held_out_on(validated.classifier, dev) if multi_label else on_dev),
    )


def _set_thresholds(learner: Learner, validated: _Validated) -> Fit:
    classifier, held_out, tested, logit_scale, scope = validated
    classifier.calibration = held_out.calibration(logit_scale)
    own = out_of_scope_columns(learner.job)
    served = held_out.targets[:, own].sum(axis=1) == 0
    allowances = few_shot_allowances(
        learner.job, learner.rows, held_out.take(served).decider(prior=scope), scope
    )
    classifier.scope_rule = TopScore(allowances)
    held_out = replace(held_out, scope=held_out.scope + allowances[held_out.scores.argmax(axis=1)])
    estimate = _estimate(learner, tested, classifier.calibration)
    decider = held_out.take(served).decider(prior=scope)
    return Fit(classifier, decider, estimate, learner.solver.encoder.name, held_out=held_out)


def _held_out_on(job: Job, classifier: Classifier, unseen: Rows) -> HeldOut:
    if job.data.is_multi_label:
        unseen = with_concatenated_tests(unseen, job.seed)
    return held_out_on(classifier, unseen)


def _estimate(learner: Learner, tested: HeldOut, calibration: Calibration) -> Estimate | None:
    job, rows = learner.job, learner.rows
    if not (estimate := tested.estimate(job.intents)):
        return None
    # Large data is tested on a sample, which may miss an intent that has examples enough.
    testable = rows.targets[rows.testable].sum(axis=0)
    untestable = {intent for intent, count in zip(job.intents, testable, strict=False) if not count}
    estimate.untested = [intent for intent in estimate.untested if intent in untestable]
    if job.data.is_multi_label:
        found = likely_intents(calibration.probabilities(tested.scores))
        estimate.accuracy = float((found == (tested.targets > 0)).all(axis=1).mean())
    return estimate
