"""BIO tags. Tag 0 is outside any slot; `2k + 1` begins a slot with label `k`, and `2k + 2` continues it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meant.core.arrays import Bools, Floats, Ints
from meant.runtime.storage.part import Part


@dataclass(frozen=True)
class Label(Part, kind="slot-label"):
    """All that a tag says of a slot."""

    name: str
    entity: str | None = None
    role: str | None = None
    group: str | None = None

    @property
    def value_type(self) -> str:
        """Slots of one type take the same values."""
        return self.entity or self.name


@dataclass(eq=False, repr=False)
class TagSet(Part, kind="tag-set"):
    labels: list[Label]
    of_intent: Bools
    """Intents by labels: the slots that each intent has."""
    penalty: float = 3.0
    """Comes off the score of a slot that the intent lacks. Such a slot is found and then dropped: were it
    ruled out, its words would land in another slot."""
    bonus: float = 2.0
    """Is added, in prediction only, to the score of a slot that the bot has asked for."""

    def __len__(self) -> int:
        return 2 * len(self.labels) + 1

    @cached_property
    def follows(self) -> Bools:
        """Tags by next tags: the BIO rules. A text starts as if after tag 0."""
        tags = np.arange(len(self))
        labels = (tags - 1) // 2
        return (tags == 0) | (tags % 2 == 1) | (labels[:, None] == labels)

    def allowed(self, intents: Bools, expected: Bools | None = None) -> Bools:
        """Texts by labels: those of a text's intents, and the expected ones. With no intent, all."""
        allowed: Bools = (intents.astype(np.float32) @ self.of_intent > 0) | ~intents.any(
            axis=1, keepdims=True
        )
        return allowed if expected is None else allowed | expected

    def intents_with(self, labels: Sequence[int]) -> Bools:
        """For each intent, whether it has one of these labels."""
        return np.any(self.of_intent[:, labels], axis=1)

    def named(self, names: Iterable[str]) -> list[int]:
        """The labels that have one of these names."""
        wanted = set(names)
        return [number for number, label in enumerate(self.labels) if label.name in wanted]

    def biases(self, intents: Bools, expected: Bools | None = None, with_bonus: bool = True) -> Floats:
        """Texts by tags: the `penalty` and the `bonus`."""
        biases = np.zeros((len(intents), len(self)), np.float32)
        of_label = -self.penalty * ~self.allowed(intents, expected)
        if expected is not None and with_bonus:
            of_label += self.bonus * expected
        biases[:, 1::2] = biases[:, 2::2] = of_label
        return biases


def write_tags(tags: Ints, first: int, after: int, label: int) -> None:
    tags[first] = 2 * label + 1
    tags[first + 1 : after] = 2 * label + 2


def read_tags(tags: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """Each slot's first unit, the unit after its last, and its label. The tags must keep the BIO rules."""
    first = opening = 0
    for unit, tag in enumerate([*tags, 0]):
        if not opening or tag != opening + 1:
            if opening:
                yield first, unit, opening // 2
            first, opening = unit, tag
