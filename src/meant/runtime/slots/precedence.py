"""Settles the slots of one text between the tagger and the lexicon. docs/slots.md states these rules."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from meant.core.arrays import Bools
from meant.runtime.slots.lexicon import Match, SlotLexicon, Strength
from meant.runtime.slots.phrases import digest, key_of

_CONVINCED = 0.8
_CONFIDENCE = {Strength.SURE: 0.95, Strength.LIKELY: 0.8}


class Candidate(NamedTuple):
    """A slot, with offsets into the text's `canonical` form."""

    start: int
    end: int
    kind: int
    """A place in the tag set, or `~entity` for an entity that no example marks."""
    confidence: float
    probability: float = 0.0
    """The chain's own, which settles disputes, so that calibration changes no slot."""


Chooser = Callable[[Match, list[int]], tuple[int, float]]
"""Picks among kinds for a match by its context, and gives that kind's share of the probability."""


def settle(
    read: str,
    tagged: Sequence[Candidate],
    matches: Sequence[Match],
    lexicon: SlotLexicon,
    closed_by: dict[int, list[int]],
    has_kind: Bools,
    choose: Chooser,
) -> list[Candidate]:
    """`closed_by` gives the entities whose closed lookups hold each kind; `has_kind` is the intent's row."""
    matched = {match[:3] for match in matches}
    slots: list[Candidate | None] = [
        slot for slot in tagged if _passes(slot, read, closed_by.get(slot.kind, []), matched, lexicon)
    ]
    holders = [-1] * len(read)
    for index, (start, end, *_) in enumerate(filter(None, slots)):
        holders[start:end] = [index] * (end - start)
    final: set[int] = set()

    for match in matches:
        kinds = lexicon.entities[match.entity].kinds
        at_home = [kind for kind in kinds if has_kind[kind]]
        if match.strength < (Strength.LIKELY if at_home or not kinds else Strength.SURE):
            continue
        rivals = {
            index: slot for index in set(holders[match.start : match.end]) - {-1} if (slot := slots[index])
        }
        if not final.isdisjoint(rivals):
            continue
        confidence = _CONFIDENCE[match.strength]
        index, rival = next(iter(rivals.items()), (-1, None))
        if rival and rival.start <= match.start and match.end <= rival.end:
            same_span = rival[:2] == match[:2]
            if same_span and rival.kind in kinds:
                share = choose(match, at_home)[1]
                slots[index] = rival._replace(confidence=max(rival.confidence, confidence * share))
                final.add(index)
                continue
            if rival.probability >= _CONVINCED or not (at_home or (same_span and not kinds)):
                continue
        for index in rivals:
            slots[index] = None
        kind, share = choose(match, at_home or kinds) if kinds else (~match.entity, 1.0)
        holders[match.start : match.end] = [len(slots)] * (match.end - match.start)
        final.add(len(slots))
        slots.append(Candidate(match.start, match.end, kind, confidence * share))
    return sorted(filter(None, slots))


def _passes(
    slot: Candidate, read: str, closers: list[int], matched: set[tuple[int, int, int]], lexicon: SlotLexicon
) -> bool:
    if not closers or any((slot.start, slot.end, entity) in matched for entity in closers):
        return True
    typed = digest(key_of(read[slot.start : slot.end]))
    return any(typed in lexicon.entities[entity].unlisted for entity in closers)
