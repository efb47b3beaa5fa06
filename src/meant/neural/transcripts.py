"""Pre-training that brings a recogniser's transcript and its clean text together (Chang and Chen 2022)."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from meant.core.text import is_blank
from meant.fitting.job import Job
from meant.neural.backbone import Backbone
from meant.neural.settings import TuningSettings
from meant.neural.tuning import Tuning, cosines

_TEMPERATURE = 0.1


def matching_loss(heard: Tensor, clean: Tensor) -> Tensor:
    """Each transcript must pick its own clean text out of the batch, and the other way round."""
    logits = cosines(heard, clean) / _TEMPERATURE
    own = torch.arange(len(logits), device=logits.device)
    return (functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)) / 2


class _Matching(Tuning):
    def __init__(self, backbone: Backbone, job: Job, settings: TuningSettings) -> None:
        super().__init__(backbone, job, settings)
        self.clean = self.read([example.clean or "" for example in job.data.examples])

    def loss(self, batch: list[int]) -> Tensor:
        return matching_loss(*(self.backbone.vectors(side.take(batch)) for side in (self.corpus, self.clean)))


def pretrain_on_transcripts(backbone: Backbone, job: Job, settings: TuningSettings, epochs: int) -> None:
    """Does nothing unless training rows have `clean`."""
    paired = [example for example in job.data.examples if not is_blank(example.clean or "")]
    if epochs and len(paired) > 1:
        pairs = replace(job, data=job.data.with_examples(paired))
        _Matching(backbone, pairs, replace(settings, epochs=epochs)).run("Pre-training")
