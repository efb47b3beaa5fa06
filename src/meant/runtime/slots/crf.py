"""A linear-chain CRF over the units of many texts at once: tag probabilities, and the best tags."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import inf, log
from operator import itemgetter

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.runtime.slots.tags import read_tags

_FLOOR = -30.0  # with this far below the best tag, and no further, some path always survives float32
_UNLIKELY = 0.01  # no path through such a tag is any likelier than this

_Option = tuple[int, float]
"""A tag and its score."""
_Path = tuple[float, int, "_Path | None"]
"""Its total score, its last tag, and the path before that."""
_total = itemgetter(0)


class PackedOrder:
    """Orders units by their place in the text, longest text first: each step is one slice, unpadded."""

    def __init__(self, lengths: Ints) -> None:
        longest_first = np.argsort(-lengths, kind="stable")
        sizes = len(lengths) - np.bincount(lengths).cumsum()[:-1]
        edges = np.append(0, sizes.cumsum())
        ranks = np.arange(edges[-1]) - edges[:-1].repeat(sizes)
        self.order = (lengths.cumsum() - lengths)[longest_first][ranks] + np.arange(len(sizes)).repeat(sizes)
        """The units, step after step."""
        self.places = self.order.argsort()
        """Where each unit is in `order`."""
        slices = [slice(*pair) for pair in pairwise(edges.tolist())]
        self.opening = slices[0]
        self.links = [
            (slice(before.start, before.start + step.stop - step.start), step)
            for before, step in pairwise(slices)
        ]
        """Each later step's units, after the units that precede them."""


@lru_cache(maxsize=128)
def _single_order(length: int) -> PackedOrder:
    return PackedOrder(np.array([length]))


def _order_of(lengths: Ints) -> PackedOrder:
    """Laying out one short text would take as long as decoding it."""
    return _single_order(int(lengths[0])) if len(lengths) == 1 and lengths[0] <= 128 else PackedOrder(lengths)


@dataclass
class CRF:
    """A conditional random field. No text may be empty, and none changes the result for another."""

    scores: Floats
    """Units by tags."""
    lengths: Ints
    weights: Floats
    """Tags by next tags: the exponential of a transition's score, and 0 against the BIO rules."""

    def __post_init__(self) -> None:
        self._steps = steps = _order_of(self.lengths)
        odds = self.scores - self.scores.max(axis=1, keepdims=True)
        np.exp(np.maximum(odds, _FLOOR, out=odds), out=odds)

        # Forward and backward. `ahead` ends as each unit's odds times all that follows, scaled like `before`.
        ahead = odds.take(steps.order, axis=0)
        before = ahead.copy()
        totals = np.empty((len(odds), 1), odds.dtype)
        after = np.ones(odds.shape, odds.dtype)
        ones = after[:1].T
        for earlier, step in [(None, steps.opening), *steps.links]:
            here = before[step]
            here *= self.weights[0] if earlier is None else before[earlier].dot(self.weights)
            here /= here.dot(ones, out=totals[step])
        ahead /= totals
        for earlier, step in reversed(steps.links):
            ahead[earlier] *= ahead[step].dot(self.weights.T, out=after[earlier])
        self._before, self._ahead = before, ahead
        after *= before
        self.probabilities = after.take(steps.places, axis=0)
        """Units by tags."""

    def expected_transitions(self) -> Floats:
        """Tags by next tags, summed over the texts."""
        pairs = np.zeros_like(self.weights)
        for earlier, step in self._steps.links:
            pairs += self._before[earlier].T @ self._ahead[step]
        pairs[0] += self._ahead[self._steps.opening].sum(axis=0)
        return pairs * self.weights

    def best(self) -> list[int]:
        """Each unit's tag on its text's likeliest path, among the tags that are not unlikely there."""
        units, tags = likely = (self.probabilities > _UNLIKELY).nonzero()
        options: list[list[_Option]] = [[] for _ in range(len(self.scores))]
        for unit, tag, score in zip(units.tolist(), tags.tolist(), self.scores[likely].tolist(), strict=True):
            options[unit].append((tag, score))
        best: list[int] = []
        for length in self.lengths.tolist():
            best += _viterbi(options[len(best) : len(best) + length], self.weights.item)
        return best

    def slots(self) -> Iterator[tuple[int, int, int, float]]:
        """Each slot's first unit, the one after its last, its label and its probability.

        That is the least probability among its tags and its ending where it does.
        """
        tags, probability = self.best(), self.probabilities.item
        for first, after, label in read_tags(tags):
            going_on = probability(after % len(tags), 2 * label + 2)  # 0 at the start of a text
            least = min(map(probability, range(first, after), tags[first:after]))
            yield first, after, label, max(min(least, 1 - going_on), 0.0)


def _viterbi(options: list[list[_Option]], weight: Callable[[int, int], float]) -> list[int]:
    """Most units have one option, so plain Python is quicker here than arrays over every pair of tags."""
    paths: list[_Path] = [(0.0, 0, None)]
    for own in options:
        grown: list[_Path] = []
        for tag, score in own:
            highest, before = -inf, None
            for path in paths:
                if (odds := weight(path[1], tag)) and (total := path[0] + log(odds)) > highest:
                    highest, before = total, path
            if before:
                grown.append((highest + score, tag, before))
        paths = grown or [(0.0, 0, max(paths, key=_total))]  # any tag may be followed by "outside"
    _, tag, before = max(paths, key=_total)
    tags = []
    while before:
        tags.append(tag)
        _, tag, before = before
    return tags[::-1]
