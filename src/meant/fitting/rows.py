"""Examples as a solver takes them: distinct texts, each with its targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from meant.core.arrays import Bools, Floats, Ints
from meant.core.dataset import Example
from meant.core.text import canonical

NO_GROUP = -1
_BLOCK = 4096


@dataclass
class Rows:
    texts: list[str]
    """In `canonical` form."""
    targets: sparse.csr_array
    """Texts by intents, and a last column for out of scope."""
    testable: Bools
    """Real rows whose label has other examples: leaving one out is a fair test."""
    sample_weight: Floats
    """1 for a row that the user gave; lower for one that is less to be trusted."""
    groups: Ints
    """Rows with the same number are held out together. NO_GROUP is held out alone."""

    @classmethod
    def augmented(cls, texts: list[str], targets: sparse.csr_array, sample_weight: float = 1) -> Self:
        """Rows that no user gave, and that are never tested."""
        count = len(texts)
        weights = np.full(count, sample_weight, np.float32)
        return cls(texts, targets, np.zeros(count, bool), weights, np.full(count, NO_GROUP))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def labels(self) -> Ints:
        """The column of each row's main target."""
        blocks = range(0, max(len(self), 1), _BLOCK)  # SciPy's own argmax takes one row at a time
        return np.concatenate([self.targets[at : at + _BLOCK].toarray().argmax(axis=1) for at in blocks])

    @property
    def in_scope(self) -> Bools:
        return self.targets[:, :-1].sum(axis=1) > 0

    def take(self, positions: Ints) -> Self:
        return type(self)(
            [self.texts[position] for position in positions],
            self.targets[positions],
            self.testable[positions],
            self.sample_weight[positions],
            self.groups[positions],
        )

    def plus(self, more: "Rows") -> Self:
        """Adds augmented rows, which never count as tests and never overrule a real one."""
        taken = {text.casefold() for text in self.texts}
        more = more.take(np.flatnonzero([text.casefold() not in taken for text in more.texts]))
        return type(self)(
            self.texts + more.texts,
            sparse.vstack([self.targets, more.targets], format="csr"),
            np.pad(self.testable, (0, len(more))),
            np.append(self.sample_weight, more.sample_weight),
            np.append(self.groups, more.groups),
        )


def to_rows(examples: Sequence[Example], intents: Sequence[str]) -> Rows:
    """One row for each distinct text, with its mean target, grouped by template.

    A repeat that stayed in training would make its held-out copy score too high. Rows are sorted by text,
    so the order of a file changes nothing.
    """
    texts = [canonical(example.text) for example in examples]
    spellings = {text.casefold(): text for text in sorted(texts)}
    numbers = {key: number for number, key in enumerate(spellings)}
    owners = np.array([numbers[text.casefold()] for text in texts], int)
    columns = {intent: column for column, intent in enumerate(intents)}
    marked = [[columns[intent] for intent in example.intents] or [len(intents)] for example in examples]
    rows = owners.repeat([len(each) for each in marked])
    shares = (1 / np.bincount(owners)[rows]).astype(np.float32)
    cells = rows, np.array([column for each in marked for column in each], int)
    targets = sparse.csr_array((shares, cells), (len(spellings), len(intents) + 1))

    groups = np.full(len(spellings), NO_GROUP)
    templates: dict[tuple[object, str], int] = {}
    for row, example in zip(owners.tolist(), examples, strict=True):
        if example.template is not None:
            groups[row] = templates.setdefault((example.intent, example.template), row)

    untestable = (targets > 0).sum(axis=0) < 2
    testable = targets @ untestable.astype(np.float32) == 0
    return Rows(list(spellings.values()), targets, testable, np.ones(len(spellings), np.float32), groups)


def typical_size(sizes: Floats) -> float:
    """Given each intent's number of rows, that of the average row's intent."""
    return float(sizes @ sizes / max(sizes.sum(), 1))


def stratified_order(rows: Rows, seed: int) -> Ints:
    """All positions in a random order, of which any prefix holds the intents as evenly as it can."""
    shuffled = np.random.default_rng(seed).permutation(len(rows))
    intents = rows.labels[shuffled]
    by_intent = np.argsort(intents, kind="stable")
    turns = np.empty(len(rows), int)
    turns[by_intent] = np.arange(len(rows)) - np.searchsorted(intents[by_intent], intents[by_intent])
    return shuffled[np.argsort(turns, kind="stable")]
