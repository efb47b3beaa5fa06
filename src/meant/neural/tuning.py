"""What the objectives on a backbone share: their rows, their schedule and their export."""

import math
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from meant.core.arrays import Ints
from meant.core.dataset import Example
from meant.fitting.job import Job
from meant.fitting.validation.trial import Learned
from meant.neural.backbone import Backbone, Tokens, to_numpy
from meant.neural.corpus import Corpus
from meant.neural.export import check_export, export_encoder, probe
from meant.neural.loop import Objective, Schedule, batches_by_length, train, trainable
from meant.neural.settings import StoppingSettings, TuningSettings
from meant.runtime.classifying.blocks import EncoderBlock
from meant.runtime.classifying.calibration import SingleLabel
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.heads import Head
from meant.runtime.classifying.networks import Dense
from meant.runtime.classifying.scope import ScopeRule, TopScore
from meant.runtime.encoding.encoder import Encoder

_ROWS_TO_STOP_ON = 200  # with fewer, the best epoch is a matter of luck


def cosines(vectors: Tensor, others: Tensor) -> Tensor:
    """In fp32, since they are scaled up into logits."""
    with torch.autocast(vectors.device.type, enabled=False):
        return functional.normalize(vectors.float()) @ functional.normalize(others.float()).T


def to_dense(layer: nn.Linear) -> Dense:
    return Dense(to_numpy(layer.weight.T), to_numpy(layer.bias))


def label_columns(job: Job, examples: list[Example]) -> Ints:
    """Each example's first intent; out of scope is the column after the last intent."""
    columns = {intent: column for column, intent in enumerate(job.intents)}
    return np.array(
        [columns[each.intents[0]] if each.intents else len(columns) for each in examples], np.int64
    )


class Tuning(Objective[list[int]]):
    """A batch is positions in `corpus`."""

    usual_rate: ClassVar[float] = 1e-4
    """For an encoder 384 wide. A wider one takes a lower rate."""
    head_speed: ClassVar[float] = 20.0
    """New weights learn this many times faster than pretrained ones."""
    epoch_range: ClassVar[tuple[int, int]] = (5, 15)
    wanted_steps: ClassVar[int] = 1000
    """Within `epoch_range`, there are as many epochs as give this many steps."""

    def __init__(self, backbone: Backbone, job: Job, settings: TuningSettings) -> None:
        super().__init__()
        self.backbone, self.job, self.settings = backbone, job, settings
        self.intent_count = len(job.intents)
        self.texts = [example.text for example in job.data.examples]
        self.labels = label_columns(job, job.data.examples)
        self.corpus = self.read(self.texts)
        self.batch_size = min(settings.batch_size, max(len(self.texts) // 12, 16))
        self.curves: dict[str, list[float]] = {}

    def read(self, texts: list[str], keep: bool = True) -> Corpus:
        return Corpus(self.backbone, texts, self.settings.max_tokens, keep)

    def batches(self, random: np.random.Generator) -> list[list[int]]:
        return batches_by_length(self.corpus.lengths, self.batch_size, random)

    def parameter_groups(self, rate: float) -> list[dict[str, Any]]:
        pretrained = trainable(self.backbone)
        known = set(pretrained)
        new = [parameter for parameter in trainable(self) if parameter not in known]
        return [{"params": pretrained, "lr": rate}, {"params": new, "lr": rate * self.head_speed}]

    def schedule(self) -> Schedule:
        fewest, most = self.epoch_range
        wanted = math.ceil(self.wanted_steps * self.batch_size / len(self.texts))
        epochs = self.settings.epochs or min(max(wanted, fewest), most)
        rate = self.settings.learning_rate or self.usual_rate * (384 / self.backbone.token_width) ** 1.5
        return Schedule(epochs, rate)

    def run(self, title: str = "Training", work_in_all: float = 1.0) -> None:
        """Adds this run's figures to `curves`."""
        self.to(self.backbone.device)
        schedule = replace(self.schedule(), work_in_all=work_in_all)
        for name, figures in train(self, schedule, self.job.seed, title).items():
            self.curves.setdefault(name, []).extend(figures)

    def encoder(self) -> Encoder:
        return export_encoder(self.backbone, self.texts)


class Classifying(Tuning):
    """An objective whose own head is exported. Its loss, unless replaced, is the cross-entropy."""

    def __init__(self, backbone: Backbone, job: Job, settings: TuningSettings) -> None:
        super().__init__(backbone, job, settings)
        self.patience = None
        if isinstance(settings, StoppingSettings) and len(job.dev) >= _ROWS_TO_STOP_ON:
            self.patience = settings.patience
        self.dev_examples = [] if self.patience is None else job.dev
        self.dev = self.read([example.text for example in self.dev_examples])
        self.dev_labels = label_columns(job, self.dev_examples)

    @classmethod
    def learn(cls, backbone: Backbone, job: Job, settings: TuningSettings) -> Learned:
        objective = cls(backbone, job, settings)
        objective.run()
        return objective.export()

    def logits(self, vectors: Tensor) -> Tensor:
        """Texts by intents, and a last column for out of scope where the method has one."""
        raise NotImplementedError

    def head(self) -> Head:
        """`logits`, without torch."""
        raise NotImplementedError

    def scope_rule(self) -> ScopeRule:
        return TopScore()

    def forward(self, tokens: Tokens) -> Tensor:
        return self.logits(self.backbone.vectors(tokens)).float()

    def loss(self, batch: list[int]) -> Tensor:
        return functional.cross_entropy(
            self(self.corpus.take(batch)), self.backbone.tensor(self.labels[batch])
        )

    def validate(self) -> dict[str, float]:
        if not self.dev_examples:
            return {}
        best = to_numpy(self.dev.map(self))[:, : self.intent_count].argmax(axis=1)
        return {"score": float((best == self.dev_labels).mean())}

    def schedule(self) -> Schedule:
        usual = super().schedule()
        # Early on the rate is high and scores swing, so a lull there is no reason to stop.
        return replace(usual, patience=self.patience, least_epochs=usual.epochs // 2)

    def export(self) -> Learned:
        encoder = self.encoder()
        with torch.no_grad():
            head, scope_rule = self.head(), self.scope_rule()
        corpus = probe(self.backbone, self.texts)
        check_export(head.scores(encoder.encode(corpus.sequences)), corpus.map(self), "scores")
        uncalibrated = SingleLabel(1.0)
        return Learned(
            Classifier(self.intent_count, uncalibrated, scope_rule, [EncoderBlock(encoder, head)]),
            self.curves,
        )
