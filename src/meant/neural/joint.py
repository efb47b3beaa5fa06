"""JointBERT (Chen et al. 2019): the intent and the slots from one encoder, under one loss."""

from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor
from torch.nn import functional

from meant.core.errors import UsageError
from meant.core.progress import log
from meant.fitting.job import Fit, Job
from meant.fitting.slots import fit_tagger
from meant.fitting.slots.calibration import PRIOR, fit_calibration
from meant.fitting.slots.privacy import Vocabulary
from meant.fitting.slots.rules import tagger_without_scorer
from meant.fitting.validation.trial import Learned, classifier_of
from meant.neural.backbone import Backbone
from meant.neural.finetune import Linear
from meant.neural.fit import fit_paper
from meant.neural.settings import JointSettings
from meant.neural.slots import Marks, SlotHead, read_marks
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.slots.confidence import SlotCalibration
from meant.runtime.slots.tagger import SlotTagger


class Joint(Linear):
    """Every epoch is run, since slots go on improving after the intents have stopped."""

    usual_rate = 2e-4
    epoch_range = (10, 25)
    settings: JointSettings

    def __init__(self, backbone: Backbone, job: Job, settings: JointSettings, marks: Marks) -> None:
        super().__init__(backbone, job, settings)
        self.slots = SlotHead(self.corpus, job.data.examples, marks, settings.crf)

    def loss(self, batch: list[int]) -> Tensor:
        """L = α CE_intent + β L_slot"""
        tokens = self.backbone(self.corpus.take(batch))
        logits = self.logits(self.backbone.pool(tokens)).float()
        intent = functional.cross_entropy(logits, self.backbone.tensor(self.labels[batch]))
        slots = self.slots.loss(tokens, batch)
        return self.settings.intent_weight * intent + self.settings.slot_weight * slots

    def tagger(self) -> SlotTagger | None:
        """A head that has learned nothing has no say in the slots."""
        tagger = self.slots.tagger()
        if not self.settings.intent_weight:
            tagger.tags = replace(tagger.tags, of_intent=np.ones_like(tagger.tags.of_intent))
        return tagger if self.settings.slot_weight else None


@dataclass
class _Learner:
    """Trains a model for each call, and calibrates slots on the rows that the first one has not seen."""

    job: Job
    marks: Marks
    calibration: SlotCalibration | None = None

    def __call__(self, backbone: Backbone, rows: Job, settings: JointSettings) -> Learned:
        objective = Joint(backbone, rows, settings, self.marks)
        objective.run()
        learned = objective.export()
        if head := objective.tagger():
            encoder, annotation = learned.classifier.encoder, self.marks.annotation
            assert isinstance(encoder, Encoder)
            tagger = replace(
                tagger_without_scorer(self.job, annotation, Vocabulary(encoder, annotation.locale)),
                tags=head.tags,
                layers=head.layers,
                scorer=head.scorer,
                transitions=head.transitions,
                bare_replies=None,  # the head has seen no value alone
            )
            if self.calibration is None:
                unseen = replace(rows, dev=[*self.job.dev, *self.job.data.examples])
                self.calibration = fit_calibration(tagger, unseen, encoder, PRIOR)
            learned.classifier.tagger = replace(tagger, calibration=self.calibration)
        return learned


def fit_joint(job: Job, settings: JointSettings) -> Fit:
    """With no spans to learn this is plain fine-tuning, and lookups and patterns still give slots."""
    marks = read_marks(job)
    if not settings.intent_weight:
        if not marks:
            raise UsageError("With intent_weight at 0 only slots are learned, and no example marks one.")
        log.warning("With intent_weight at 0, this model's intents mean nothing. Use only its slots.")
    fit = fit_paper(job, settings, _Learner(job, marks) if marks else Linear.learn)
    classifier = classifier_of(fit)
    assert isinstance(classifier.encoder, Encoder)
    if not marks:
        classifier.tagger = fit_tagger(job, classifier.encoder)
    return fit
