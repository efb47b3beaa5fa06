"""Chooses between the tagger's slots and the lexicon's matches. docs/guides/slots.md states these rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from meant.core.arrays import Bools
from meant.runtime.slots.lexicon import Match, SlotLexicon, Strength
from meant.runtime.storage.part import Part


class Candidate(NamedTuple):
    """A slot, with offsets into the text's `canonical` form."""

    start: int
    end: int
    label: int
    """A place in the tag set, or `~entity` for an entity that no example marks."""
    confidence: float
    probability: float = 0.0
    """The CRF's own, which settles conflicts, so that calibration changes no slot."""


Chooser = Callable[[int, int, list[int]], tuple[int, float]]
"""Picks one of several labels for a span by its context, and gives that label's share of the probability."""


@dataclass(frozen=True)
class Precedence(Part, kind="slot-precedence"):
    min_probability: float = 0.8
    """From here on, a tagged slot beats a match that it contains."""
    exact: float = 0.95
    """The confidence of an exact match."""
    inexact: float = 0.8
    """The confidence of a synonym, a typo or a partial match."""

    def merge(
        self,
        tagged: Sequence[Candidate],
        matches: Sequence[Match],
        lexicon: SlotLexicon,
        allowed: Bools,
        choose: Chooser,
    ) -> list[Candidate]:
        """One text's slots, in order and without overlap. Of overlapping `matches` the earlier one wins."""
        slots: list[Candidate | None] = list(tagged)
        holders = [-1] * max([slot.end for slot in tagged] + [match.end for match in matches])
        for index, (start, end, *_) in enumerate(tagged):
            holders[start:end] = [index] * (end - start)
        final: set[int] = set()

        for match in matches:
            entity = lexicon.entities[match.entity]
            own_labels = [label for label in entity.labels if allowed[label]]
            if not entity.fills_slot(match.strength, bool(own_labels)):
                continue
            overlapped = set(holders[match.start : match.end]) - {-1}
            rivals = {index: slot for index in overlapped if (slot := slots[index])}
            if not final.isdisjoint(rivals):
                continue
            confidence = self.exact if match.strength == Strength.EXACT else self.inexact
            index, rival = next(iter(rivals.items()), (-1, None))
            if rival and rival.start <= match.start and match.end <= rival.end:
                same_span = rival[:2] == match[:2]
                if same_span and rival.label in entity.labels:
                    share = choose(match.start, match.end, own_labels)[1]
                    slots[index] = rival._replace(confidence=max(rival.confidence, confidence * share))
                    final.add(index)
                    continue
                may_compete = own_labels or (same_span and not entity.labels)
                if rival.probability >= self.min_probability or not may_compete:
                    continue
            for index in rivals:
                slots[index] = None
            label, share = choose(match.start, match.end, own_labels or entity.labels or [~match.entity])
            holders[match.start : match.end] = [len(slots)] * (match.end - match.start)
            final.add(len(slots))
            slots.append(Candidate(match.start, match.end, label, confidence * share))
        return sorted(filter(None, slots))
