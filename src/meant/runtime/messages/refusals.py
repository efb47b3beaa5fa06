"""Keeps a text from getting an intent that it turns down.

An encoder puts "do not send the money" beside "send the money". So the refused clause is scored again without
its cue, to find what it refuses, and the rest of the text is scored alone, to find what it asks for.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Bools
from meant.core.prediction import Slot
from meant.runtime.deciding.rescorer import Rescorer, best_intents, score_variants
from meant.runtime.messages.chatter import Pleasantries
from meant.runtime.messages.words import MAX_CHARACTERS, blanked, compiled, has_words, lowered
from meant.runtime.predictor import Request, Score, Scores
from meant.runtime.storage.part import Part

_MAX_REFUSALS = 8  # in one text, so that the work stays linear
_MAX_CLAUSE = 400
_REFUSED_CONFIDENCE = 0.05
_CONTRAST_SLACK = 0.2
_WISH_FOR_A_THING = re.compile(r"(?:want|need)\w* (?!to\b|you\b)")


class Refusal(NamedTuple):
    start: int
    end: int
    affirmative: str
    """The clause without its cue."""
    is_contrast: bool
    """Whether it only sets the request off from another, as "instead of" does."""


@dataclass(eq=False, repr=False)
class RefusalCues(Part, kind="refusal-cues"):
    """Regular expressions over lower-case text."""

    trigger: str
    """A quick test that every text with a cue passes."""
    patterns: dict[str, list[str]]
    """Under a further quick test, patterns from the start of a refusal.

    Their groups stay in the affirmative.
    """
    contrasts: dict[str, list[str]]
    """The same for a contrast."""
    clause_end: str
    leftovers: str
    """Words that belong to a cue and stand apart from it, such as "any more"."""
    reversals: str
    """Verbs that themselves take something back, such as "cancel"."""

    @cached_property
    def _trigger(self) -> re.Pattern[str]:
        return re.compile(self.trigger)

    def find(self, text: str) -> list[Refusal]:
        if len(text) > MAX_CHARACTERS or not self._trigger.search(lower := lowered(text)):
            return []
        cues = [
            (cue, groups is self.contrasts)
            for groups in (self.patterns, self.contrasts)
            for test, patterns in groups.items()
            if compiled(test).search(lower)
            for pattern in patterns
            for cue in compiled(pattern).finditer(lower)
        ]
        found: list[Refusal] = []
        for cue, is_contrast in sorted(cues, key=lambda each: (each[0].start(), -each[0].end())):
            if len(found) < _MAX_REFUSALS and (not found or cue.start() >= found[-1].end):
                stop = compiled(self.clause_end).search(lower, cue.end(), cue.end() + _MAX_CLAUSE)
                end = stop.start() if stop else min(len(text), cue.end() + _MAX_CLAUSE)
                kept = " ".join(filter(None, [*cue.groups(), lower[cue.end() : end]]))
                found.append(
                    Refusal(cue.start(), end, compiled(self.leftovers).sub(" ", kept).strip(), is_contrast)
                )
        return found

    def reverses(self, text: str) -> bool:
        return compiled(self.reversals).search(lowered(text)) is not None


class _Scored(NamedTuple):
    intent: int
    scope: float


@dataclass(eq=False, repr=False)
class RefusalCheck(Rescorer, kind="refusal-check"):
    cues: RefusalCues
    pleasantries: Pleasantries
    intents: list[str]
    refusing: Bools
    """The intents that are themselves a refusal, such as `deny` or `cancel_alarm`."""
    assenting: Bools
    """The intents that say yes. Beside a refusal, an "ok" confirms nothing."""
    min_scope: float
    """With less, a clause names no intent, whatever share of texts the caller rejects."""
    restated_gap: float
    """With this much more scope, a request outweighs its reason: "refund me, I don't want the item"."""

    effect = "Heeding the refusal"

    def rescore(self, texts: Sequence[str], scores: Scores, request: Request, score: Score) -> None:
        found = {row: each for row, text in enumerate(texts) if (each := self.cues.find(text))}
        if not found:
            return
        rests = {row: self.rest(texts[row], each) for row, each in found.items()}
        variants = [
            (row, text)
            for row, refusals in found.items()
            for text in (texts[row], rests[row], *(each.affirmative for each in refusals))
        ]
        rows = [row for row, _ in variants]
        filled = [text if has_words(text) else texts[row] for row, text in variants]
        scored = score_variants(score, filled, rows, request, slots=True)
        best = best_intents(scored, request.take(rows)).tolist()
        results = [
            _Scored(intent, scope) if has_words(text) else _Scored(-1, -np.inf)
            for intent, scope, (_, text) in zip(best, scored.scope.tolist(), variants, strict=True)
        ]
        first = 0
        for row, refusals in found.items():
            whole, rest, *affirmatives = results[first : first + 2 + len(refusals)]
            rest_scores, first = scored.take([first + 1]), first + 2 + len(refusals)
            slots = scores.get("slots", row) or ()
            if all(refusal.is_contrast for refusal in refusals):
                self._contrast(scores, row, whole, rest, affirmatives, rest_scores)
            elif not _is_quoted(refusals, slots, whole, rest):
                self._revise(scores, row, refusals, whole, rest, affirmatives, rest_scores)

    def rest(self, text: str, refusals: Sequence[Refusal]) -> str:
        """What the text says beside its refusals and its pleasantries."""
        return self.pleasantries.without(blanked(text, [(each.start, each.end) for each in refusals]))

    def _contrast(
        self,
        scores: Scores,
        row: int,
        whole: _Scored,
        rest: _Scored,
        affirmatives: Sequence[_Scored],
        rest_scores: Scores,
    ) -> None:
        """Takes the rest's answer where the contrasted part gave the intent, or filled a slot again."""
        names = [slot.name for slot in scores.get("slots", row) or ()]
        misled = rest.intent != whole.intent and any(
            each.intent == whole.intent and self.min_scope <= each.scope for each in affirmatives
        )
        if rest.scope >= max(self.min_scope, whole.scope - _CONTRAST_SLACK):
            if misled or (rest.intent == whole.intent and len(set(names)) < len(names)):
                scores.put([row], rest_scores)
            if misled:
                scores.probabilities[row, whole.intent] = 0
                scores.set("negated", row, [self.intents[whole.intent]])

    def _revise(
        self,
        scores: Scores,
        row: int,
        refusals: Sequence[Refusal],
        whole: _Scored,
        rest: _Scored,
        affirmatives: Sequence[_Scored],
        rest_scores: Scores,
    ) -> None:
        refused: dict[int, float] = {}
        is_own_refusal = bool(self.refusing[whole.intent]) and whole.scope >= self.min_scope
        for refusal, (intent, scope) in zip(refusals, affirmatives, strict=True):
            # The cue is evidence for an intent that is a refusal, unless a second negative undoes it.
            if self.cues.reverses(refusal.affirmative) or (intent == whole.intent and scope >= whole.scope):
                is_own_refusal = False
            if scope >= self.min_scope or intent == whole.intent:
                refused[intent] = max(scope, refused.get(intent, scope))

        asks = rest.scope >= self.min_scope and not self.assenting[rest.intent]
        if asks and rest.intent in refused:  # "don't send it to Ann, send it to Bob"
            has_new_slots = any(slot.start >= refusals[0].end for slot in rest_scores.get("slots", 0) or ())
            is_reason = all(_WISH_FOR_A_THING.match(each.affirmative) for each in refusals)
            asks = has_new_slots or (is_reason and rest.scope > refused[rest.intent] + self.restated_gap)
        if is_own_refusal and not (asks and rest.scope > whole.scope):
            refused.pop(whole.intent, None)
        elif asks and (refused or rest.intent != whole.intent):
            refused.pop(rest.intent, None)
            scores.put([row], rest_scores)
        elif (
            whole.intent in refused
            or rest.intent < 0
            or self.assenting[whole.intent]
            or (refused and not asks and rest.intent != whole.intent)
        ):
            scores.probabilities[row] *= _REFUSED_CONFIDENCE
            scores.scope[row] = -np.inf
        if refused:
            if scores.scope[row] > -np.inf:
                scores.probabilities[row, list(refused)] = 0
            scores.set("negated", row, [self.intents[intent] for intent in refused])


def _is_quoted(refusals: Sequence[Refusal], slots: Sequence[Slot], whole: _Scored, rest: _Scored) -> bool:
    """Whether every cue stands inside a slot, as in a title or a message to pass on."""
    return rest.intent == whole.intent and all(
        any(slot.start <= each.start < slot.end for slot in slots) for each in refusals
    )
