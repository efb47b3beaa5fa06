"""The objective of `best`: each text's vector is drawn to its intent's anchor, and off the others."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from meant.fitting.augmentation.label_names import label_examples
from meant.fitting.job import Job
from meant.neural.backbone import Backbone
from meant.neural.device import mixed_precision, seeded
from meant.neural.mishearing import Mishearing
from meant.neural.settings import BestSettings
from meant.neural.slots import Marks, SlotHead
from meant.neural.tuning import Tuning, cosines
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.slots.tagger import SlotTagger

_SCALE = 16.0
_FLOOR = 0.3
_ROWS_AN_ANCHOR = 20
_ENOUGH_SLOT_ROWS = 2000  # made-up rows fill small data up to this
_SWAPS_A_ROW = 3


def anchor_loss(likeness: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy on scaled cosines. A fixed cosine is the class of texts that have no intent."""
    targets = torch.cat([targets, (targets.sum(dim=1, keepdim=True) == 0).float()], dim=1)
    logits = _SCALE * functional.pad(likeness, (0, 1), value=_FLOOR)
    return functional.cross_entropy(logits, targets / targets.sum(dim=1, keepdim=True))


class Anchors(Tuning):
    head_speed = 10.0
    epoch_range = (4, 10)
    wanted_steps = 600

    def __init__(self, backbone: Backbone, job: Job, settings: BestSettings, marks: Marks | None) -> None:
        super().__init__(backbone, job, settings)
        vocabulary = backbone.tokenizer.get_vocab()
        random = np.random.default_rng(job.seed)
        self.noise = Mishearing(vocabulary, settings.noise, random) if settings.noise else None
        self.slots = SlotHead(self.corpus, job.data.examples, marks, crf=True) if marks else None
        self.anchors = nn.Parameter(self._centroids())

    def _centroids(self) -> Tensor:
        """Anchors start where the pretrained encoder puts their intents, so tuning need not move it far."""
        sums = torch.zeros(self.intent_count + 1, self.backbone.width)
        texts: dict[int, list[str]] = {}
        for example, label in zip(self.job.data.examples, self.labels.tolist(), strict=True):
            texts.setdefault(label, []).append(example.text)
        sample = [
            (label, text) for label, own in texts.items() for text in own[:: len(own) // _ROWS_AN_ANCHOR + 1]
        ]
        with mixed_precision(self.backbone.device):
            vectors = self.read([text for _, text in sample], keep=False).map(self.backbone.eval().vectors)
        sums.index_add_(0, torch.tensor([label for label, _ in sample]), functional.normalize(vectors).cpu())
        return functional.normalize(sums[:-1])

    def loss(self, batch: list[int]) -> Tensor:
        targets = self.job.targets([self.job.data.examples[position] for position in batch])
        tokens = self.backbone(self.corpus.take(batch, self.noise))
        loss = anchor_loss(cosines(self.backbone.pool(tokens), self.anchors), self.backbone.tensor(targets))
        return loss + self.slots.loss(tokens, batch) if self.slots else loss


class AnchorsAndSlots(Anchors):
    """Slots take longer to learn than intents."""

    usual_rate = 2e-4
    epoch_range = (6, 12)
    wanted_steps = 1000


class Tuned(NamedTuple):
    encoder: Encoder
    tagger: SlotTagger | None
    curves: dict[str, list[float]]


def tune(source: str, job: Job, settings: BestSettings, marks: Marks | None, work_in_all: float) -> Tuned:
    """Labels' names are learned as examples, and so are examples with other values in their slots."""
    examples = [*job.data.examples, *label_examples(job)]
    if marks:
        spanned = sum(bool(example.slots) for example in examples)
        examples += marks.augmented(job, min(_SWAPS_A_ROW * spanned, _ENOUGH_SLOT_ROWS - len(examples)))
    grown = replace(job, data=job.data.with_examples(examples))
    with seeded(job.seed):
        backbone = Backbone.load(source, settings.layers)
        objective = (AnchorsAndSlots if marks else Anchors)(backbone, grown, settings, marks)
        objective.run(work_in_all=work_in_all)
    backbone.blend(settings.blend)
    return Tuned(objective.encoder(), objective.slots.tagger() if objective.slots else None, objective.curves)
