"""SNOiC (Kanwar et al. 2023): an open class, learned from soft labels and from noisy mixtures of texts."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from meant.core.arrays import Ints
from meant.fitting.job import Job
from meant.fitting.validation.trial import Learned
from meant.neural.backbone import Backbone, Tokens, to_numpy
from meant.neural.open_intent import OpenIntentNetwork, known_f1
from meant.neural.settings import SnoicSettings

_ENOUGH_INTENTS = 4


def soft_label_loss(logits: Tensor, labels: Tensor, relocation: float) -> Tensor:
    """KL(q ‖ p), where q has 1 − ρ on the gold class and ρ on the open one, which is the last."""
    targets = (1 - relocation) * functional.one_hot(labels, logits.shape[1]).float()
    targets[:, -1] += relocation
    return functional.kl_div(logits.log_softmax(dim=1), targets, reduction="batchmean")


def unlike_pairs(labels: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """The batch beside a shuffled copy, where the labels differ."""
    partners = random.permutation(len(labels))
    firsts = np.flatnonzero(labels != labels[partners])
    return firsts, partners[firsts]


def mix(tokens: Tokens, firsts: Tensor, seconds: Tensor, proportion: float) -> Tokens:
    """H' = λ H_i + (1 − λ) H_j, over the tokens of either text."""
    states = proportion * tokens.states[firsts] + (1 - proportion) * tokens.states[seconds]
    return Tokens(states, tokens.mask[firsts] | tokens.mask[seconds])


def add_noise(states: Tensor, additive: float, multiplicative: float) -> Tensor:
    """H'' = (1 + δ_mul U) ⊙ H' + δ_add N"""
    uniform = torch.empty_like(states).uniform_(-1, 1)
    return (1 + multiplicative * uniform) * states + additive * torch.randn_like(states)


class Snoic(OpenIntentNetwork):
    open_columns = 1
    usual_soft_weight = 0.9
    usually_pretrains = True
    settings: SnoicSettings

    def __init__(self, backbone: Backbone, job: Job, settings: SnoicSettings) -> None:
        super().__init__(backbone, job, settings)
        self.pretraining = False
        self.soft_weight = settings.soft_weight or self.usual_soft_weight
        self.random = np.random.default_rng(job.seed)

    def loss(self, batch: list[int]) -> Tensor:
        """L = γ L_soft + (1 − γ) L_mix"""
        if self.pretraining:
            return super().loss(batch)
        labels, weight = self.labels[batch], self.soft_weight
        entering_last = self.backbone(self.corpus.take(batch), stop=-1)
        logits = self._finish(entering_last)
        soft = soft_label_loss(logits, self.backbone.tensor(labels), self.settings.relocation)
        firsts, seconds = unlike_pairs(labels, self.random)
        if weight == 1 or not len(firsts):
            return weight * soft
        mixed = self._finish(self._outliers(entering_last, firsts, seconds))
        return weight * soft - (1 - weight) * mixed.log_softmax(dim=1)[:, -1].mean()

    def _outliers(self, tokens: Tokens, firsts: Ints, seconds: Ints) -> Tokens:
        settings, tensor = self.settings, self.backbone.tensor
        states, mask = mix(
            tokens, tensor(firsts), tensor(seconds), self.random.beta(settings.alpha, settings.alpha)
        )
        levels = np.array([settings.additive_noise, settings.multiplicative_noise])
        if settings.vary_noise:
            levels = levels * self.random.beta(2, 5, size=2)
        return Tokens(add_noise(states, *levels.tolist()), mask)

    def _finish(self, entering_last: Tokens) -> Tensor:
        return self.logits(self.backbone.pool(self.backbone(entering_last, start=-1))).float()

    def validate(self) -> dict[str, float]:
        if self.pretraining or not self.dev_examples:
            return super().validate()
        return {"score": known_f1(self.dev_labels, to_numpy(self.dev.map(self)).argmax(axis=1))}


class FewIntents(Snoic):
    """Two or three intents are told apart by so few features that long training wipes out the others, by
    which an open text would show. So it is short, and the mixtures weigh more.
    """

    usual_soft_weight = 0.3
    usually_pretrains = False
    epoch_range = (2, 30)
    wanted_steps = 130


def learn(backbone: Backbone, job: Job, settings: SnoicSettings) -> Learned:
    objective = (Snoic if len(job.intents) >= _ENOUGH_INTENTS else FewIntents)(backbone, job, settings)
    if objective.usually_pretrains if settings.pretrain is None else settings.pretrain:
        objective.pretraining = True
        objective.run("Pre-training")
        objective.pretraining = False
    objective.run()
    return objective.export()
