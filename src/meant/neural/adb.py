"""ADB (Zhang et al. 2021): a ball around each intent, whose radius is learned after the network."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from meant.core.arrays import Floats, Ints
from meant.neural.backbone import Tokens, to_numpy
from meant.neural.device import mixed_precision
from meant.neural.loop import Objective, Schedule, train
from meant.neural.open_intent import OpenIntentNetwork, known_f1
from meant.neural.tuning import to_dense
from meant.runtime.classifying.heads import Head
from meant.runtime.classifying.networks import CentroidHead, IntentThresholds
from meant.runtime.classifying.scope import ScopeRule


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


class Adb(OpenIntentNetwork):
    """Open if the text lies outside the ball around the nearest centroid."""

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
