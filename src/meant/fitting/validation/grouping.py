"""Rows in the order that lets a solve leave out each row, with its near-repeats, and each intent."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.fitting.rows import Rows
from meant.fitting.validation.held_out import HeldOut, held_out_of
from meant.fitting.validation.near_duplicates import twin_leaders

_LARGEST_GROUP = 0.35  # without a larger intent than this, little would be left


class Arranged(NamedTuple):
    rows: Rows
    twins: list[slice]
    intents: list[slice]

    def held_out(self, columns: Floats, positions: Ints) -> HeldOut:
        """Of the rows at `positions`, those that are a fair test."""
        fair = self.rows.testable[positions]
        return held_out_of(columns[fair], self.rows.targets[positions[fair]].toarray())

    def leaders(self) -> Ints:
        """The position of each row's first twin, which may be its own."""
        leaders = np.arange(len(self.rows))
        for twins in self.twins:
            leaders[twins] = twins.start
        return leaders

    def with_twins(self, positions: Ints) -> Ints:
        leaders = self.leaders()
        return np.flatnonzero(np.isin(leaders, leaders[positions]))

    def withheld(self, groups: int, share: float, seed: int) -> Ints:
        """Testable rows with all their twins, at random: so many `groups`, or at most that `share`."""
        leaders, sizes = np.unique(self.leaders()[self.rows.testable], return_counts=True)
        room = share * sizes.sum()
        chosen = np.random.default_rng(seed).permutation(np.flatnonzero(sizes <= room))[:groups]
        return self.with_twins(leaders[chosen[sizes[chosen].cumsum() <= room]])

    def members(self) -> Ints:
        """The positions in `intents`."""
        return np.array([row for group in self.intents for row in range(group.start, group.stop)], int)

    def strangers(self, columns: Floats) -> HeldOut:
        """`members`, scored with their whole intent left out, stand in for texts of unknown intents."""
        members = self.members()
        return self.held_out(np.where(self.rows.targets[members].toarray() > 0, 0, columns), members)


def arrange(rows: Rows) -> Arranged:
    rows = rows.take(np.argsort(rows.columns, kind="stable"))
    leaders = twin_leaders(rows)
    edges = np.flatnonzero(np.diff(np.sort(leaders), prepend=-1, append=-1)).tolist()
    bounds = np.searchsorted(rows.columns, np.arange(rows.targets.shape[1])).tolist()
    return Arranged(
        rows.take(np.argsort(leaders, kind="stable")),
        [slice(start, end) for start, end in pairwise(edges) if end - start > 1],
        [
            slice(start, end)
            for start, end in pairwise(bounds)
            if 0 < end - start <= _LARGEST_GROUP * len(rows)
        ],
    )


def folds(rows: Rows, count: int, seed: int) -> list[Ints]:
    """The testable rows, dealt out so that each fold has its share of every intent. None is empty.

    Twins stay together. Where they are most of an intent they are in no fold, for it cannot do without them.
    """
    by_intent = np.argsort(rows.columns, kind="stable")
    leaders = np.empty(len(rows), int)
    leaders[by_intent] = by_intent[twin_leaders(rows.take(by_intent))]
    sizes = np.bincount(leaders, minlength=len(rows))
    can_be_spared = (sizes > 0) & (2 * sizes <= np.bincount(rows.columns)[rows.columns] + 1)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(rows.testable & can_be_spared))
    ordered = shuffled[np.argsort(rows.columns[shuffled], kind="stable")]
    return [
        np.flatnonzero(np.isin(leaders, ordered[first::count])) for first in range(min(count, len(ordered)))
    ]
