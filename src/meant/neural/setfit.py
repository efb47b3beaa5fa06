"""SetFit (Tunstall et al. 2022): tune the encoder on pairs of texts, then fit logistic regression."""

import numpy as np
import torch
from torch import Tensor

from meant.core.arrays import Ints
from meant.fitting.job import Job
from meant.fitting.logistic import LogisticSettings, fit_logistic_classifier
from meant.fitting.validation.trial import Learned, classifier_of
from meant.neural.backbone import Backbone
from meant.neural.loop import batches_by_length
from meant.neural.settings import TuningSettings
from meant.neural.tuning import Tuning, cosines


def pair_loss(vectors: Tensor, labels: Tensor, open_label: int) -> Tensor:
    """(cos − y)² over every pair in the batch, with like and unlike pairs counting half each.

    Two out-of-scope texts are not known to be either.
    """
    like = labels[:, None] == labels[None, :]
    errors = (cosines(vectors, vectors) - like.float()) ** 2
    others = ~torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    kinds = (like & others & (labels != open_label), ~like)
    return torch.stack([(errors * kind).sum() / kind.sum().clamp(min=1) for kind in kinds]).mean()


def paired_batches(
    labels: Ints, lengths: list[int], size: int, random: np.random.Generator
) -> list[list[int]]:
    """Every text comes once, beside another of its intent, so cost is linear in rows."""
    shuffled = random.permutation(len(labels))
    order = shuffled[np.argsort(labels[shuffled], kind="stable")]
    intents = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    pairs = [pair.tolist() for rows in intents for pair in np.array_split(rows, max(len(rows) // 2, 1))]
    longest = [max(lengths[position] for position in pair) for pair in pairs]
    batches = batches_by_length(longest, max(size // 2, 1), random)
    return [[position for number in batch for position in pairs[number]] for batch in batches]


class Pairs(Tuning):
    usual_rate = 3e-5
    epoch_range = (1, 5)
    wanted_steps = 250

    def batches(self, random: np.random.Generator) -> list[list[int]]:
        return paired_batches(self.labels, self.corpus.lengths, self.batch_size, random)

    def loss(self, batch: list[int]) -> Tensor:
        vectors = self.backbone.vectors(self.corpus.take(batch))
        return pair_loss(vectors, self.backbone.tensor(self.labels[batch]), self.intent_count)


def learn(backbone: Backbone, job: Job, settings: TuningSettings) -> Learned:
    objective = Pairs(backbone, job, settings)
    objective.run()
    fit = fit_logistic_classifier(job, objective.encoder(), LogisticSettings())
    return Learned(classifier_of(fit), objective.curves)
