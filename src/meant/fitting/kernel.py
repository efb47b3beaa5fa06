"""Fits `fast`'s classifier to a job."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from meant.core.arrays import Floats
from meant.fitting.held_out import SHARES, HeldOut, held_out_of, held_out_on
from meant.fitting.job import Fit, Job
from meant.fitting.joined import joined_rows
from meant.fitting.kernel_head import Centroids, build_head, choose_kernel, solve
from meant.fitting.labels import label_examples
from meant.fitting.ngrams import fit_ngrams, ngram_matrix
from meant.fitting.ridge import MOST_EXACT_ROWS, Points
from meant.fitting.rows import Rows, folds, nonsense, to_rows
from meant.fitting.unlabelled import guess_rows, sample_unlabelled
from meant.runtime.calibration import Calibration, SingleLabel
from meant.runtime.classifier import Classifier
from meant.runtime.encoder import Encoded, Encoder
from meant.runtime.ngrams import NgramScorer
from meant.runtime.predictor import Request
from meant.runtime.scope import TopScore

_USUAL_SCALE = 14.0
_ADAPTED_SCALE = 8.5
_USUAL_SCOPE = np.interp(SHARES, (0, 0.05, 0.2, 0.5, 1), (0.0, 0.12, 0.3, 0.6, 1.2))
_TRIAL_ROWS = 2500
_FEWEST_PROBES, _MOST_PROBES = 20, 300  # unlabelled texts kept back to set the threshold
_MOST_JOINED_ROWS = 2000
_REHEARSAL_FOLDS = 5
_REHEARSAL_ROWS = 5000
_REHEARSED_ROWS = 1200


def fit_kernel_classifier(job: Job, encoder: Encoder) -> Fit:
    return KernelFitter(job, encoder).fit()


class KernelFitter:
    """Encodes a job's rows once, for the final fit and for rehearsals on parts of them."""

    def __init__(self, job: Job, encoder: Encoder) -> None:
        self.job, self.encoder = job, encoder
        self.rows = to_rows(job.data.examples, job.intents)
        self._made_up = to_rows([*label_examples(job), *nonsense()], job.intents)
        self._multi_label = job.data.is_multi_label
        self._unlabelled = sample_unlabelled(job.unlabelled, job.seed)
        rows = self.rows.plus(self._made_up)
        self._ngrams = fit_ngrams(rows.texts + self._unlabelled, rows.targets.shape[1])
        self._numbers: dict[str, int] = {}
        self._vectors = np.empty((0, encoder.width), np.float32)
        trial = rows.take(np.random.default_rng(job.seed).permutation(len(rows))[:_TRIAL_ROWS])
        self._kernel = choose_kernel(trial, self._points(trial.texts), encoder.baseline)

    def fit(self) -> Fit:
        rows = self._padded(self.rows)
        classifier, held_out = self._classify(rows)
        if self._multi_label:
            # A joined row vouches for its halves, so leaving one row out is no fair test.
            held_out = HeldOut.joined([self._on_joined(*each) for each in self.rehearsals()] or [held_out])
        unadapted, scale, scope = held_out, _USUAL_SCALE, _USUAL_SCOPE
        if self._unlabelled:
            probes = self._unlabelled[: min(len(self._unlabelled) // 10, _MOST_PROBES)]
            taught = self._unlabelled[len(probes) :]
            classifier, held_out = self._classify(rows.plus(self._guesses(taught, rows, classifier)))
            if len(probes) >= _FEWEST_PROBES:
                scale, scope = _ADAPTED_SCALE, np.quantile(classifier.score(probes, Request()).scope, SHARES)

        dev = held_out_on(classifier, to_rows(self.job.dev, self.job.intents))
        held_out = replace(held_out.with_dev(dev), multi_label=self._multi_label)
        classifier.calibration = held_out.calibration(scale)
        # A row had a say in the guessed labels, which then vouch for it; the estimate does without them.
        estimate = unadapted.with_dev(dev).estimate(self.job.intents)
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
                classifier, _ = self._classify(self._padded(self.rows.take(others)))
                classifier.calibration = calibration or classifier.calibration
                yield classifier, self.rows.take(unseen)

    def left_out_scores(self) -> Iterator[tuple[str, Floats]]:
        """Each testable text, with the intents' scores that the other rows give it."""
        shuffled = np.random.default_rng(self.job.seed).permutation(len(self.rows))
        for part in np.array_split(shuffled, len(shuffled) // (MOST_EXACT_ROWS - len(self._made_up)) + 1):
            rows = self.rows.take(part).plus(self._made_up)
            yield from zip(compress(rows.texts, rows.testable), self._classify(rows)[1].scores, strict=True)

    def vectors(self, texts: Sequence[str]) -> Floats:
        new = [text for text in texts if text not in self._numbers]
        if new:
            self._numbers.update(
                zip(new, range(len(self._vectors), len(self._vectors) + len(new)), strict=True)
            )
            self._vectors = np.concatenate([self._vectors, self.encoder.vectors(new)])
        return self._vectors[[self._numbers[text] for text in texts]]

    def _points(self, texts: Sequence[str]) -> Points:
        return Points(self.vectors(texts), ngram_matrix(self._ngrams, texts))

    def _padded(self, rows: Rows) -> Rows:
        if self._multi_label:
            rows = rows.plus(joined_rows(rows, min(2 * len(rows), _MOST_JOINED_ROWS), self.job.seed))
        return rows.plus(self._made_up)

    def _guesses(self, texts: list[str], rows: Rows, classifier: Classifier) -> Rows:
        encoded = Encoded(self.vectors(texts), [])
        sums = Centroids(rows, self.vectors(rows.texts), self.encoder.baseline).sums
        return guess_rows(texts, encoded.vectors, classifier.columns(texts, encoded), sums)

    def _on_joined(self, classifier: Classifier, unseen: Rows) -> HeldOut:
        return held_out_on(classifier, unseen.plus(joined_rows(unseen, len(unseen) // 2, self.job.seed)))

    def _classify(self, rows: Rows) -> tuple[Classifier, HeldOut]:
        """A classifier of `rows`, with their leave-one-out scores."""
        points = self._points(rows.texts)
        solution = solve(self._kernel, rows, points, self.job.seed)
        centres = points.take(solution.centres)
        centroids = Centroids(rows, points.vectors, self.encoder.baseline)

        fair = rows.testable[solution.tested]
        tested = solution.tested[fair]
        targets = rows.targets[tested].toarray()
        columns = solution.held_out[fair] + centroids.held_out(points.vectors[tested], targets)
        ngram_weights = np.float32(self._kernel.ngram_weight) * (centres.ngrams.T @ solution.weights)
        classifier = Classifier(
            intent_count=len(self.job.intents),
            calibration=SingleLabel(_USUAL_SCALE),
            scope_rule=TopScore(),
            encoder=self.encoder,
            head=build_head(centres.vectors, solution.weights, self._kernel.sharpness, centroids),
            ngrams=NgramScorer(self._ngrams, ngram_weights),
        )
        return classifier, held_out_of(columns, targets)
