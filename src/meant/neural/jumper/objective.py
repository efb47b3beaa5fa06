"""Jumper's rewards and losses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from meant.core.arrays import Floats
from meant.neural.device import mixed_precision
from meant.neural.jumper.network import Rollouts, Text, TorchNetwork
from meant.neural.jumper.settings import JumperSettings
from meant.neural.loop import Objective
from meant.runtime.jumper.network import NO_ACTION, WAIT

UNLABELLED = -1
_PATIENCES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)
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
        if self.epoch <= self.warm_epochs:
            rollouts = self.network.roll_out(texts, 1, jumping=False)
            losses = imitation(rollouts, gold) - log_expected_reward(rollouts, gold)
        else:
            rollouts = self.network.roll_out(texts, self.settings.rollouts)
            losses = reinforce(rollouts, self._rewards(rollouts, texts, gold), self.settings)
        losses = losses + self.settings.supervision * sum(value_losses(rollouts, gold))
        return (losses * (gold != UNLABELLED)).sum() / len(batch)

    def after_step(self) -> None:
        self.network.policy.weight.renorm_(2, 0, _LONGEST_POLICY_WEIGHTS)

    def validate(self) -> dict[str, float]:
        if not self.held:
            return {}
        means = self._outcomes(self.held).nanmean(dim=(0, 2))
        return dict(zip(("score", "accuracy", "read"), means.tolist(), strict=True))

    @torch.no_grad()
    def patience(self, lessons: Sequence[Lesson]) -> Floats:
        """For each question, what to add to the logit of waiting, going by texts that it has not learned.

        A network is surer of its training texts than of new ones, so it learns to jump too soon.
        """
        bias = self.network.policy.bias.view(self.network.absent.shape)[:, WAIT]
        trained, rewards = bias.clone(), []
        with mixed_precision(bias.device):
            for extra in _PATIENCES:
                bias.copy_(trained + extra)
                rewards.append(self._outcomes(lessons)[:, 0].nan_to_num().cpu().numpy())
        bias.copy_(trained)
        gains = np.array(rewards) - rewards[0]
        sure_gains = gains.mean(axis=1) - gains.std(axis=1) / len(lessons) ** 0.5
        return np.take(_PATIENCES, sure_gains.argmax(axis=0))

    def _outcomes(self, lessons: Sequence[Lesson]) -> Tensor:
        """Texts by (reward, whether right, share read) by questions. NaN where there is no label."""
        outcomes = []
        for batch in self.batched(lessons):
            texts, gold = self.unzip(batch)
            rollouts = self.network.roll_out(texts, 1)
            right = rollouts.answers == gold[:, None]
            each = torch.cat(
                [self._rewards(rollouts, texts, gold), right, share_read(rollouts, texts)], dim=1
            )
            outcomes.append(each.masked_fill(gold[:, None] == UNLABELLED, torch.nan))
        return torch.cat(outcomes)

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
    entropy = -(rollouts.log_policy.exp() * rollouts.log_policy).sum(dim=4)
    return -((advantages * taken + settings.entropy * entropy) * rollouts.counted).sum(dim=0).mean(dim=1)


def imitation(rollouts: Rollouts, gold: Tensor) -> Tensor:
    """Texts by questions: the cross-entropy of a reader who waits for the last piece, and then is right.

    It teaches what a text that goes on looks like, which a policy that jumps at once would never find out.
    """
    log_policy = rollouts.log_policy
    taken = torch.where(
        rollouts.last[..., None], _of_gold(log_policy, gold)[:, :, 0], log_policy[:, :, 0, :, WAIT]
    )
    return -(taken * rollouts.encoded[..., None]).sum(dim=0)


def log_expected_reward(rollouts: Rollouts, gold: Tensor) -> Tensor:
    """Texts by questions: the exact log chance of ending on the gold value, from rollouts that never jump."""
    encoded = rollouts.encoded[..., None]
    waits = rollouts.log_policy[:, :, 0, :, WAIT] * encoded
    jumps = _of_gold(rollouts.log_policy, gold)[:, :, 0] + waits.cumsum(dim=0) - waits
    return torch.where(
        gold == WAIT, waits.sum(dim=0), jumps.masked_fill(~encoded, NO_ACTION).logsumexp(dim=0)
    )


def value_losses(rollouts: Rollouts, gold: Tensor) -> tuple[Tensor, Tensor]:
    """The gold value's cross-entropy among the values alone: averaged over steps, and at the last piece."""
    log_policy, encoded = rollouts.log_policy, rollouts.encoded[..., None]
    losses = (log_policy[..., WAIT + 1 :].logsumexp(dim=4) - _of_gold(log_policy, gold)).mean(dim=2)
    losses = losses * encoded * (gold > WAIT)
    return losses.sum(dim=0) / encoded.sum(dim=0), (losses * rollouts.last[..., None]).sum(dim=0)


def _of_gold(log_policy: Tensor, gold: Tensor) -> Tensor:
    return _of_actions(log_policy, gold.clamp(min=0)[:, None].expand(log_policy.shape[:4]))


def _of_actions(log_policy: Tensor, actions: Tensor) -> Tensor:
    if log_policy.shape[2] == actions.shape[2]:
        return log_policy.gather(4, actions[..., None])[..., 0]
    return log_policy[:, :, 0].gather(3, actions.transpose(2, 3)).transpose(2, 3)
