"""A job's rows, with all that it takes to fit the kernel head to any part of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from meant.core.arrays import Floats
from meant.core.text import canonical
from meant.fitting.augmentation.augmenter import Augmenter
from meant.fitting.job import Job
from meant.fitting.kernel.ridge import MAX_EXACT_ROWS
from meant.fitting.kernel.solver import KernelSolver, Solved
from meant.fitting.ngrams import fit_ngrams
from meant.fitting.rows import Rows, to_rows
from meant.fitting.validation.grouping import stratified_folds
from meant.fitting.validation.near_duplicates import with_near_duplicates_grouped
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.encoding.encoder import Encoder

_FOLDS = 5
_MAX_LISTED_VALUES = 400
_MAX_TRAINING_ROWS = 5000  # of a fold's classifier
_ENOUGH_HELD_OUT = 1200


class Fold(NamedTuple):
    classifier: Classifier
    unseen: Rows


@dataclass(frozen=True)
class Learner:
    job: Job
    rows: Rows
    """The user's examples, without augmented rows."""
    augmenter: Augmenter
    solver: KernelSolver

    @classmethod
    def prepare(cls, job: Job, encoder: Encoder, unlabelled: Sequence[str] = ()) -> Self:
        """Groups near-duplicates, builds the n-gram vocabulary, and chooses the kernel."""
        rows = with_near_duplicates_grouped(to_rows(job.data.examples, job.intents))
        augmenter = Augmenter(job, rows)
        listed = [canonical(value) for each in job.data.lexicon.lookups.values() for value in each.values]
        listed = listed[:: len(listed) // _MAX_LISTED_VALUES + 1]
        ngrams = fit_ngrams(
            [*rows.texts, *unlabelled],
            rows.targets.shape[1],
            job.hyperparameters.min_ngram_rows,
            public=augmenter.fixed.texts + listed,
        )
        solver = KernelSolver(encoder, ngrams, job)
        solver.tune(rows.plus(augmenter.fixed).plus(augmenter.varied))
        return cls(job, rows, augmenter, solver)

    def solve(self, by_class: bool) -> Solved:
        """Fits all rows, which also gives their leave-one-out scores."""
        return self.solver.solve(self.augmenter.augment(self.rows), by_class)

    def cross_validate(self) -> Iterator[Fold]:
        """Fits one fold after another, until enough rows have been held out."""
        shuffled = np.random.default_rng(self.job.seed).permutation(len(self.rows))
        held_out = 0
        for fold in stratified_folds(self.rows, _FOLDS, self.job.seed):
            if held_out < _ENOUGH_HELD_OUT:
                in_fold = np.isin(shuffled, fold)
                others, unseen = shuffled[~in_fold][:_MAX_TRAINING_ROWS], shuffled[in_fold][:_ENOUGH_HELD_OUT]
                held_out += len(unseen)
                solved = self.solver.solve(self.augmenter.augment(self.rows.take(others)), by_class=False)
                yield Fold(solved.classifier, self.rows.take(unseen))

    def leave_one_out_scores(self) -> Iterator[tuple[str, Floats]]:
        """Each testable text, with the intents' scores that the other rows give it."""
        shuffled, fixed = (
            np.random.default_rng(self.job.seed).permutation(len(self.rows)),
            self.augmenter.fixed,
        )
        for part in np.array_split(shuffled, len(shuffled) // (MAX_EXACT_ROWS - len(fixed)) + 1):
            solved = self.solver.solve(self.rows.take(part).plus(fixed), by_class=False)
            yield from zip(solved.tested_rows().texts, solved.held_out.scores, strict=True)
