"""Rows in the order that lets one solve leave out each group of near-duplicates, and each class."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, Ints
from meant.fitting.rows import NO_GROUP, Rows
from meant.fitting.validation.held_out import HeldOut, held_out_of

_LARGEST_CLASS = 0.35  # without a larger intent than this, little would be left


class SortedRows(NamedTuple):
    rows: Rows
    """By intent, and within it by group. A group's number is the position of its first row."""
    groups: list[slice]
    """The groups of more than one row."""
    classes: list[slice]
    """The intents that can be left out."""

    def held_out(self, decisions: Floats, positions: Ints) -> HeldOut:
        """Of the rows at `positions`, those that are a fair test."""
        fair = self.rows.testable[positions]
        return held_out_of(decisions[fair], self.rows.targets[positions[fair]].toarray())

    def whole_groups(self, positions: Ints) -> Ints:
        return np.flatnonzero(np.isin(self.rows.groups, self.rows.groups[positions]))

    def validation_set(self, groups: int, share: float, seed: int) -> Ints:
        """Whole groups of testable rows, at random: so many `groups`, or at most that `share` of the rows."""
        firsts, sizes = np.unique(self.rows.groups[self.rows.testable], return_counts=True)
        room = share * sizes.sum()
        chosen = np.random.default_rng(seed).permutation(np.flatnonzero(sizes <= room))[:groups]
        return self.whole_groups(firsts[chosen[sizes[chosen].cumsum() <= room]])

    def class_members(self) -> Ints:
        """The positions in `classes`."""
        return np.array([row for each in self.classes for row in range(each.start, each.stop)], int)

    def class_held_out(self, decisions: Floats) -> HeldOut:
        """The leave-one-class-out scores of `class_members`. They stand in for texts of unknown intents."""
        members = self.class_members()
        return self.held_out(np.where(self.rows.targets[members].toarray() > 0, 0, decisions), members)


def sort_rows(rows: Rows) -> SortedRows:
    rows = rows.take(np.argsort(rows.labels, kind="stable"))
    own = np.arange(len(rows))
    keys = np.where(rows.groups == NO_GROUP, -1 - own, rows.groups * rows.targets.shape[1] + rows.labels)
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts[inverse], kind="stable")
    edges = np.flatnonzero(np.diff(firsts[inverse][order], prepend=-1, append=-1))
    bounds = np.searchsorted(rows.labels, np.arange(rows.targets.shape[1])).tolist()
    rows = rows.take(order)
    rows.groups = edges[:-1].repeat(np.diff(edges))
    return SortedRows(
        rows,
        [slice(start, end) for start, end in pairwise(edges.tolist()) if end - start > 1],
        [
            slice(start, end)
            for start, end in pairwise(bounds)
            if 0 < end - start <= _LARGEST_CLASS * len(rows)
        ],
    )


def stratified_folds(rows: Rows, count: int, seed: int) -> list[Ints]:
    """Splits the testable rows of `with_near_duplicates_grouped` into folds, none of them empty.

    A group stays together. One that is most of its intent is in no fold, for the intent needs it.
    """
    sizes = np.bincount(rows.groups, minlength=len(rows))
    can_be_spared = (sizes > 0) & (2 * sizes <= np.bincount(rows.labels)[rows.labels] + 1)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(rows.testable & can_be_spared))
    ordered = shuffled[np.argsort(rows.labels[shuffled], kind="stable")]
    return [
        np.flatnonzero(np.isin(rows.groups, ordered[first::count]))
        for first in range(min(count, len(ordered)))
    ]
