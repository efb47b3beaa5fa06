"""Adds a job's augmented rows to any part of its examples."""

import numpy as np

from meant.fitting.augmentation.concatenation import concatenated_rows
from meant.fitting.augmentation.label_names import label_examples, label_sentences
from meant.fitting.job import Job
from meant.fitting.rows import Rows, nonsense, to_rows


class Augmenter:
    def __init__(self, job: Job) -> None:
        self._job, self._multi_label = job, job.data.is_multi_label
        junk = to_rows(nonsense(), job.intents)
        junk.targets *= np.float32(job.hyperparameters.nonsense_target)
        self.fixed = to_rows([*label_examples(job), *label_sentences(job)], job.intents).plus(junk)
        """The rows that do not depend on the examples: label names, descriptions and nonsense."""

    def augment(self, rows: Rows) -> Rows:
        if self._multi_label:
            count = min(2 * len(rows), self._job.hyperparameters.max_concatenated_rows)
            rows = rows.plus(concatenated_rows(rows, count, self._job.seed))
        return rows.plus(self.fixed)
