"""The slot tagger of every method: any scorer of units, a chain over its scores, and the user's lexicon."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from meant.core.arrays import Bools, Floats, softmax
from meant.core.prediction import Slot
from meant.runtime.part import Part
from meant.runtime.slots.chain import Chain
from meant.runtime.slots.lexicon import Match, SlotLexicon
from meant.runtime.slots.offsets import Offsets
from meant.runtime.slots.precedence import Candidate, settle
from meant.runtime.slots.tags import Kind, TagSet
from meant.runtime.slots.units import Alignment, Units
from meant.runtime.tagger import Tagger

if TYPE_CHECKING:
    from tokenizers import Encoding


@dataclass
class Reading:
    """What a scorer may look at."""

    units: Units
    alignment: Alignment
    states: Sequence[Floats]
    """Each text's token states in the tagger's layers."""
    intents: Bools
    """Texts by intents: the best one, and any other at 0.5 or more."""
    matches: Sequence[Sequence[Match]]

    def projected(self, weights: Floats) -> Floats:
        """Every token's state times `weights`, as `alignment` numbers them, and then a row of zeros."""
        projected = np.zeros((sum(map(len, self.states)) + 1, weights.shape[1]), np.float32)
        done, waiting, size = 0, [], 0
        for position, states in enumerate(self.states, 1):
            waiting.append(states)
            size += len(states)
            if size >= 256 or position == len(self.states):  # few enough to be copied within the cache
                joined = np.concatenate(waiting) if waiting[1:] else states
                np.matmul(joined, weights, out=projected[done : done + size])
                done, waiting, size = done + size, [], 0
        return projected


class UnitScorer(Part):
    def scores(self, reading: Reading) -> Floats:
        """Units by tags, as logits."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class LinearScorer(UnitScorer, kind="linear-unit-scorer"):
    """A linear layer on the state of each unit's first token."""

    weights: Floats
    """State width by tags."""
    bias: Floats

    def scores(self, reading: Reading) -> Floats:
        return reading.projected(self.weights)[reading.alignment.first] + self.bias


@dataclass(eq=False, repr=False)
class SlotTagger(Tagger, kind="slot-tagger"):
    tags: TagSet
    lexicon: SlotLexicon | None
    by_letter: bool
    layers: list[int]
    scorer: UnitScorer | None = None
    """None where no example has a slot, and the lexicon finds them all."""
    transitions: Floats | None = None
    """Tags by next tags, added to the scores. A text starts as if after tag 0."""

    @cached_property
    def _weights(self) -> Floats:
        odds = 1 if self.transitions is None else np.exp(self.transitions)
        return (self.tags.follows * odds).astype(np.float32)

    @cached_property
    def _fillers(self) -> dict[int, list[int]]:
        """The entities that fill each kind."""
        fillers: dict[int, list[int]] = {}
        for index, entity in enumerate(self.lexicon.entities if self.lexicon else ()):
            for kind in entity.kinds or [~index]:
                fillers.setdefault(kind, []).append(index)
        return fillers

    @cached_property
    def _closed_by(self) -> dict[int, list[int]]:
        entities = self.lexicon.entities if self.lexicon else []
        return {kind: each for kind, each in self._fillers.items() if any(entities[at].closed for at in each)}

    @cached_property
    def _kinds(self) -> list[Kind]:
        """Negative places count back through the entities, as a Candidate's kind does."""
        entities = self.lexicon.entities if self.lexicon else []
        return self.tags.kinds + [Kind(entity.name) for entity in reversed(entities)]

    def tag(
        self,
        texts: Sequence[str],
        read: Sequence[str],
        tokens: Sequence["Encoding"],
        states: Sequence[Floats],
        probabilities: Floats,
    ) -> list[list[Slot]]:
        intents = probabilities >= 0.5
        intents[np.arange(len(texts)), probabilities.argmax(axis=1)] = True
        has_kind = self.tags.kinds_of(intents)
        units = Units(read, self.by_letter)
        matches = self.lexicon.matches(units) if self.lexicon else [[]] * len(read)

        found: list[list[Candidate]] = [[] for _ in read]
        scores = np.empty((0, 0), np.float32)
        if self.scorer and (has_kind.any() or any(matches)):
            scores = self.scorer.scores(Reading(units, units.align(tokens), states, intents, matches))
            scores -= self.tags.handicaps(has_kind)[units.owners]
            for owner, slot in self._decode(scores, units, has_kind):
                found[owner].append(slot)

        for row, own in enumerate(matches):
            if self.lexicon and (own or found[row]):
                choose = partial(_choose, scores, units, row)
                found[row] = settle(
                    read[row], found[row], own, self.lexicon, self._closed_by, has_kind[row], choose
                )
        return list(map(self._slots, texts, read, found))

    def _decode(self, scores: Floats, units: Units, has_kind: Bools) -> Iterable[tuple[int, Candidate]]:
        """The slots that their text's intent has, each with that text."""
        firsts, afters, kinds, confidences = Chain(scores, units.lengths, self._weights).slots()
        owners = units.owners[firsts]
        columns = units.starts[firsts], units.ends[afters - 1], kinds, confidences.astype(float).round(6)
        slots = map(Candidate, *(column.tolist() for column in columns))
        return compress(zip(owners.tolist(), slots, strict=True), has_kind[owners, kinds].tolist())

    def _slots(self, text: str, read: str, found: list[Candidate]) -> list[Slot]:
        offsets = Offsets(text, read) if found and text != read else None
        slots = []
        for start, end, index, confidence in found:
            kind = self._kinds[index]
            value = self.lexicon and self.lexicon.value(read[start:end], self._fillers.get(index, []))
            if offsets:
                start, end = offsets.in_text(start, end)
            surface = text[start:end]
            details = kind.entity, kind.role, kind.group
            slots.append(Slot(kind.name, start, end, surface, value or surface, confidence, *details))
        return slots


def _choose(scores: Floats, units: Units, row: int, match: Match, kinds: list[int]) -> tuple[int, float]:
    if len(kinds) == 1:
        return kinds[0], 1.0
    (first,), (after,) = units.covering(*np.array([[row], [match.start], [match.end]]))
    begins = 2 * np.array(kinds) + 1
    shares = softmax(scores[first, begins] + scores[first + 1 : after, begins + 1].sum(axis=0))
    return kinds[shares.argmax()], float(shares.max())
