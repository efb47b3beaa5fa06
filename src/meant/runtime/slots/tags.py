"""BIO tags. Tag 0 is outside any slot; `2k + 1` begins a slot of kind `k`, and `2k + 2` continues it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meant.core.arrays import Bools, Floats, Ints
from meant.runtime.storage.part import Part

_HANDICAP = 3.0


@dataclass(frozen=True)
class Kind(Part, kind="slot-kind"):
    """All that a tag says of a slot."""

    name: str
    entity: str | None = None
    role: str | None = None
    group: str | None = None


@dataclass(eq=False, repr=False)
class TagSet(Part, kind="tag-set"):
    kinds: list[Kind]
    of_intent: Bools
    """Intents by kinds: the slots that each intent has."""

    def __len__(self) -> int:
        return 2 * len(self.kinds) + 1

    @cached_property
    def follows(self) -> Bools:
        """Tags by next tags: the BIO rules. A text starts as if after tag 0."""
        tags = np.arange(len(self))
        kinds = (tags - 1) // 2
        return (tags == 0) | (tags % 2 == 1) | (kinds[:, None] == kinds)

    def kinds_of(self, intents: Bools) -> Bools:
        """Texts by kinds, for texts by intents."""
        return intents.astype(np.float32) @ self.of_intent > 0

    def handicaps(self, kinds: Bools) -> Floats:
        """Texts by tags, for texts by kinds: what comes off the score of a slot that the intent lacks.

        Such a slot is found and then dropped. Were it ruled out, its words would land in another slot.
        """
        tags = np.zeros((len(kinds), len(self)), np.float32)
        tags[:, 1::2] = tags[:, 2::2] = _HANDICAP * ~kinds
        return tags


def write_tags(tags: Ints, first: int, after: int, kind: int) -> None:
    tags[first] = 2 * kind + 1
    tags[first + 1 : after] = 2 * kind + 2


def read_tags(tags: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """Each slot's first unit, the unit after its last, and its kind. The tags must keep the BIO rules."""
    first = opening = 0
    for unit, tag in enumerate([*tags, 0]):
        if not opening or tag != opening + 1:
            if opening:
                yield first, unit, opening // 2
            first, opening = unit, tag
