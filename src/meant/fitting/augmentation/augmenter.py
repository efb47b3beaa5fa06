"""Adds a job's augmented rows to any part of its examples."""

import numpy as np

from meant.core.dataset import Example
from meant.core.text import repeat_key
from meant.fitting.augmentation.concatenation import concatenated_rows
from meant.fitting.augmentation.label_names import label_examples, label_sentences
from meant.fitting.augmentation.nonsense import nonsense
from meant.fitting.augmentation.slot_values import with_other_values
from meant.fitting.augmentation.yes_and_no import stock_replies
from meant.fitting.job import Job
from meant.fitting.rows import NO_GROUP, Rows, to_rows

_BARE_NUMBERS = (*range(13), 25, 100, 4821)


class Augmenter:
    def __init__(self, job: Job, rows: Rows) -> None:
        """`rows` are all of the job's examples, with their near-duplicates grouped."""
        self._job = job
        self._concatenates = job.data.is_multi_label and not job.has_overlapping_intents
        junk = to_rows([*nonsense(), *_bare_numbers(job)], job.intents)
        junk.targets *= np.float32(job.hyperparameters.nonsense_target)
        self.fixed = to_rows(
            [*label_examples(job), *label_sentences(job), *stock_replies(job)], job.intents
        ).plus(junk)
        """The rows that do not depend on the examples: labels, stock replies and nonsense."""

        made = with_other_values(job) if job.hyperparameters.slot_value_weight else []
        groups = dict(zip(map(str.casefold, rows.texts), rows.groups.tolist(), strict=True))
        sources = {repeat_key(each.text): groups[text.casefold()] for each, text in made if text}
        self.varied = to_rows([each for each, _ in made], job.intents)
        """Examples with other slot values. Each is held out with the example that it was made from."""
        self.varied.groups = np.array(
            [sources.get(text.casefold(), NO_GROUP) for text in self.varied.texts], int
        )
        self.varied.sample_weight *= job.hyperparameters.slot_value_weight

    def augment(self, rows: Rows) -> Rows:
        varied = self.varied.take(np.flatnonzero(np.isin(self.varied.groups, [NO_GROUP, *rows.groups])))
        if self._concatenates:
            count = min(2 * len(rows), self._job.hyperparameters.max_concatenated_rows)
            rows = rows.plus(concatenated_rows(rows, count, self._job.seed))
        return rows.plus(self.fixed).plus(varied)


def _bare_numbers(job: Job) -> list[Example]:
    """An encoder puts "7" beside "none" and "no".

    It is out of scope, unless some example is mostly a number.
    """
    for example in job.data.examples:
        words = example.text.split()
        if 2 * sum(any(map(str.isdigit, word)) for word in words) >= len(words):
            return []
    return [Example(str(number), None) for number in _BARE_NUMBERS] if job.data.examples else []
