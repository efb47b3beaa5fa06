"""Jumper's rewards and losses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from meant.neural.jumper.network import Rollouts, Text, TorchNetwork
from meant.neural.jumper.settings import JumperSettings
from meant.neural.loop import Objective
from meant.runtime.jumper.network import WAIT

UNLABELLED = -1
_TOKENS_A_BATCH = 30_000
_LONGEST_POLICY_WEIGHTS = 3.0


class Lesson(NamedTuple):
    text: Text
    gold: list[int]
    """For each question: the right action, WAIT if it has no value, or UNLABELLED."""


class JumperObjective(Objective[list[Lesson]]):
    def __init__(
        self, network: TorchNetwork, lessons: Sequence[Lesson], held: Sequence[Lesson], warm_epochs: int
    ) -> None:
        super().__init__()
        self.network, self.settings = network, network.settings
        self.lessons, self.held, self.warm_epochs = lessons, held, warm_epochs
        self.epoch = 0

    def batches(self, random: np.random.Generator) -> list[list[Lesson]]:
        self.epoch += 1
        # Not by length: a batch of short texts would teach only haste, and one of long texts only patience.
        return self.batched([self.lessons[row] for row in random.permutation(len(self.lessons))])

    def loss(self, batch: list[Lesson]) -> Tensor:
        texts, gold = self.unzip(batch)
        lengths = gold.new_tensor([len(text) for text in texts])
        if self.epoch <= self.warm_epochs:
            rollouts = self.network.roll_out(texts, 1, jumping=False)
            losses = imitation(rollouts, lengths, gold, self.settings.haste)
        else:
            rollouts = self.network.roll_out(texts, self.settings.rollouts)
            rewards = self._rewards(rollouts, texts, gold)
            losses = reinforce(rollouts, rewards, self.settings)
            if self.settings.anchor:
                losses = losses + self.settings.anchor * imitation(
                    rollouts, lengths, gold, self.settings.haste
                )
        losses = losses + self.settings.supervision * value_entropy(rollouts, gold)
        return (losses * (gold != UNLABELLED)).sum() / len(batch)

    def after_step(self) -> None:
        self.network.policy.weight.renorm_(2, 0, _LONGEST_POLICY_WEIGHTS)

    def validate(self) -> dict[str, float]:
        figures = []
        for batch in self.batched(self.held):
            texts, gold = self.unzip(batch)
            rollouts = self.network.roll_out(texts, 1)
            each = (
                self._rewards(rollouts, texts, gold),
                rollouts.answers == gold[:, None],
                share_read(rollouts, texts),
            )
            figures.append(torch.cat(each, dim=1).transpose(1, 2)[gold != UNLABELLED])
        if not figures:
            return {}
        return dict(zip(("score", "accuracy", "read"), torch.cat(figures).mean(dim=0).tolist(), strict=True))

    def _rewards(self, rollouts: Rollouts, texts: Sequence[Text], gold: Tensor) -> Tensor:
        right = rollouts.answers == gold[:, None]
        return right.float() - self.settings.reading_cost * share_read(rollouts, texts)

    def unzip(self, batch: Sequence[Lesson]) -> tuple[list[Text], Tensor]:
        gold = torch.tensor([lesson.gold for lesson in batch], device=self.network.absent.device)
        return [lesson.text for lesson in batch], gold

    def batched(self, lessons: Sequence[Lesson]) -> list[list[Lesson]]:
        batches: list[list[Lesson]] = []
        tokens = 0
        for lesson in lessons:
            if not batches or len(batches[-1]) == self.settings.batch_size or tokens > _TOKENS_A_BATCH:
                batches.append([])
                tokens = 0
            batches[-1].append(lesson)
            tokens += sum(map(len, lesson.text))
        return batches


def share_read(rollouts: Rollouts, texts: Sequence[Text]) -> Tensor:
    """Of each text's tokens, as texts by rollouts by questions."""
    shares = np.zeros(rollouts.encoded.shape, np.float32)
    for row, text in enumerate(texts):
        counts = [len(piece) for piece in text[: len(shares)]]
        shares[: len(counts), row] = np.divide(counts, sum(map(len, text)))
    return (torch.from_numpy(shares).to(rollouts.counted.device)[..., None, None] * rollouts.counted).sum(0)


def returns(rollouts: Rollouts, rewards: Tensor, settings: JumperSettings) -> Tensor:
    """For each step: the final reward, plus the discounted rewards for waiting from there on."""
    ahead = torch.zeros_like(rollouts.actions, dtype=torch.float32)
    if settings.waiting_reward:
        ahead += settings.waiting_reward * (rollouts.counted & (rollouts.actions == WAIT))
        for step in reversed(range(len(ahead) - 1)):
            ahead[step] += settings.discount * ahead[step + 1]
    return rewards + ahead


def reinforce(rollouts: Rollouts, rewards: Tensor, settings: JumperSettings) -> Tensor:
    """Texts by questions. The baseline is the mean return of a text's own rollouts at that step."""
    gains = returns(rollouts, rewards, settings)
    advantages = gains - gains.mean(dim=2, keepdim=True)
    if settings.clip_advantage:
        advantages = advantages.clamp(min=0)
    taken = _of_actions(rollouts.log_policy, rollouts.actions)
    return -(advantages * rollouts.counted * taken).sum(dim=0).mean(dim=1)


def imitation(rollouts: Rollouts, lengths: Tensor, gold: Tensor, haste: float) -> Tensor:
    """Texts by questions: the cross-entropy of a reader who waits for the last piece, and then is right.

    It jumps before that with a small chance, `haste`, or REINFORCE would never get to try it.
    """
    steps = torch.arange(1, 1 + len(rollouts.encoded), device=lengths.device)[:, None]
    jumping = torch.where(steps == lengths, 1.0, haste / lengths)[..., None]
    waits = rollouts.log_policy[..., WAIT].mean(dim=2)
    jumps = _of_gold(rollouts.log_policy, gold).mean(dim=2)
    return -(torch.lerp(waits, jumps, jumping) * rollouts.encoded[..., None]).sum(dim=0)


def value_entropy(rollouts: Rollouts, gold: Tensor) -> Tensor:
    """Texts by questions: the gold value's cross-entropy among the values alone, averaged over steps."""
    log_policy, encoded = rollouts.log_policy, rollouts.encoded[..., None]
    entropy = (log_policy[..., WAIT + 1 :].logsumexp(dim=4) - _of_gold(log_policy, gold)).mean(dim=2)
    return (entropy * encoded).sum(dim=0) / encoded.sum(dim=0) * (gold > WAIT)


def _of_gold(log_policy: Tensor, gold: Tensor) -> Tensor:
    return _of_actions(log_policy, gold.clamp(min=0)[:, None].expand(log_policy.shape[:4]))


def _of_actions(log_policy: Tensor, actions: Tensor) -> Tensor:
    if log_policy.shape[2] == actions.shape[2]:
        return log_policy.gather(4, actions[..., None])[..., 0]
    return log_policy[:, :, 0].gather(3, actions.transpose(2, 3)).transpose(2, 3)
