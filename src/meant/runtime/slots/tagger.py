"""The slot tagger of every method: any scorer of units, a chain over its scores, and the user's lexicon."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from meant.core.arrays import Bools, Floats, Ints, softmax
from meant.core.prediction import Slot
from meant.runtime.deciding.decider import likely_intents
from meant.runtime.predictor import Request
from meant.runtime.slots.chain import Chain
from meant.runtime.slots.confidence import SlotCalibration
from meant.runtime.slots.contract import Tagger
from meant.runtime.slots.lexicon import Match, SlotLexicon
from meant.runtime.slots.offsets import Offsets
from meant.runtime.slots.precedence import Candidate, settle
from meant.runtime.slots.scorers import Clues, UnitScorer
from meant.runtime.slots.tags import Kind, TagSet
from meant.runtime.slots.units import Units

if TYPE_CHECKING:
    from tokenizers import Encoding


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
    calibration: SlotCalibration | None = None
    """None gives the chain's own probabilities."""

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
        request: Request,
    ) -> list[list[Slot]]:
        intents = likely_intents(probabilities)
        has_kind = self.tags.kinds_of(intents)
        units = Units(read, self.by_letter)
        matches = self.lexicon.matches(units) if self.lexicon else [[]] * len(read)

        found: list[list[Candidate]] = [[] for _ in read]
        scores = np.empty((0, 0), np.float32)
        if self.scorer and (has_kind.any() or any(matches)):
            scores = self.scorer.scores(Clues(units, units.align(tokens), states, intents, matches))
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

    def could_tag(self, read: Sequence[str], intents: Ints, request: Request) -> Bools:
        could: Bools = np.take(self.tags.of_intent.any(axis=1), intents)
        if self.lexicon and len(others := np.flatnonzero(~could)):
            units = Units([read[position] for position in others.tolist()], self.by_letter)
            could[others] = [bool(matches) for matches in self.lexicon.matches(units)]
        return could

    def _decode(self, scores: Floats, units: Units, has_kind: Bools) -> Iterator[tuple[int, Candidate]]:
        """The slots that their text's intent has, each with that text."""
        for first, after, kind, probability in Chain(scores, units.lengths, self._weights).slots():
            if has_kind.item(owner := units.owners.item(first), kind):
                confidence = self.calibration.confidence(probability) if self.calibration else probability
                yield (
                    owner,
                    Candidate(units.starts[first], units.ends[after - 1], kind, confidence, probability),
                )

    def _slots(self, text: str, read: str, found: list[Candidate]) -> list[Slot]:
        offsets = Offsets(text, read) if found and text != read else None
        slots = []
        for start, end, index, confidence, _ in found:
            kind = self._kinds[index]
            value = self.lexicon and self.lexicon.value(read[start:end], self._fillers.get(index, []))
            if offsets:
                start, end = offsets.in_text(start, end)
            surface = text[start:end]
            details = kind.entity, kind.role, kind.group
            slots.append(
                Slot(kind.name, start, end, surface, value or surface, round(confidence, 6), *details)
            )
        return slots


def _choose(scores: Floats, units: Units, row: int, match: Match, kinds: list[int]) -> tuple[int, float]:
    if len(kinds) == 1:
        return kinds[0], 1.0
    first, after = units.covering(row, match.start, match.end)
    begins = 2 * np.array(kinds) + 1
    shares = softmax(scores[first, begins] + scores[first + 1 : after, begins + 1].sum(axis=0))
    return kinds[shares.argmax()], float(shares.max())
