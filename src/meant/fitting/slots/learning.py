"""Trains the slot network and its transitions by the chain's likelihood, with Adam."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from meant.core.arrays import Floats, Ints
from meant.core.progress import progress
from meant.fitting.slots.samples import STEP, Samples
from meant.runtime.slots import features
from meant.runtime.slots.chain import Chain
from meant.runtime.slots.network import SlotNetwork, intent_shares, neighbours
from meant.runtime.slots.tags import TagSet

_WIDTH = 128
_REACHES = (1, 2, 4)
_RATE = 4e-3
_PROJECTION_RATE = 0.4
_EMBEDDING_RATE = 3.0
_TRANSITION_RATE = 5.0
_DECAY = 0.1
_STATE_DROPOUT = 0.3
_HIDDEN_DROPOUT = 0.2
_FEATURE_DROPOUT = 0.33
_UNIT_DROPOUT = 0.05
_UNCASED_SHARE = 0.2
_INTENT_DROPOUT = 0.2
_OUTPUT_RATE = 0.6
_RARE = 50  # a word with this many uses is hidden half as often as a new one
_NEAR_SHARE = 0.3
_SHRINK = 0.005
_NOISE_ROWS = 4096


@dataclass
class _Weights:
    """An array that learns, with Adam's running means."""

    values: Floats
    rate: float = 1.0
    decay: float = 0.0

    def __post_init__(self) -> None:
        self._mean, self._square = np.zeros_like(self.values), np.zeros_like(self.values)

    def update(self, gradient: Floats, rate: float) -> None:
        """Spoils `gradient`. The means are kept unscaled, which saves passes over them."""
        self._mean *= 0.9
        self._mean += gradient
        gradient *= gradient
        gradient += 1e-10  # also keeps the slow subnormal numbers away
        self._square *= 0.99
        self._square += gradient
        np.divide(self._mean, np.sqrt(self._square, out=gradient), out=gradient)
        gradient *= rate * self.rate
        self.values -= gradient
        if self.decay:
            self.values *= 1 - rate * self.decay

    def update_rows(self, rows: Ints, gradient: Floats, rate: float) -> None:
        """Only these rows move, with no momentum. One that is seldom used moves less at first."""
        square = 0.99 * self._square[rows] + gradient * gradient
        self._square[rows] = square
        self.values[rows] -= rate * self.rate * gradient / np.sqrt(square + 1e-4)


class _Learner:
    def __init__(self, samples: Samples, tags: TagSet, random: np.random.Generator) -> None:
        self.samples, self.tags, self.random = samples, tags, random
        width = samples.states.shape[1]
        self.projection = _Weights(self._normal(width, _WIDTH, 0.5), _PROJECTION_RATE, _DECAY)
        self.embeddings = _Weights(_zeros(len(samples.known), _WIDTH), _EMBEDDING_RATE)
        self.intents = _Weights(_zeros(samples.intents.shape[1], _WIDTH), _EMBEDDING_RATE)
        self.kernels = [_Weights(self._normal(3 * _WIDTH, _WIDTH, 1), decay=_DECAY) for _ in _REACHES]
        self.traits = _traits(tags)
        self.output = _Weights(self._normal(_WIDTH, self.traits.shape[0], 0.1), _OUTPUT_RATE, _DECAY)
        self.biases = [_Weights(_zeros(size)) for size in [_WIDTH] * (len(_REACHES) + 1) + [len(tags)]]
        self.transitions = _Weights(_zeros(len(tags), len(tags)), _TRANSITION_RATE)
        words = samples.features[:, features.WORD]
        self.rarity = np.where(words > 0, _RARE / (_RARE + np.bincount(words)[words]), 1)
        # Drawing fresh masks would take longer than the network does.
        self.state_masks = (random.random((_NOISE_ROWS, width), np.float32) >= _STATE_DROPOUT).astype(np.int8)
        kept = random.random((_NOISE_ROWS, _WIDTH), np.float32) >= _HIDDEN_DROPOUT
        self.hidden_masks = kept / np.float32(1 - _HIDDEN_DROPOUT)

    def _normal(self, rows: int, columns: int, gain: float) -> Floats:
        return self.random.standard_normal((rows, columns), np.float32) * (gain / rows**0.5)

    def _mask(self, masks: Floats, count: int) -> Floats:
        return masks.take(self.random.integers(len(masks), size=count), axis=0)

    def step(self, texts: Ints, rate: float) -> None:
        samples = self.samples
        lengths = samples.bounds[texts + 1] - samples.bounds[texts]
        firsts = lengths.cumsum() - lengths
        owners = np.arange(len(texts)).repeat(lengths)
        units = np.arange(len(owners)) + (samples.bounds[texts] - firsts)[owners]
        states, rows, used = self._inputs(units, owners)
        told = samples.intents[texts] & (self.random.random((len(texts), 1)) >= _INTENT_DROPOUT)
        intents = intent_shares(told)
        wide = (self.random.random((len(texts), 1)) >= _NEAR_SHARE)[owners]
        states *= wide
        handicaps = self.tags.handicaps(self.tags.kinds_of(told) | ~told.any(axis=1, keepdims=True))

        hidden = states @ self.projection.values + used @ self.embeddings.values[rows]
        hidden += (intents @ self.intents.values + self.biases[0].values)[owners]
        gate = (hidden > 0) * self._mask(self.hidden_masks, len(units))
        hidden = np.vstack([hidden * gate, _zeros(1, _WIDTH)])
        layers = []
        for reach, kernel, bias in zip(_REACHES, self.kernels, self.biases[1:-1], strict=True):
            around = neighbours(owners, reach)
            window = hidden.take(around, axis=0).reshape(len(units), -1)
            added = window @ kernel.values + bias.values
            opened = ((added > 0) & wide) * self._mask(self.hidden_masks, len(units))
            hidden[:-1] += added * opened
            layers.append((kernel, bias, around, window, opened))
        output = self.output.values @ self.traits
        scores = hidden[:-1] @ output + self.biases[-1].values - handicaps[owners]

        error = self._chain_error(scores, samples.tags[units], lengths, rate)
        bias_error = error.sum(axis=0)
        error += _SHRINK / len(self.tags) * (scores + handicaps[owners] - self.biases[-1].values)
        gradient = error @ output.T
        self.output.update(hidden[:-1].T @ error @ self.traits.T, rate)
        self.biases[-1].update(bias_error, rate)
        for kernel, bias, around, window, opened in reversed(layers):
            error = gradient * opened
            back = np.vstack([error, _zeros(1, _WIDTH)]).take(around[:, ::-1], axis=0).reshape(len(units), -1)
            gradient += back @ kernel.values.reshape(3, _WIDTH, _WIDTH).swapaxes(1, 2).reshape(-1, _WIDTH)
            kernel.update(window.T @ error, rate)
            bias.update(error.sum(axis=0), rate)
        gradient *= gate
        self.projection.update(states.T @ gradient, rate)
        self.embeddings.update_rows(rows[1:], (used.T @ gradient)[1:], 10 * rate)
        of_text = np.add.reduceat(gradient, firsts)
        self.intents.update(intents.T @ of_text, rate)
        self.biases[0].update(of_text.sum(axis=0), rate)

    def _inputs(self, units: Ints, owners: Ints) -> tuple[Floats, Ints, sparse.csr_array]:
        """States, the embeddings' rows in use, and units by those rows: each with parts hidden at random."""
        samples, random = self.samples, self.random
        kept = samples.states.take(units, axis=0) * self._mask(self.state_masks, len(units))
        places = samples.features[units]
        uncased = (random.random(owners[-1] + 1) < _UNCASED_SHARE)[owners]
        places[uncased, features.SHAPE] = samples.uncased_shapes[units[uncased]]
        # Whole units are hidden too, so that context learns to find values that no example has.
        chance = random.random(len(units)) / self.rarity[units]
        unknown, blank = chance < _FEATURE_DROPOUT, chance < _UNIT_DROPOUT
        places[unknown, : features.SHAPE] = 0
        places[unknown | np.roll(unknown, -1), features.PAIR] = 0
        places[np.roll(unknown, 1), features.PREVIOUS] = 0
        places[np.roll(unknown, -1), features.NEXT] = 0
        unseen = (random.random(owners[-1] + 1) < _FEATURE_DROPOUT)[owners]
        places[unseen, features.SEEN :] = 0
        kept[blank] = 0
        rows, columns = np.unique(np.append(0, places), return_inverse=True)
        bounds = np.arange(0, places.size + 1, features.COLUMNS)
        used = sparse.csr_array(
            (np.ones(places.size, np.float32), columns[1:], bounds), (len(units), len(rows))
        )
        states = kept.astype(np.float32)
        states *= STEP / (1 - _STATE_DROPOUT)
        return states, rows, used

    def _chain_error(self, scores: Floats, tags: Ints, lengths: Ints, rate: float) -> Floats:
        """Moves the transitions, and gives the gradient of the scores."""
        weights = self.tags.follows * np.exp(self.transitions.values)
        chain = Chain(scores, lengths, weights)
        previous = np.roll(tags, 1)
        previous[lengths.cumsum() - lengths] = 0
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


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def learn(
    samples: Samples, tags: TagSet, steps: int, batch: int, random: np.random.Generator
) -> tuple[SlotNetwork, Floats]:
    """Gives the network and the transitions, after `steps` of `batch` texts each."""
    learner, count = _Learner(samples, tags, random), len(samples.intents)
    order = np.concatenate([random.permutation(count) for _ in range(steps * batch // count + 1)])
    with progress("Learning slots", steps) as advance:
        for step in range(steps):
            rate = _RATE * min((step + 1) / (0.05 * steps + 5), 1 - step / steps)
            learner.step(order[step * batch : (step + 1) * batch], rate)
            advance(1)
    return learner.network(), learner.transitions.values
