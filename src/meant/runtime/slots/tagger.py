"""The slot tagger of every method: any scorer of units, a CRF over its scores, and the user's lexicon."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from meant.core.arrays import Bools, Floats, Ints, softmax
from meant.core.context import Context
from meant.core.prediction import Slot
from meant.runtime.deciding.decider import likely_intents
from meant.runtime.predictor import Request
from meant.runtime.slots.confidence import SlotCalibration
from meant.runtime.slots.contract import Tagger
from meant.runtime.slots.crf import CRF
from meant.runtime.slots.edges import Edges
from meant.runtime.slots.lexicon import Match, SlotLexicon
from meant.runtime.slots.offsets import Offsets
from meant.runtime.slots.precedence import Candidate, Chooser, Precedence
from meant.runtime.slots.replies import BareReplies, may_be_replies
from meant.runtime.slots.scorers import ScorerInput, UnitScorer
from meant.runtime.slots.sealed import SealedSynonyms
from meant.runtime.slots.tags import Label, TagSet
from meant.runtime.slots.units import Units
from meant.runtime.slots.value_features import ValueFeatures, ValueSpan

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
    """None gives the CRF's own probabilities."""
    precedence: Precedence = field(default_factory=Precedence)
    edges: Edges | None = None
    value_features: ValueFeatures | None = None
    bare_replies: BareReplies | None = None
    synonyms: SealedSynonyms | None = None

    @cached_property
    def _weights(self) -> Floats:
        odds = 1 if self.transitions is None else np.exp(self.transitions)
        return (self.tags.follows * odds).astype(np.float32)

    @cached_property
    def _labels(self) -> list[Label]:
        """Negative places count back through the entities, as a Candidate's label does."""
        entities = self.lexicon.entities if self.lexicon else []
        return self.tags.labels + [Label(entity.name) for entity in reversed(entities)]

    def tag(
        self,
        texts: Sequence[str],
        normalized: Sequence[str],
        tokens: Sequence["Encoding"],
        states: Sequence[Floats],
        probabilities: Floats,
        request: Request,
    ) -> list[list[Slot]]:
        contexts = [request.context(row) for row in range(len(texts))]
        found = self._find(normalized, tokens, states, probabilities, contexts)
        if (bare := self.bare_replies) and (rows := bare.rows(normalized, found, probabilities, request)):
            under_no_intent = self._find(
                [normalized[row] for row in rows],
                [tokens[row] for row in rows],
                [states[row] for row in rows] if self.scorer else [],
                None,
                [contexts[row] for row in rows],
            )
            for row, slots in zip(rows, under_no_intent, strict=True):
                found[row] = [slot for slot in slots if bare.accepts(normalized[row], slot)]
        return list(map(self._slots, texts, normalized, found))

    def could_tag(self, normalized: Sequence[str], intents: Ints, request: Request) -> Bools:
        could: Bools = np.any(self.tags.of_intent[intents], axis=1)
        could |= np.array([bool(request.context(row).expected_slots) for row in range(len(could))], bool)
        if self.lexicon and self.lexicon.has_global and len(others := np.flatnonzero(~could)):
            units = Units([normalized[position] for position in others.tolist()], self.by_letter)
            could[others] = [bool(matches) for matches in self.lexicon.matches(units)]
        return could

    def _find(
        self,
        texts: Sequence[str],
        tokens: Sequence["Encoding"],
        states: Sequence[Floats],
        probabilities: Floats | None,
        contexts: Sequence[Context],
    ) -> list[list[Candidate]]:
        """Each text's slots. With no `probabilities`, those of any intent."""
        intents = (
            np.zeros((len(texts), len(self.tags.of_intent)), bool)
            if probabilities is None
            else likely_intents(probabilities)
        )
        expected = self._expected(contexts)
        allowed = self.tags.allowed(intents, expected)
        replies = expected
        if expected is not None and probabilities is not None:
            replies = expected & may_be_replies(texts, probabilities)[:, None]
        found: list[list[Candidate]] = [[] for _ in texts]
        is_open = np.any(allowed, axis=1) | bool(self.lexicon and self.lexicon.has_global)
        if not (rows := is_open.nonzero()[0].tolist()):
            return found
        if len(rows) < len(texts):
            intents, allowed = intents[rows], allowed[rows]
            expected = None if expected is None else expected[rows]

        units = Units([texts[row] for row in rows], self.by_letter)
        matches = self.lexicon.matches(units) if self.lexicon else [[]] * len(rows)
        values = self._value_spans(units.texts, allowed, [contexts[row] for row in rows])
        scores = np.empty((0, 0), np.float32)
        if self.scorer and (allowed.any() or any(matches)):
            alignment = units.align([tokens[row] for row in rows])
            own_states = [states[row] for row in rows]
            scores = self.scorer.scores(
                ScorerInput(units, alignment, own_states, intents, expected, matches, values)
            )
            scores += self.tags.biases(intents, None if replies is None else replies[rows])[units.owners]
            for owner, slot in self._decode(scores, units):
                if allowed.item(owner, slot.label):
                    found[rows[owner]].append(slot)

        for owner, row in enumerate(rows):
            slots, choose = found[row], partial(_choose, scores, units, owner)
            if slots and self.edges:
                own_values = (
                    self.value_features.of_slots(texts[row], slots, values[owner], contexts[row].locale)
                    if self.value_features
                    else [[]] * len(slots)
                )
                slots = self.edges.widen(texts[row], slots, own_values, matches[owner], choose)
            found[row] = self._with_matches(
                texts[row], slots, matches[owner], allowed[owner], contexts[row], choose
            )
        return found

    def _expected(self, contexts: Sequence[Context]) -> Bools | None:
        """Texts by labels, or None where no text expects a slot."""
        if not any(context.expected_slots for context in contexts):
            return None
        expected = np.zeros((len(contexts), len(self.tags.labels)), bool)
        for row, context in enumerate(contexts):
            expected[row, self.tags.named(context.expected_slots or ())] = True
        return expected

    def _value_spans(
        self, texts: Sequence[str], allowed: Bools, contexts: Sequence[Context]
    ) -> list[list[ValueSpan]]:
        if not (features := self.value_features):
            return [[]] * len(texts)
        wanted = np.any(allowed.take(features.labels, axis=1), axis=1).tolist()
        return [
            features.spans(text, context.locale) if is_wanted else []
            for text, context, is_wanted in zip(texts, contexts, wanted, strict=True)
        ]

    def _decode(self, scores: Floats, units: Units) -> list[tuple[int, Candidate]]:
        """The slots on the CRF's best paths, each with its text."""
        slots = []
        for first, after, label, probability in CRF(scores, units.lengths, self._weights).slots():
            confidence = self.calibration.confidence(probability) if self.calibration else probability
            slot = Candidate(units.starts[first], units.ends[after - 1], label, confidence, probability)
            slots.append((units.owners.item(first), slot))
        return slots

    def _with_matches(
        self,
        text: str,
        slots: list[Candidate],
        matches: list[Match],
        allowed: Bools,
        context: Context,
        choose: Chooser,
    ) -> list[Candidate]:
        if not (lexicon := self.lexicon):
            return slots
        matched = {match[:3] for match in matches}
        slots = [slot for slot in slots if lexicon.admits(text, *slot[:3], matched)]
        if not matches:
            return slots
        if self.edges:
            matches = self.edges.whole_matches(text, matches, lexicon)
        if asked := context.expected_slots:
            matches.sort(
                key=lambda each: (each.start - each.end, self._labels[~each.entity].name not in asked)
            )
        return self.precedence.merge(slots, matches, lexicon, allowed, choose)

    def _slots(self, text: str, normalized: str, found: list[Candidate]) -> list[Slot]:
        offsets = Offsets(text, normalized) if found and text != normalized else None
        slots = []
        for start, end, index, confidence, _ in found:
            label, spelling = self._labels[index], normalized[start:end]
            value = self.synonyms.value(label.value_type, spelling) if self.synonyms else None
            if self.lexicon and not value:
                value = self.lexicon.value(spelling, index)
            if offsets:
                start, end = offsets.in_text(start, end)
            surface = text[start:end]
            details = label.entity, label.role, label.group
            slots.append(
                Slot(label.name, start, end, surface, value or surface, round(confidence, 6), *details)
            )
        return slots


def _choose(
    scores: Floats, units: Units, row: int, start: int, end: int, labels: list[int]
) -> tuple[int, float]:
    if len(labels) == 1:
        return labels[0], 1.0
    first, after = units.covering(row, start, end)
    begins = 2 * np.array(labels) + 1
    shares = softmax(scores[first, begins] + scores[first + 1 : after, begins + 1].sum(axis=0))
    return labels[shares.argmax()], float(shares.max())
