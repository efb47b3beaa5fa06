import logging
import math
import time

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.core.errors import UsageError
from meant.neural.device import seeded
from meant.neural.loop import Objective, Schedule, batches_by_length, train


class Walk(Objective):
    """Its weight rises at every step, and its scores are given in advance."""

    def __init__(self, scores=(), slope=-1.0, steps=2):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.scores, self.slope, self.steps, self.seen = scores, slope, steps, []

    def batches(self, random):
        return range(self.steps)

    def loss(self, batch):
        assert self.training
        return self.slope * self.weight

    def validate(self):
        assert not self.training
        self.seen.append(self.weight.item())
        return {"score": self.scores[len(self.seen) - 1]} if self.scores else {}


def test_stops_early_and_keeps_the_best_epoch():
    walk = Walk([0.1, 0.5, 0.4, 0.3, 0.9])
    curves = train(walk, Schedule(5, 0.1, patience=2), 0)
    assert curves["score"] == [0.1, 0.5, 0.4, 0.3]
    assert walk.weight.item() == walk.seen[1] < walk.seen[2]


def test_never_keeps_an_epoch_before_the_least():
    walk = Walk([0.9, 0.1, 0.2, 0.1])
    train(walk, Schedule(4, 0.1, least_epochs=2), 0)
    assert walk.weight.item() == walk.seen[2]


def test_keeps_the_last_epoch_without_a_score():
    walk = Walk()
    assert len(train(walk, Schedule(3, 0.1, patience=1), 0)["loss"]) == 3
    assert walk.weight.item() == walk.seen[-1]


def test_the_rate_rises_and_then_falls():
    factors = [Schedule(1, 1.0, warm_up=0.2).rate_factor(step, 10) for step in (0, 1, 2, 6, 10)]
    assert factors == [0.5, 1, 1, 0.5, 0]


def test_a_loss_that_is_no_number_ends_training_with_advice():
    with pytest.raises(UsageError, match=r"step 1.*learning_rate under 0\.1"):
        train(Walk(slope=math.nan), Schedule(1, 0.1), 0)


def test_forecasts_the_whole_job(caplog, monkeypatch):
    walk = Walk(steps=20)
    monkeypatch.setattr(walk, "after_step", lambda: clock.append(clock[-1] + 3))
    clock = [0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[-1])
    with caplog.at_level(logging.INFO, "meant"):
        train(walk, Schedule(2, 0.1, work_in_all=2.5), 0)
    assert "Training takes about 5 minutes" in caplog.text


def test_a_seed_leaves_the_callers_randomness_alone():
    before = torch.get_rng_state()
    with seeded(3):
        first = torch.rand(3)
    with seeded(3):
        assert torch.equal(first, torch.rand(3))
    assert torch.equal(before, torch.get_rng_state())


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 200), min_size=1, max_size=100), st.integers(1, 40))
def test_batches_hold_each_row_once(lengths, size):
    batches = batches_by_length(lengths, size, np.random.default_rng(0))
    assert sorted(position for batch in batches for position in batch) == list(range(len(lengths)))
    assert all(0 < len(batch) <= size for batch in batches)


def test_long_rows_keep_together():
    lengths = [5, 100] * 8
    for batch in batches_by_length(lengths, 4, np.random.default_rng(0)):
        assert len({lengths[position] for position in batch}) == 1
