"""Trains the slot network and its transitions by the CRF's likelihood."""

import re
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from meant.core.arrays import Floats, Ints
from meant.core.progress import progress
from meant.fitting.slots.adam import Parameter
from meant.fitting.slots.batching import Batch, Collator, Masks
from meant.fitting.slots.samples import Samples
from meant.runtime.slots.crf import CRF
from meant.runtime.slots.network import SlotNetwork, neighbours, row_shares
from meant.runtime.slots.tags import TagSet

_WIDTH = 128
_DILATIONS = (1, 2, 4)
_RATE = 4e-3
_DECAY = 0.1
_DROPOUT = 0.2
_EXPECTED_RATE = 6
LOGIT_DECAY = 0.005  # pulls scores toward 0, which keeps confidences modest where examples are few


class _Layer(NamedTuple):
    """What the backward pass needs of a convolution."""

    kernel: Parameter
    bias: Parameter
    around: Ints
    window: Floats
    gate: Floats


Gradients = dict[Parameter, Floats]


class Learner:
    """The slot network's parameters, with its forward and backward pass."""

    def __init__(self, samples: Samples, tags: TagSet, random: np.random.Generator) -> None:
        def normal(rows: int, columns: int, gain: float) -> Floats:
            return random.standard_normal((rows, columns), np.float32) * (gain / rows**0.5)

        self.samples, self.tags, self.attributes = samples, tags, _attributes(tags)
        self.masks = Masks(_WIDTH, _DROPOUT, np.float32(1 / (1 - _DROPOUT)), random)
        self.projection = Parameter(normal(samples.states.shape[1], _WIDTH, 0.5), rate=0.4, decay=_DECAY)
        self.embeddings = Parameter(_zeros(len(samples.known), _WIDTH), rate=3)
        self.intents = Parameter(_zeros(samples.intents.shape[1], _WIDTH), rate=3)
        self.expected = Parameter(_zeros(len(tags.labels), _WIDTH), rate=_EXPECTED_RATE)
        self.kernels = [Parameter(normal(3 * _WIDTH, _WIDTH, 1), decay=_DECAY) for _ in _DILATIONS]
        self.output = Parameter(normal(_WIDTH, self.attributes.shape[0], 0.1), rate=0.6, decay=_DECAY)
        self.biases = [Parameter(_zeros(size)) for size in [_WIDTH] * (len(_DILATIONS) + 1) + [len(tags)]]
        self.transitions = Parameter(_zeros(len(tags), len(tags)), rate=5)

    def step(self, batch: Batch, rate: float) -> None:
        gradients = self.gradients(batch)[1]
        self.embeddings.update_rows(batch.features[1:], gradients.pop(self.embeddings)[1:], rate)
        for parameter, gradient in gradients.items():
            parameter.update(gradient, rate)
        self.transitions.values.clip(-5, 5, out=self.transitions.values)

    def gradients(self, batch: Batch) -> tuple[Floats, Gradients]:
        """The units' scores, and the gradients of the CRF's loss plus an L2 penalty on the logits.

        That of the embeddings has only the rows of `batch.features`.
        """
        intents, expected = row_shares(batch.intents), row_shares(batch.expected)
        of_text = intents @ self.intents.values + expected @ self.expected.values + self.biases[0].values
        summed = batch.states @ self.projection.values + batch.uses @ self.embeddings.values[batch.features]
        summed += of_text[batch.owners]
        gate = (summed > 0) * self.masks.draw(len(summed))
        hidden, layers = self._convolve(summed * gate, batch)
        output = self.output.values @ self.attributes
        logits = hidden @ output
        biases = self.tags.biases(batch.intents, batch.expected, with_bonus=False)
        scores = logits + (biases + self.biases[-1].values)[batch.owners]

        error, of_transitions = self._crf_gradients(scores, batch)
        gradients = {self.transitions: of_transitions, self.biases[-1]: error.sum(axis=0)}
        error += LOGIT_DECAY / len(self.tags) * logits
        gradients[self.output] = hidden.T @ error @ self.attributes.T
        gradient = error @ output.T
        for kernel, bias, around, window, own_gate in reversed(layers):
            error = gradient * own_gate
            transposed = kernel.values.reshape(3, _WIDTH, _WIDTH).swapaxes(1, 2).reshape(-1, _WIDTH)
            gradient += _windows(error, around[:, ::-1]) @ transposed
            gradients[kernel], gradients[bias] = window.T @ error, error.sum(axis=0)
        gradient *= gate
        by_text = np.add.reduceat(gradient, batch.firsts)
        return scores, gradients | {
            self.projection: batch.states.T @ gradient,
            self.embeddings: batch.uses.T @ gradient,
            self.intents: intents.T @ by_text,
            self.expected: expected.T @ by_text,
            self.biases[0]: by_text.sum(axis=0),
        }

    def _convolve(self, hidden: Floats, batch: Batch) -> tuple[Floats, list[_Layer]]:
        layers = []
        for dilation, kernel, bias in zip(_DILATIONS, self.kernels, self.biases[1:-1], strict=True):
            around = neighbours(batch.owners, dilation)
            window = _windows(hidden, around)
            added = window @ kernel.values + bias.values
            gate = ((added > 0) & batch.has_context) * self.masks.draw(len(added))
            hidden += added * gate
            layers.append(_Layer(kernel, bias, around, window, gate))
        return hidden, layers

    def _crf_gradients(self, scores: Floats, batch: Batch) -> tuple[Floats, Floats]:
        """Of the negative log likelihood, by the scores and by the transitions."""
        tags, weights = batch.tags, np.where(self.tags.follows, np.exp(self.transitions.values), 0)
        crf = CRF(scores, batch.lengths, weights)
        previous = np.roll(tags, 1)
        previous[batch.firsts] = 0
        of_transitions = crf.expected_transitions()
        np.subtract.at(of_transitions, (previous, tags), 1)
        error = crf.probabilities
        error[np.arange(len(tags)), tags] -= 1
        error[np.abs(error) < 1e-9] = 0  # their products would be subnormal
        return error, of_transitions

    def network(self) -> SlotNetwork:
        projection = self.projection.values / self.samples.std[:, None]
        first, *others = (bias.values for bias in self.biases)
        return SlotNetwork(
            projection=projection,
            known=self.samples.known,
            embeddings=self.embeddings.values.astype(np.float16),
            gazetteer=self.samples.gazetteer,
            intents=self.intents.values,
            dilations=list(_DILATIONS),
            kernels=[kernel.values for kernel in self.kernels],
            biases=[first - self.samples.mean @ projection, *others],
            output=self.output.values @ self.attributes,
            expected=self.expected.values,
        )


def _attributes(tags: TagSet) -> sparse.csr_array:
    """Attributes by tags. A tag's weights sum those of its attributes, so similar slots share weights."""
    of_tags: list[list[object]] = [["outside"]]
    for label in tags.labels:
        words = re.findall(r"[^\W_]+", f"{label.name} {label.entity or ''} {label.role or ''}".lower())
        shared = [label, *((word,) for word in dict.fromkeys(words))]
        of_tags += [[(place, label), place, *shared] for place in ("begins", "continues")]
    numbers: dict[object, int] = {}
    rows = [numbers.setdefault(attribute, len(numbers)) for attributes in of_tags for attribute in attributes]
    columns = np.arange(len(tags)).repeat([len(attributes) for attributes in of_tags])
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)))


def _windows(vectors: Floats, around: Ints) -> Floats:
    return np.vstack([vectors, _zeros(1, _WIDTH)]).take(around, axis=0).reshape(len(around), -1)


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def learn(
    samples: Samples, tags: TagSet, steps: int, batch: int, random: np.random.Generator
) -> tuple[SlotNetwork, Floats]:
    """Gives the network and the transitions, after `steps` of `batch` texts each."""
    learner, count = Learner(samples, tags, random), len(samples.intents)
    collator = Collator(samples, random)
    order = np.concatenate([random.permutation(count) for _ in range(steps * batch // count + 1)])
    # Products this small gain little from threads, and on a busy machine each would wait for its partner.
    with threadpool_limits(1), progress("Learning slots", steps) as advance:
        for step in range(steps):
            rate = _RATE * min((step + 1) / (0.05 * steps + 5), 1 - step / steps)
            learner.step(collator.collate(order[step * batch : (step + 1) * batch]), rate)
            advance(1)
    return learner.network(), learner.transitions.values
