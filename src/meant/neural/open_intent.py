"""TEXTOIR's network for open intents, and two baselines on it: MSP and DOC."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from meant.core.arrays import Floats, Ints, sigmoid
from meant.core.metrics import share, tally
from meant.fitting.job import Job
from meant.neural.backbone import DROPOUT, Backbone, to_numpy
from meant.neural.device import mixed_precision
from meant.neural.settings import OpenIntentSettings
from meant.neural.tuning import Classifying, to_dense
from meant.runtime.classifying.heads import Head
from meant.runtime.classifying.networks import DenseHead, IntentThresholds, TopProbability
from meant.runtime.classifying.scope import ScopeRule


def known_f1(gold: Ints, answers: Ints) -> float:
    """Macro F1 over the classes in `gold`."""
    _, each = tally(
        ({(one,)}, {(other,)}) for one, other in zip(gold.tolist(), answers.tolist(), strict=True)
    )
    return share(figures.f1 for figures in each.values() if figures.support) or 0.0


def known_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy over the known intents. An out-of-scope row, which the papers lack, aims at all alike."""
    count = logits.shape[1]
    targets = functional.one_hot(labels, count + 1).float()
    return functional.cross_entropy(logits, targets[:, :count] + targets[:, count:] / count)


class OpenIntentNetwork(Classifying):
    """e = dropout(ReLU(W t + b)), then a linear layer."""

    usual_rate = 3e-4
    head_speed = 5.0
    epoch_range = (12, 30)
    open_columns = 0

    def __init__(self, backbone: Backbone, job: Job, settings: OpenIntentSettings) -> None:
        super().__init__(backbone, job, settings)
        self.hidden = nn.Linear(backbone.width, 768)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(768, self.intent_count + self.open_columns)

    def features(self, vectors: Tensor) -> Tensor:
        return self.dropout(self.hidden(vectors).relu())

    def logits(self, vectors: Tensor) -> Tensor:
        return self.output(self.features(vectors))

    def head(self) -> Head:
        return DenseHead(to_dense(self.output), to_dense(self.hidden))

    def loss(self, batch: list[int]) -> Tensor:
        logits = self(self.corpus.take(batch))[:, : self.intent_count]
        return known_loss(logits, self.backbone.tensor(self.labels[batch]))


class Msp(OpenIntentNetwork):
    """Hendrycks and Gimpel 2017: open if the largest softmax probability is under a half."""

    def scope_rule(self) -> ScopeRule:
        return TopProbability()


def doc_thresholds(own: Floats, labels: Ints, count: int) -> Floats:
    """t_k = max(0.5, 1 − 3σ_k), from each training text's probability of its `own` intent."""
    rows = np.maximum(np.bincount(labels, minlength=count), 1)
    deviations = np.sqrt(np.bincount(labels, (1 - own) ** 2, count) / rows)
    return np.clip(1 - 3 * deviations, 0.5, 1 - 1e-6)


def one_against_rest_loss(logits: Tensor, labels: Tensor) -> Tensor:
    targets = functional.one_hot(labels, logits.shape[1] + 1)[:, :-1].float()
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(labels)


class Doc(OpenIntentNetwork):
    """Shu et al. 2017: a sigmoid for each intent, with a threshold fitted to its training scores."""

    def loss(self, batch: list[int]) -> Tensor:
        return one_against_rest_loss(self(self.corpus.take(batch)), self.backbone.tensor(self.labels[batch]))

    def scope_rule(self) -> ScopeRule:
        known = np.flatnonzero(self.labels < self.intent_count)
        with mixed_precision(self.backbone.device):
            own = sigmoid(to_numpy(self.corpus.map(self))[known, self.labels[known]].astype(np.float64))
        thresholds = doc_thresholds(own, self.labels[known], self.intent_count)
        return IntentThresholds(np.log(thresholds / (1 - thresholds)).astype(np.float32))
