"""Label embedding (Xie 2022): one encoder reads the text and the name of each label."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from meant.fitting.augmentation.label_names import label_words
from meant.fitting.job import Job
from meant.fitting.validation.trial import Learned
from meant.neural.backbone import Backbone, to_numpy
from meant.neural.finetune import Linear
from meant.neural.settings import LabelEmbeddingSettings, TuningSettings
from meant.neural.transcripts import pretrain_on_transcripts
from meant.neural.tuning import Classifying, cosines, to_dense
from meant.runtime.classifying.heads import Head, LinearHead
from meant.runtime.classifying.networks import AdditiveHead

_MOST_LABELS_A_STEP = 192
_FIRST_TEMPERATURE = 0.07


class _Fusing(Classifying):
    """Labels are read again at every step, so the gradient passes through both sides."""

    def __init__(self, backbone: Backbone, job: Job, settings: TuningSettings) -> None:
        super().__init__(backbone, job, settings)
        self.names = self.read(
            [job.descriptions.get(intent) or label_words(intent) for intent in job.intents]
        )
        self.open_label = nn.Parameter(0.3 * torch.randn(1, backbone.width))  # out of scope has no name
        self.random = np.random.default_rng(job.seed)
        self.read_labels: Tensor | None = None

    def fuse(self, texts: Tensor, labels: Tensor, columns: Tensor | slice) -> Tensor:
        """Texts by labels. `columns` says which labels these are."""
        raise NotImplementedError

    def label_vectors(self) -> Tensor:
        """Of every label, kept until the next step."""
        if self.read_labels is None:
            self.read_labels = torch.cat([self.names.map(self.backbone.vectors), self.open_label.detach()])
        return self.read_labels

    def after_step(self) -> None:
        self.read_labels = None

    def logits(self, vectors: Tensor) -> Tensor:
        return self.fuse(vectors, self.label_vectors(), slice(None))

    def loss(self, batch: list[int]) -> Tensor:
        """Among very many labels, a step sees the batch's own and a sample of the rest."""
        gold = self.labels[batch]
        sample = self.random.permutation(self.intent_count)[:_MOST_LABELS_A_STEP]
        columns = np.union1d([*sample, self.intent_count], gold)
        labels = torch.cat([self.backbone.vectors(self.names.take(columns[:-1])), self.open_label])
        logits = self.fuse(
            self.backbone.vectors(self.corpus.take(batch)), labels, self.backbone.tensor(columns)
        )
        return functional.cross_entropy(logits.float(), self.backbone.tensor(np.searchsorted(columns, gold)))

    def export(self) -> Learned:
        self.read_labels = None  # they may be of a later epoch than the one kept
        return super().export()


class Dot(_Fusing):
    """z_k = cos(t, l_k) / τ"""

    def __init__(self, backbone: Backbone, job: Job, settings: TuningSettings) -> None:
        super().__init__(backbone, job, settings)
        self.log_temperature = nn.Parameter(torch.tensor(math.log(_FIRST_TEMPERATURE)))

    def fuse(self, texts: Tensor, labels: Tensor, columns: Tensor | slice) -> Tensor:
        return cosines(texts, labels) / self.log_temperature.exp()

    def head(self) -> Head:
        weights = functional.normalize(self.label_vectors()).T / self.log_temperature.exp()
        return LinearHead(to_numpy(weights), np.zeros(self.intent_count + 1, np.float32))


class Add(_Fusing):
    """z_k = w · tanh(A (t + l_k) + a) + b_k"""

    def __init__(self, backbone: Backbone, job: Job, settings: TuningSettings) -> None:
        super().__init__(backbone, job, settings)
        self.mixer = nn.Linear(backbone.width, backbone.width)
        self.scorer = nn.Linear(backbone.width, 1, bias=False)
        self.bias = nn.Parameter(torch.zeros(self.intent_count + 1))

    def fuse(self, texts: Tensor, labels: Tensor, columns: Tensor | slice) -> Tensor:
        mixed = self.mixer(texts)[:, None] + functional.linear(labels, self.mixer.weight)
        return self.scorer(mixed.tanh())[..., 0] + self.bias[columns]

    def head(self) -> Head:
        labels = functional.linear(self.label_vectors(), self.mixer.weight)
        return AdditiveHead(to_dense(self.mixer), *map(to_numpy, (labels, self.scorer.weight[0], self.bias)))


_FUSIONS: dict[str, type[Classifying]] = {"dot": Dot, "add": Add, "none": Linear}


def learn(backbone: Backbone, job: Job, settings: LabelEmbeddingSettings) -> Learned:
    pretrain_on_transcripts(backbone, job, settings, settings.transcript_epochs)
    return _FUSIONS[settings.fusion].learn(backbone, job, settings)
