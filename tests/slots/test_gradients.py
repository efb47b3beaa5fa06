"""The slot network's hand-written backward pass, against finite differences."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp

from meant.fitting.slots.batching import Batch
from meant.fitting.slots.learning import LOGIT_DECAY, Learner
from meant.runtime.slots.tags import Label, TagSet

TAGS = TagSet([Label("from_city"), Label("to_city")], np.array([[True, True], [True, False]]))
GOLD = [[0, 1, 2, 0, 3], [3], [1, 1, 0]]


def random_batch(random):
    lengths = np.array([len(tags) for tags in GOLD])
    units = lengths.sum()
    return Batch(
        lengths=lengths,
        firsts=lengths.cumsum() - lengths,
        owners=np.arange(3).repeat(lengths),
        tags=np.concatenate(GOLD),
        intents=np.array([[True, False], [False, False], [False, True]]),
        expected=np.array([[False, False], [False, True], [True, False]]),
        states=random.normal(size=(units, 6)),
        features=np.arange(4),
        uses=sparse.csr_array(random.integers(2, size=(units, 4)).astype(float)),
        has_context=np.arange(units)[:, None] < 6,
    )


def loss(learner, batch):
    """The negative log likelihood over every valid path, plus the penalty on the logits."""
    scores = learner.gradients(batch)[0]
    biases = TAGS.biases(batch.intents, batch.expected, with_bonus=False) + learner.biases[-1].values
    total = LOGIT_DECAY / len(TAGS) * ((scores - biases[batch.owners]) ** 2).sum() / 2
    transitions = np.where(TAGS.follows, learner.transitions.values, -np.inf)
    for gold, own in zip(GOLD, np.split(scores, batch.firsts[1:]), strict=True):
        paths = np.array([gold, *product(range(len(TAGS)), repeat=len(gold))])
        previous = np.pad(paths[:, :-1], ((0, 0), (1, 0)))
        totals = (own[np.arange(len(gold)), paths] + transitions[previous, paths]).sum(axis=1)
        total += logsumexp(totals[1:]) - totals[0]
    return total


def test_every_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    shapes = SimpleNamespace(states=np.empty((1, 6)), known=range(4), intents=np.empty((1, 2)))
    learner, batch = Learner(shapes, TAGS, random), random_batch(random)
    mask = learner.masks.draw(len(batch.tags))
    learner.masks.draw = lambda count: mask
    parameters = list(learner.gradients(batch)[1])
    assert len(parameters) == 14
    for parameter in parameters:
        parameter.values = parameter.values + random.normal(0, 0.05, parameter.values.shape)

    for parameter, gradient in learner.gradients(batch)[1].items():
        start, step = parameter.values, 1e-7 * random.normal(size=gradient.shape)
        losses = []
        for sign in (1, -1):
            parameter.values = start + sign * step
            losses.append(loss(learner, batch))
        parameter.values = start
        assert (losses[0] - losses[1]) / 2 == pytest.approx((gradient * step).sum(), rel=1e-4)
