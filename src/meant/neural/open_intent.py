"""TEXTOIR's network for open intents, and three baselines on it: MSP, DOC and ADB."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from meant.core.arrays import Floats, Ints, sigmoid
from meant.core.metrics import share, tally
from meant.fitting.job import Job
from meant.fitting.trial import Learned
from meant.neural.backbone import DROPOUT, Backbone, Tokens, to_numpy
from meant.neural.device import mixed_precision
from meant.neural.loop import Objective, Schedule, train
from meant.neural.settings import OpenIntentSettings
from meant.neural.tuning import Classifying, to_dense
from meant.runtime.heads import Head
from meant.runtime.networks import CentroidHead, DenseHead, IntentThresholds, TopProbability
from meant.runtime.scope import ScopeRule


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


class Network(Classifying):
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


class Msp(Network):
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


class Doc(Network):
    """Shu et al. 2017: a sigmoid for each intent, with a threshold fitted to its training scores."""

    def loss(self, batch: list[int]) -> Tensor:
        return one_against_rest_loss(self(self.corpus.take(batch)), self.backbone.tensor(self.labels[batch]))

    def scope_rule(self) -> ScopeRule:
        known = np.flatnonzero(self.labels < self.intent_count)
        with mixed_precision(self.backbone.device):
            own = sigmoid(to_numpy(self.corpus.map(self))[known, self.labels[known]].astype(np.float64))
        thresholds = doc_thresholds(own, self.labels[known], self.intent_count)
        return IntentThresholds(np.log(thresholds / (1 - thresholds)).astype(np.float32))


class Boundaries(Objective[Ints]):
    """Minimises |‖z − c_y‖ − Δ_y| over the radii Δ = softplus(θ)."""

    def __init__(
        self, own_distances: Tensor, labels: Tensor, dev_distances: Floats, dev_labels: Ints
    ) -> None:
        """`dev_distances` is dev rows by intents."""
        super().__init__()
        self.own_distances, self.labels = own_distances, labels
        self.dev_distances, self.dev_labels = dev_distances, dev_labels
        self.theta = nn.Parameter(torch.randn(dev_distances.shape[1]))

    def radii(self) -> Tensor:
        return functional.softplus(self.theta)

    def batches(self, random: np.random.Generator) -> list[Ints]:
        return [random.integers(len(self.labels), size=1024) for _ in range(20)]

    def loss(self, batch: Ints) -> Tensor:
        return (self.own_distances[batch] - self.radii()[self.labels[batch]]).abs().mean()

    def optimizer(self, rate: float) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), rate)

    def validate(self) -> dict[str, float]:
        if not len(self.dev_labels):
            return {}
        nearest = self.dev_distances.argmin(axis=1)
        inside = self.dev_distances.min(axis=1) < to_numpy(self.radii())[nearest]
        return {"score": known_f1(self.dev_labels, np.where(inside, nearest, -1))}


class Adb(Network):
    """Zhang et al. 2021: open if the text lies outside the ball around the nearest centroid."""

    centroids: Tensor | None = None

    def logits(self, vectors: Tensor) -> Tensor:
        if self.centroids is None:
            return super().logits(vectors)
        return -torch.cdist(self.features(vectors), self.centroids)

    def head(self) -> Head:
        sums = torch.zeros(self.intent_count + 1, self.hidden.out_features)
        sums.index_add_(0, torch.from_numpy(self.labels), self._training_features())
        rows = torch.from_numpy(np.bincount(self.labels, minlength=len(sums))).clamp(min=1)
        self.centroids = (sums / rows[:, None])[:-1].to(self.backbone.device)
        return CentroidHead(to_dense(self.hidden), to_numpy(self.centroids))

    def scope_rule(self) -> ScopeRule:
        """Dropout stays on, as in the published runs: the median of clean distances would reject half."""
        assert self.centroids is not None
        known = torch.from_numpy(self.labels < self.intent_count)
        labels = torch.from_numpy(self.labels)[known]
        self.train()
        draws = [self._training_features()[known] for _ in range(min(2000 // len(labels) + 1, 5))]
        self.eval()
        own = torch.cat([(features - self.centroids.cpu()[labels]).norm(dim=1) for features in draws])
        dev = -to_numpy(self.dev.map(self)) if self.dev_examples else np.empty((0, self.intent_count))
        boundaries = Boundaries(own, labels.repeat(len(draws)), dev, self.dev_labels)
        with torch.enable_grad():
            train(
                boundaries, Schedule(50, 0.05, warm_up=0, clip=None, bf16=False), self.job.seed, "Boundaries"
            )
        return IntentThresholds(-to_numpy(boundaries.radii()))

    def _training_features(self) -> Tensor:
        def features(tokens: Tokens) -> Tensor:
            return self.features(self.backbone.vectors(tokens))

        with mixed_precision(self.backbone.device):
            return self.corpus.map(features).cpu()


def learn(network: type[Network], backbone: Backbone, job: Job, settings: OpenIntentSettings) -> Learned:
    objective = network(backbone, job, settings)
    objective.run()
    return objective.export()
