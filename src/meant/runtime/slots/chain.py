"""A linear chain over the units of many texts at once: tag probabilities, and the best tags."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.runtime.slots.tags import read_tags

_FLOOR = -30.0  # with this far below the best tag, and no further, some path always survives float32
_VITERBI_CELLS = 1 << 21


class Steps:
    """Orders units by their place in the text, longest text first: each step is one slice, unpadded."""

    def __init__(self, lengths: Ints) -> None:
        longest_first = np.argsort(-lengths, kind="stable")
        sizes = len(lengths) - np.bincount(lengths).cumsum()[:-1]
        edges = np.append(0, sizes.cumsum())
        ranks = np.arange(edges[-1]) - edges[:-1].repeat(sizes)
        self.order = (lengths.cumsum() - lengths)[longest_first][ranks] + np.arange(len(sizes)).repeat(sizes)
        """The units, step after step."""
        slices = [slice(*pair) for pair in pairwise(edges.tolist())]
        self.opening = slices[0]
        self.links = [
            (slice(before.start, before.start + step.stop - step.start), step)
            for before, step in pairwise(slices)
        ]
        """Each later step's units, after the units that precede them."""

    def restore(self, ordered: Floats) -> Floats:
        restored = np.empty_like(ordered)
        restored[self.order] = ordered
        return restored


@lru_cache(maxsize=128)
def _lone_steps(length: int) -> Steps:
    return Steps(np.array([length]))


def _steps_of(lengths: Ints) -> Steps:
    """Laying out one short text would take as long as decoding it."""
    return _lone_steps(int(lengths[0])) if len(lengths) == 1 and lengths[0] <= 128 else Steps(lengths)


class Found(NamedTuple):
    """Slots, as ranges of units."""

    firsts: Ints
    afters: Ints
    kinds: Ints
    confidences: Floats


@dataclass
class Chain:
    """A conditional random field. No text may be empty, and none changes the result for another."""

    scores: Floats
    """Units by tags."""
    lengths: Ints
    weights: Floats
    """Tags by next tags: the exponential of a transition's score, and 0 against the BIO rules."""

    def __post_init__(self) -> None:
        self._steps = steps = _steps_of(self.lengths)
        odds = self.scores - self.scores.max(axis=1, keepdims=True)
        self._odds = np.exp(np.maximum(odds, _FLOOR, out=odds), out=odds)

        # Forward and backward. `ahead` ends as each unit's odds times all that follows, scaled like `before`.
        ahead = odds[steps.order]
        before = ahead.copy()
        totals = np.empty((len(odds), 1), odds.dtype)
        ones = np.ones((odds.shape[1], 1), odds.dtype)
        for earlier, step in [(None, steps.opening), *steps.links]:
            here = before[step]
            here *= self.weights[0] if earlier is None else before[earlier].dot(self.weights)
            here /= here.dot(ones, out=totals[step])
        ahead /= totals
        after = np.ones_like(before)
        for earlier, step in reversed(steps.links):
            ahead[earlier] *= ahead[step].dot(self.weights.T, out=after[earlier])
        self._before, self._ahead, self._totals = before, ahead, totals
        after *= before
        self.probabilities = steps.restore(after)
        """Units by tags."""

    def expected_transitions(self) -> Floats:
        """Tags by next tags, summed over the texts."""
        pairs = np.zeros_like(self.weights)
        for earlier, step in self._steps.links:
            pairs += self._before[earlier].T @ self._ahead[step]
        pairs[0] += self._ahead[self._steps.opening].sum(axis=0)
        return pairs * self.weights

    @cached_property
    def best(self) -> Ints:
        """Each unit's tag on its text's most probable path."""
        tags = self.probabilities.argmax(axis=1)
        # A path with over half of all the probability is the best one. Only other texts need Viterbi.
        firsts = self.lengths.cumsum() - self.lengths
        units = np.arange(len(tags))
        previous = tags[units - 1]
        previous[firsts] = 0
        shares = self._odds[units, tags] * self.weights[previous, tags]
        logs = np.log(shares / self._steps.restore(self._totals)[:, 0] + 1e-37)
        logs[shares == 0] = -np.inf
        doubtful = np.add.reduceat(logs, firsts) <= np.log(0.5)
        if doubtful.any():
            again = doubtful.repeat(self.lengths)
            tags[again] = _viterbi(self._odds[again], self.lengths[doubtful], self.weights)
        return tags

    def slots(self) -> Found:
        """A slot's confidence is the least probability among its tags and its ending where it does."""
        firsts, afters, kinds = read_tags(self.best)
        chosen = self.probabilities[np.arange(len(self.best)), self.best]
        least = np.minimum.reduceat(np.where(self.best > 0, chosen, 1), firsts)
        going_on = self.probabilities[afters % len(chosen), 2 * kinds + 2]  # 0 at the start of a text
        return Found(firsts, afters, kinds, np.maximum(np.minimum(least, 1 - going_on), 0))


def _viterbi(odds: Floats, lengths: Ints, weights: Floats) -> Ints:
    steps = _steps_of(lengths)
    best = odds[steps.order]
    best[steps.opening] *= weights[0]
    rows = _VITERBI_CELLS // weights.size + 1
    for earlier, step in steps.links:
        before, here = best[earlier], best[step]
        before /= before.max(axis=1, keepdims=True)
        live = before.any(axis=0)
        for row in range(0, len(here), rows):
            part = slice(row, row + rows)
            here[part] *= (before[part, live, None] * weights[live]).max(axis=1)
    path = best.argmax(axis=1)
    for earlier, step in reversed(steps.links):
        path[earlier] = (best[earlier] * weights.T[path[step]]).argmax(axis=1)
    tags = np.empty_like(path)
    tags[steps.order] = path
    return tags
