"""Fits `fast`'s classifier to a job."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from meant.core.arrays import Floats
from meant.fitting.augmentation.concatenation import joined_rows, with_joined_tests
from meant.fitting.augmentation.label_names import label_examples, label_sentences
from meant.fitting.augmentation.pseudo_labels import guess_rows, sample_unlabelled
from meant.fitting.job import Fit, Job
from meant.fitting.kernel.centroids import Centroids
from meant.fitting.kernel.ridge import MOST_EXACT_ROWS
from meant.fitting.kernel.solver import USUAL_SCALE, KernelSolver, Solved
from meant.fitting.ngrams import fit_ngrams
from meant.fitting.rows import Rows, nonsense, to_rows
from meant.fitting.thresholds.scope_prior import thin_allowances, usual_scope
from meant.fitting.validation.grouping import folds
from meant.fitting.validation.held_out import SHARES, HeldOut, held_out_on
from meant.runtime.classifying.blocks import Batch
from meant.runtime.classifying.calibration import Calibration
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.scope import TopScore
from meant.runtime.deciding.decider import likely_intents
from meant.runtime.encoding.encoder import Encoded, Encoder
from meant.runtime.predictor import Request
from meant.runtime.summary import Estimate

_ADAPTED_SCALE = 9.5
_FEWEST_PROBES, _MOST_PROBES = 20, 300  # unlabelled texts kept back to set the threshold
_JUNK_TARGET = 0.3  # at 1, nonsense would outweigh a handful of real rows wherever the data is thin
_MOST_JOINED_ROWS = 2000
_REHEARSAL_FOLDS = 5
_REHEARSAL_ROWS = 5000
_REHEARSED_ROWS = 1200


class KernelFitter:
    """Encodes a job's rows once, for the final fit and for rehearsals on parts of them."""

    def __init__(self, job: Job, encoder: Encoder) -> None:
        self.job, self.encoder = job, encoder
        self.rows = to_rows(job.data.examples, job.intents)
        junk = to_rows(nonsense(), job.intents)
        junk.targets *= np.float32(_JUNK_TARGET)
        self._made_up = to_rows([*label_examples(job), *label_sentences(job)], job.intents).plus(junk)
        self._multi_label = job.data.is_multi_label
        self._unlabelled = sample_unlabelled(job.unlabelled, job.seed)
        rows = self.rows.plus(self._made_up)
        self.solver = KernelSolver(
            encoder, fit_ngrams(rows.texts + self._unlabelled, rows.targets.shape[1]), job.seed
        )
        self.solver.tune(rows)

    @cached_property
    def solved(self) -> Solved:
        """On the labelled rows alone."""
        return self.solver.solve(self._padded(self.rows))

    def fit(self) -> Fit:
        classifier, (rows, _, _), _, held_out, _ = self.solved
        tested = held_out
        if self._multi_label and (rehearsals := list(self.rehearsals())):
            # A joined row vouches for its halves, so leaving one row out is no fair test.
            held_out = HeldOut.joined([self._held_out_on(*each) for each in rehearsals])
            tested = HeldOut.joined([held_out_on(*each) for each in rehearsals])
        scale, scope = USUAL_SCALE, usual_scope(self.job, classifier)
        if self._unlabelled:
            # `tested` stays as it is: a row has a say in the guessed labels, which then vouch for it.
            probes = self._unlabelled[: min(len(self._unlabelled) // 10, _MOST_PROBES)]
            guesses = self._guesses(self._unlabelled[len(probes) :], rows, classifier)
            classifier, _, _, adapted, _ = self.solver.solve(rows.plus(guesses))
            held_out = held_out if self._multi_label else adapted
            if len(probes) >= _FEWEST_PROBES:
                scale, scope = _ADAPTED_SCALE, np.quantile(classifier.score(probes, Request()).scope, SHARES)

        dev = to_rows(self.job.dev, self.job.intents)
        on_dev = self._held_out_on(classifier, dev)
        tested = tested.with_dev(held_out_on(classifier, dev) if self._multi_label else on_dev)
        held_out = replace(held_out.with_dev(on_dev), multi_label=self._multi_label)
        classifier.calibration = held_out.calibration(scale)
        allowances = thin_allowances(self.rows, held_out.decider(usual_scope=scope), scope)
        classifier.scope_rule = TopScore(allowances)
        held_out.scope = held_out.scope + allowances[held_out.scores.argmax(axis=1)]
        estimate = self._estimate(tested, classifier.calibration)
        return Fit(classifier, held_out.decider(usual_scope=scope), estimate, self.encoder.name)

    def rehearsals(self, calibration: Calibration | None = None) -> Iterator[tuple[Classifier, Rows]]:
        """Classifiers fitted to part of the rows, each with testable rows that it has not seen."""
        shuffled = np.random.default_rng(self.job.seed).permutation(len(self.rows))
        rehearsed = 0
        for fold in folds(self.rows, _REHEARSAL_FOLDS, self.job.seed):
            if rehearsed < _REHEARSED_ROWS:
                others = shuffled[~np.isin(shuffled, fold)][:_REHEARSAL_ROWS]
                unseen = shuffled[np.isin(shuffled, fold)][:_REHEARSED_ROWS]
                rehearsed += len(unseen)
                classifier = self.solver.solve(self._padded(self.rows.take(others))).classifier
                classifier.calibration = calibration or classifier.calibration
                yield classifier, self.rows.take(unseen)

    def left_out_scores(self) -> Iterator[tuple[str, Floats]]:
        """Each testable text, with the intents' scores that the other rows give it."""
        shuffled = np.random.default_rng(self.job.seed).permutation(len(self.rows))
        for part in np.array_split(shuffled, len(shuffled) // (MOST_EXACT_ROWS - len(self._made_up)) + 1):
            solved = self.solver.solve(self.rows.take(part).plus(self._made_up))
            yield from zip(solved.tested_rows().texts, solved.held_out.scores, strict=True)

    def _padded(self, rows: Rows) -> Rows:
        if self._multi_label:
            rows = rows.plus(joined_rows(rows, min(2 * len(rows), _MOST_JOINED_ROWS), self.job.seed))
        return rows.plus(self._made_up)

    def _guesses(self, texts: list[str], rows: Rows, classifier: Classifier) -> Rows:
        encoded = Encoded(self.solver.vectors(texts), [])
        sums = Centroids(rows, self.solver.vectors(rows.texts), self.encoder.baseline).sums
        return guess_rows(
            texts, encoded.vectors, classifier.decision_function(Batch(texts, {self.encoder: encoded})), sums
        )

    def _held_out_on(self, classifier: Classifier, unseen: Rows) -> HeldOut:
        if self._multi_label:
            unseen = with_joined_tests(unseen, self.job.seed)
        return held_out_on(classifier, unseen)

    def _estimate(self, tested: HeldOut, calibration: Calibration) -> Estimate | None:
        if not (estimate := tested.estimate(self.job.intents)):
            return None
        # Large data is tested on a sample, which may miss an intent that has examples enough.
        testable = self.rows.targets[self.rows.testable].sum(axis=0)
        thin = {intent for intent, count in zip(self.job.intents, testable, strict=False) if not count}
        estimate.untested = [intent for intent in estimate.untested if intent in thin]
        if self._multi_label:
            chances = calibration.probabilities(tested.scores)
            estimate.accuracy = float((likely_intents(chances) == (tested.targets > 0)).all(axis=1).mean())
        return estimate
