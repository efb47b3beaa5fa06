"""Tells an intent from its opposite, which an encoder puts right beside it: on and off, yes and no."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from meant.runtime.deciding.rescorer import Rescorer, best_intents, retag, score_variants
from meant.runtime.messages.chatter import clauses
from meant.runtime.messages.words import MAX_CHARACTERS, WORD, has_words, lowered
from meant.runtime.predictor import Request, Score, Scores
from meant.runtime.storage.part import Part

NO_OPPOSITE = -1
_OUT_OF_SCOPE = -1.0
_OPPOSED_CONFIDENCE = 0.1
_MAX_SWAPPED_CONFIDENCE = 0.9
_MAX_NEGATED_WORDS = 12
_NEGATION_AS_EVIDENCE = 0.1  # a negation that adds this much scope is part of what the examples say


@dataclass(eq=False, repr=False)
class Antonyms(Part, kind="antonyms"):
    """Two regular expressions over lower-case text, for words that mean the opposite of each other."""

    positive: str
    negative: str
    exceptions: str
    """Phrases in which those words mean neither."""
    negator: str | None = None
    """For states such as right and wrong: what turns the next such word into its opposite."""

    @cached_property
    def _words(self) -> re.Pattern[str]:
        negator = rf"(?P<negator>(?:{self.negator})(?: \w+){{0,3}}? )?" if self.negator else "(?P<negator>)"
        sides = f"(?P<negative>{self.negative})|(?P<positive>{self.positive})"
        return re.compile(rf"(?:^|\b)(?:(?:{self.exceptions})|{negator}(?:{sides}))(?![\w'])")

    def sides(self, lower: str) -> set[int]:
        """1 if the text has a positive word, and -1 if it has a negative one."""
        return {
            1 if bool(match["positive"]) != bool(match["negator"]) else -1
            for match in self._words.finditer(lower)
            if match["positive"] or match["negative"]
        }


@dataclass(eq=False, repr=False)
class Polarity(Part, kind="polarity"):
    """An intent whose examples are all on one side of a pair of antonyms."""

    intent: int
    antonyms: Antonyms
    side: int
    opposite: int
    """The intent on the other side, or NO_OPPOSITE."""


@dataclass(eq=False, repr=False)
class OppositeCheck(Rescorer, kind="opposite-check"):
    polarities: list[Polarity]
    negation: str
    """A regular expression for a plain negation. Its first group, if it matches, stays in the affirmative."""
    idioms: str
    """Phrases in which a negation negates nothing, such as "why not"."""
    min_scope: float

    @cached_property
    def _of_intent(self) -> dict[int, list[Polarity]]:
        found: dict[int, list[Polarity]] = {}
        for polarity in self.polarities:
            found.setdefault(polarity.intent, []).append(polarity)
        return found

    @cached_property
    def _positive_states(self) -> dict[int, Polarity]:
        return {each.intent: each for each in self.polarities if each.antonyms.negator and each.side > 0}

    effect = "Telling the intent from its opposite"

    def rescore(self, texts: Sequence[str], scores: Scores, request: Request, score: Score) -> None:
        best = best_intents(scores, request).tolist()
        opposed: dict[int, Polarity] = {}
        for row, intent in enumerate(best):
            if (polarities := self._of_intent.get(intent)) and len(texts[row]) <= MAX_CHARACTERS:
                lower = lowered(texts[row])
                sides = [each.antonyms.sides(lower) for each in polarities]
                against = [each for each, own in zip(polarities, sides, strict=True) if own == {-each.side}]
                if against:
                    opposed[row] = max(against, key=lambda each: each.opposite != NO_OPPOSITE)
        if self._positive_states:
            self._find_negated_states(texts, scores, best, opposed, request, score)

        if not opposed:
            return
        for row, polarity in opposed.items():
            probabilities, allowed = scores.probabilities[row], request.take([row]).allowed
            pair = [polarity.intent, polarity.opposite]
            if polarity.opposite == NO_OPPOSITE or (
                allowed is not None and not allowed[0, polarity.opposite]
            ):
                probabilities *= _OPPOSED_CONFIDENCE
                scores.scope[row] = min(scores.scope[row], _OUT_OF_SCOPE)
            else:
                together = min(probabilities[pair].sum(), 1)
                probabilities[pair] = (
                    together * (1 - _MAX_SWAPPED_CONFIDENCE),
                    together * _MAX_SWAPPED_CONFIDENCE,
                )
        swapped = [row for row, polarity in opposed.items() if polarity.opposite != NO_OPPOSITE]
        retag(score, [texts[row] for row in swapped], swapped, scores, request)

    def _find_negated_states(
        self,
        texts: Sequence[str],
        scores: Scores,
        best: Sequence[int],
        opposed: dict[int, Polarity],
        request: Request,
        score: Score,
    ) -> None:
        """Adds the texts that, without their negation, would be a yes or another positive state."""
        affirmatives = {
            row: affirmative
            for row, text in enumerate(texts)
            if (best[row] in self._positive_states or scores.scope[row] < self.min_scope)
            and (affirmative := self._affirmative(text))
        }
        if not (rows := list(affirmatives)):
            return
        scored = score_variants(score, list(affirmatives.values()), rows, request)
        for at, (row, intent) in enumerate(
            zip(rows, scored.probabilities.argmax(axis=1).tolist(), strict=True)
        ):
            polarity = self._positive_states.get(intent)
            is_ignored = scored.scope[at] >= max(self.min_scope, scores.scope[row] - _NEGATION_AS_EVIDENCE)
            if polarity and is_ignored and 1 not in polarity.antonyms.sides(lowered(texts[row])):
                scores.probabilities[row], scores.scope[row] = scored.probabilities[at], scored.scope[at]
                opposed[row] = polarity

    def _affirmative(self, text: str) -> str | None:
        """One short clause without its one negation."""
        if len(text) > MAX_CHARACTERS or len(WORD.findall(text)) > _MAX_NEGATED_WORDS:
            return None
        affirmative, count = re.subn(self.negation, lambda match: match[1] or "", lower := lowered(text))
        is_plain = count == 1 and len(clauses(text)) == 1 and not re.search(self.idioms, lower)
        return affirmative if is_plain and has_words(affirmative) else None
