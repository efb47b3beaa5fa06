"""The exported network against the torch one, and REINFORCE against the exact gradient."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from meant.neural.device import seeded
from meant.neural.jumper.network import Rollouts, TorchNetwork
from meant.neural.jumper.objective import reinforce, returns
from meant.neural.jumper.settings import JumperSettings
from meant.runtime.jumper.network import WAIT

PLAIN = JumperSettings(widths=3, filters=5, units=4, dropout=0, word_dropout=0, noise=0)
TEXT = [[2000 + 7 * step + token for token in range(1 + step % 4)] for step in range(11)]


@pytest.fixture
def build(questions_only):
    with seeded(0):
        words = questions_only.predictor.network.words
        yield lambda values, pieces, settings=PLAIN: TorchNetwork(words, values, pieces, settings)


@pytest.mark.parametrize("sharing", [False, True])
def test_the_export_gives_the_policy_and_the_slopes_of_torch(build, sharing):
    trained = build([3, 1], 1, replace(PLAIN, sharing=sharing)).eval()
    exported = trained.export()
    state, torch_state = np.zeros((1, 4), np.float32), None
    for piece, decisions in zip(TEXT, ([0, 0], [2, 0], [2, 1], [0, 1]), strict=False):
        features = trained.encode([piece, TEXT[3]])[:1]
        log_policy, torch_state = trained.control(features[None], torch_state, torch.tensor([[decisions]]))
        step = exported.step(exported.pool(exported.responses([piece])), state, np.array([decisions]))
        state, torch_state = step.state, torch_state.detach()
        assert np.allclose(torch.tensor(step.logits).log_softmax(2), log_policy[0, 0].detach(), atol=1e-4)

        taken = log_policy[0, 0, 0, 0, 2]
        (slope,) = torch.autograd.grad(taken, features)
        assert np.allclose(exported.slope(step, 0, 0, 2) * (1 - taken.exp().item()), slope[0], atol=1e-5)


@pytest.mark.parametrize("gold", [WAIT, 2])
def test_reinforce_follows_the_gradient_of_the_expected_reward(build, gold):
    network = build([2], 12)
    policy = network.roll_out([TEXT], 1, jumping=False).log_policy[:, 0, 0, 0].exp()
    waited = policy[:, WAIT].cumprod(0)
    expected = waited[-1] if gold == WAIT else (policy[:, gold] * waited / policy[:, WAIT]).sum()
    (exact,) = torch.autograd.grad(expected, network.policy.weight)

    rollouts = network.roll_out([TEXT], 50_000)
    rewards = (rollouts.answers == gold).float()
    (estimate,) = torch.autograd.grad(-reinforce(rollouts, rewards, PLAIN).sum(), network.policy.weight)
    assert rewards.mean().item() == pytest.approx(expected.item(), abs=0.01)
    assert (estimate - exact).norm() < 0.05 * exact.norm()


@pytest.mark.parametrize("sharing", [False, True])
def test_a_rollout_jumps_once_and_exploration_takes_only_real_actions(build, sharing):
    network = build([3, 1], 1, replace(PLAIN, exploration=1, sharing=sharing))
    rollouts = network.roll_out([TEXT, TEXT[:2]], 200)
    assert (rollouts.counted & (rollouts.actions != WAIT)).sum(0).max() == 1
    assert not rollouts.counted[2:, 1].any()
    assert rollouts.answers[1, :, 0].unique().tolist() == [0, 1, 2, 3]
    assert rollouts.answers[1, :, 1].unique().tolist() == [0, 1]


def test_waiting_earns_its_discounted_reward_and_the_baseline_goes_by_step():
    # One rollout waits twice and is right. The other jumps at once and is wrong.
    actions = torch.tensor([[WAIT, 2], [WAIT, WAIT], [1, WAIT]]).view(3, 1, 2, 1)
    counted = torch.tensor([[True, True], [True, False], [True, False]]).view(3, 1, 2, 1)
    rollouts = Rollouts(-torch.ones(3, 1, 1, 1, 3), actions, counted, None, None, None)
    rewards, settings = torch.tensor([[[1.0], [0.0]]]), replace(PLAIN, waiting_reward=0.05)
    assert returns(rollouts, rewards, settings).flatten().tolist() == pytest.approx([1.095, 0, 1.05, 0, 1, 0])
    assert reinforce(rollouts, rewards, settings).item() == pytest.approx((1.05 + 1) / 4)
    clipped = reinforce(rollouts, rewards, replace(settings, clip_advantage=True))
    assert clipped.item() == pytest.approx((1.095 + 1.05 + 1) / 4)
