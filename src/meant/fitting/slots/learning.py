"""Trains the slot network and its transitions by the chain's likelihood."""

import re
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from meant.core.arrays import Floats, Ints
from meant.core.progress import progress
from meant.fitting.slots.adam import Weights
from meant.fitting.slots.batching import Batch, Dealer, Masks
from meant.fitting.slots.samples import Samples
from meant.runtime.slots.chain import Chain
from meant.runtime.slots.network import SlotNetwork, intent_shares, neighbours
from meant.runtime.slots.tags import TagSet

_WIDTH = 128
_REACHES = (1, 2, 4)
_RATE = 4e-3
_DECAY = 0.1
_DROPOUT = 0.2
_SHRINK = 0.005  # pulls scores toward 0, which keeps confidences modest where examples are few


class _Layer(NamedTuple):
    """What the backward pass needs of a convolution."""

    kernel: Weights
    bias: Weights
    around: Ints
    window: Floats
    gate: Floats


class _Learner:
    def __init__(self, samples: Samples, tags: TagSet, random: np.random.Generator) -> None:
        def normal(rows: int, columns: int, gain: float) -> Floats:
            return random.standard_normal((rows, columns), np.float32) * (gain / rows**0.5)

        self.samples, self.tags, self.traits = samples, tags, _traits(tags)
        self.masks = Masks(_WIDTH, _DROPOUT, np.float32(1 / (1 - _DROPOUT)), random)
        self.projection = Weights(normal(samples.states.shape[1], _WIDTH, 0.5), rate=0.4, decay=_DECAY)
        self.embeddings = Weights(_zeros(len(samples.known), _WIDTH), rate=3)
        self.intents = Weights(_zeros(samples.intents.shape[1], _WIDTH), rate=3)
        self.kernels = [Weights(normal(3 * _WIDTH, _WIDTH, 1), decay=_DECAY) for _ in _REACHES]
        self.output = Weights(normal(_WIDTH, self.traits.shape[0], 0.1), rate=0.6, decay=_DECAY)
        self.biases = [Weights(_zeros(size)) for size in [_WIDTH] * (len(_REACHES) + 1) + [len(tags)]]
        self.transitions = Weights(_zeros(len(tags), len(tags)), rate=5)

    def step(self, batch: Batch, rate: float) -> None:
        intents = intent_shares(batch.intents)
        summed = batch.states @ self.projection.values + batch.uses @ self.embeddings.values[batch.features]
        summed += (intents @ self.intents.values + self.biases[0].values)[batch.owners]
        gate = (summed > 0) * self.masks.draw(len(summed))
        hidden, layers = self._convolve(summed * gate, batch)

        gradient = self._learn_output(hidden, batch, rate)
        for kernel, bias, around, window, own_gate in reversed(layers):
            error = gradient * own_gate
            turned = kernel.values.reshape(3, _WIDTH, _WIDTH).swapaxes(1, 2).reshape(-1, _WIDTH)
            gradient += _windows(error, around[:, ::-1]) @ turned
            kernel.update(window.T @ error, rate)
            bias.update(error.sum(axis=0), rate)
        gradient *= gate
        self.projection.update(batch.states.T @ gradient, rate)
        self.embeddings.update_rows(batch.features[1:], (batch.uses.T @ gradient)[1:], rate)
        of_text = np.add.reduceat(gradient, batch.firsts)
        self.intents.update(intents.T @ of_text, rate)
        self.biases[0].update(of_text.sum(axis=0), rate)

    def _convolve(self, hidden: Floats, batch: Batch) -> tuple[Floats, list[_Layer]]:
        layers = []
        for reach, kernel, bias in zip(_REACHES, self.kernels, self.biases[1:-1], strict=True):
            around = neighbours(batch.owners, reach)
            window = _windows(hidden, around)
            added = window @ kernel.values + bias.values
            gate = ((added > 0) & batch.sees_far) * self.masks.draw(len(added))
            hidden += added * gate
            layers.append(_Layer(kernel, bias, around, window, gate))
        return hidden, layers

    def _learn_output(self, hidden: Floats, batch: Batch, rate: float) -> Floats:
        """Gives the gradient of `hidden`."""
        output = self.output.values @ self.traits
        scores = hidden @ output
        kinds = self.tags.kinds_of(batch.intents) | ~batch.intents.any(axis=1, keepdims=True)
        of_text = self.biases[-1].values - self.tags.handicaps(kinds)
        error = self._chain_error(scores + of_text[batch.owners], batch, rate)
        self.biases[-1].update(error.sum(axis=0), rate)
        error += _SHRINK / len(self.tags) * scores
        self.output.update(hidden.T @ error @ self.traits.T, rate)
        return error @ output.T

    def _chain_error(self, scores: Floats, batch: Batch, rate: float) -> Floats:
        """Moves the transitions, and gives the gradient of the scores."""
        tags, weights = batch.tags, np.where(self.tags.follows, np.exp(self.transitions.values), 0)
        chain = Chain(scores, batch.lengths, weights)
        previous = np.roll(tags, 1)
        previous[batch.firsts] = 0
        surplus = chain.expected_transitions()
        np.subtract.at(surplus, (previous, tags), 1)
        self.transitions.update(surplus, rate)
        self.transitions.values.clip(-5, 5, out=self.transitions.values)
        error = chain.probabilities
        error[np.arange(len(tags)), tags] -= 1
        error[np.abs(error) < 1e-9] = 0  # their products would be subnormal
        return error

    def network(self) -> SlotNetwork:
        projection = self.projection.values / self.samples.spread[:, None]
        first, *others = (bias.values for bias in self.biases)
        return SlotNetwork(
            projection=projection,
            known=self.samples.known,
            embeddings=self.embeddings.values.astype(np.float16),
            gazetteer=self.samples.gazetteer,
            intents=self.intents.values,
            reaches=list(_REACHES),
            kernels=[kernel.values for kernel in self.kernels],
            biases=[first - self.samples.mean @ projection, *others],
            output=self.output.values @ self.traits,
        )


def _traits(tags: TagSet) -> sparse.csr_array:
    """Traits by tags. A tag's weights are the sum of its traits', so a rare slot learns from its like."""
    of_tags: list[list[object]] = [["outside"]]
    for kind in tags.kinds:
        words = re.findall(r"[^\W_]+", f"{kind.name} {kind.entity or ''} {kind.role or ''}".lower())
        shared = [kind, *((word,) for word in dict.fromkeys(words))]
        of_tags += [[(place, kind), place, *shared] for place in ("begins", "continues")]
    numbers: dict[object, int] = {}
    rows = [numbers.setdefault(trait, len(numbers)) for traits in of_tags for trait in traits]
    columns = np.arange(len(tags)).repeat([len(traits) for traits in of_tags])
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)))


def _windows(vectors: Floats, around: Ints) -> Floats:
    return np.vstack([vectors, _zeros(1, _WIDTH)]).take(around, axis=0).reshape(len(around), -1)


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def learn(
    samples: Samples, tags: TagSet, steps: int, batch: int, random: np.random.Generator
) -> tuple[SlotNetwork, Floats]:
    """Gives the network and the transitions, after `steps` of `batch` texts each."""
    learner, count = _Learner(samples, tags, random), len(samples.intents)
    dealer = Dealer(samples, random)
    order = np.concatenate([random.permutation(count) for _ in range(steps * batch // count + 1)])
    # Products this small gain little from threads, and on a busy machine each would wait for its partner.
    with threadpool_limits(1), progress("Learning slots", steps) as advance:
        for step in range(steps):
            rate = _RATE * min((step + 1) / (0.05 * steps + 5), 1 - step / steps)
            learner.step(dealer.deal(order[step * batch : (step + 1) * batch]), rate)
            advance(1)
    return learner.network(), learner.transitions.values
