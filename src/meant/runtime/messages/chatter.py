"""Leaves out greetings, apologies, stories and signatures that stand round a request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from meant.core.arrays import Bools
from meant.core.text import readable
from meant.runtime.deciding.rescorer import Rescorer, best_intents, retag, score_variants
from meant.runtime.messages.vocabulary import Vocabulary
from meant.runtime.messages.words import MAX_CHARACTERS, WORD, Span, blanked, has_words, lowered
from meant.runtime.predictor import Request, Score, Scores
from meant.runtime.storage.part import Part

_CLAUSE = re.compile(
    r"(?=\S)(?:(?![,;:.!?…]+(?:\s|$)|\s[-–—]+\s|\sanyway\b)[^\n，。！？])+[,;:.!?…，。！？]*"
)
_CAPITAL = re.compile(r"(?<= )[A-Z](?=[a-z])")
_MAX_NAME_WORDS = 3


def clauses(text: str) -> list[Span]:
    return [match.span() for match in _CLAUSE.finditer(text) if has_words(match[0])]


@dataclass(eq=False, repr=False)
class Pleasantries(Part, kind="pleasantries"):
    """Finds polite formulas by their words."""

    markers: list[str]
    """A pleasantry has at least one of these words."""
    fillers: list[str]
    """Its other words are all among these, or a name."""
    openings: list[str]
    closings: list[str]
    """Phrases that count at the start or the end of a text even with no punctuation."""
    addressing: list[str]
    """Words that a name may follow."""
    sign_offs: list[str]
    """Words after which a last few words are a signature."""

    @cached_property
    def marker_set(self) -> frozenset[str]:
        return frozenset(self.markers)

    @cached_property
    def polite_words(self) -> frozenset[str]:
        return self.marker_set | frozenset(self.fillers)

    @cached_property
    def _edges(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """The closings' pattern is for the reversed text, so that no search starts in the middle."""

        def run_of(phrases: list[str]) -> re.Pattern[str]:
            either = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
            return re.compile(rf"(?:\W*+(?:{either})(?![\w']))++")

        return run_of(self.openings), run_of([phrase[::-1] for phrase in self.closings])

    def without(self, text: str) -> str:
        """The text with its pleasantries and its signature blanked out."""
        lower = lowered(text)
        if self.marker_set.isdisjoint(WORD.findall(lower)):
            return text
        polite = []
        for start, end in clauses(lower):
            # A closing may follow with no punctuation, and then shows by its capital.
            starts = [start, *(each.start() for each in _CAPITAL.finditer(text, start + 1, end))]
            first = next((at for at in starts[:1] + starts[1:][-4:] if self._is_polite(text[at:end])), None)
            if first is not None:
                polite.append((first, end))
                if first and self._signs_off(lower[first:end], text[end:]):
                    polite.append((end, len(text)))
        lower = blanked(lower, polite)
        if opening := self._edges[0].match(lower):
            polite.append(opening.span())
        if closing := self._edges[1].match(lower[::-1]):
            polite.append((len(text) - closing.end(), len(text)))
        return blanked(text, polite)

    def _is_polite(self, clause: str) -> bool:
        first, *words = WORD.findall(readable(clause))
        others = [word for word in words if word.lower() not in self.polite_words]
        return (
            first.lower() in self.polite_words
            and not self.marker_set.isdisjoint(word.lower() for word in (first, *words))
            and (not others or (first.lower() in self.addressing and _is_name(others)))
        )

    def _signs_off(self, clause: str, rest: str) -> bool:
        return not set(self.sign_offs).isdisjoint(WORD.findall(clause)) and _is_name(WORD.findall(rest))


def _is_name(words: Sequence[str]) -> bool:
    return 0 < len(words) <= _MAX_NAME_WORDS and all(word[0].isupper() for word in words)


@dataclass(eq=False, repr=False)
class ChatterFilter(Rescorer, kind="chatter-filter"):
    pleasantries: Pleasantries
    vocabulary: Vocabulary
    courtesies: Bools
    """The intents of greetings and thanks, which a request beside them outranks."""
    typical_scope: float
    """A confident text with this scope is like the examples as it stands."""
    sure_confidence: float
    story_confidence: float
    """With these confidences, an accepted text is not checked for pleasantries, or for stories."""
    new_word_share: float
    """A clause may be a story if this share of its words stands in no example."""
    story_gap: float
    """It is one if its scope is this far under the best clause's."""
    story_gain: float
    """The scope that leaving out a story must add."""

    effect = "Leaving out the chatter round the request"

    def rescore(self, texts: Sequence[str], scores: Scores, request: Request, score: Score) -> None:
        before, confidences = best_intents(scores, request), scores.probabilities.max(axis=1)
        is_greeting = self.courtesies[before] & (scores.scope < self.typical_scope)
        confidences = np.where(
            self.courtesies[before] | (scores.scope < request.threshold), 0, confidences
        ).tolist()
        plain = {
            row: kept
            for row, text in enumerate(texts)
            # A signature's name must not become a slot, however sure the intent is.
            if (confidences[row] < self.sure_confidence or scores.get("slots", row))
            and len(text) <= MAX_CHARACTERS
            and has_words(kept := self.pleasantries.without(text))
        }
        if not plain:
            return
        found = [
            (row, text, 0.0)
            for row, text in plain.items()
            if text != texts[row] and confidences[row] < self.sure_confidence
        ]
        unsure = {
            row: text
            for row, text in plain.items()
            if confidences[row] < self.story_confidence
            and (is_greeting[row] or not self.courtesies[before[row]])
        }
        stories = self._without_stories(unsure, is_greeting, request, score)
        found += [(row, text, self.story_gain) for row, text in stories]
        if found:
            variants = score_variants(
                score, [text for _, text, _ in found], [row for row, _, _ in found], request
            )
            # A request that is like the examples outranks even a greeting that is.
            reached = np.where(
                self.courtesies[before], np.minimum(scores.scope, self.typical_scope), scores.scope
            )
            reached[is_greeting] = -np.inf
            is_courtesy = self.courtesies[variants.probabilities.argmax(axis=1)]
            for at, (row, _, cost) in enumerate(found):
                # What is left once a story is gone must be a request, or the story was the request.
                if variants.scope[at] - cost > reached[row] and not (cost and is_courtesy[at]):
                    reached[row] = variants.scope[at] - cost
                    scores.put([row], variants.take([at]))
        after = best_intents(scores, request)
        is_request = (scores.scope >= request.threshold) & ~self.courtesies[after]
        stale = {}
        for row, text in plain.items():
            # With no request beside it, or in reply to a question, the name in "Hi, Maria" may be the point.
            tagged = text if is_request[row] and not request.context(row).expected_slots else texts[row]
            if after[row] != before[row] or any(
                tagged[slot.end - 1] == " " for slot in scores.get("slots", row) or ()
            ):
                stale[row] = tagged
        retag(score, list(stale.values()), list(stale), scores, request)

    def _without_stories(
        self, texts: dict[int, str], is_greeting: Bools, request: Request, score: Score
    ) -> list[tuple[int, str]]:
        """Those texts that have clauses on another subject, with these blanked out."""
        parted = {row: spans for row, text in texts.items() if len(spans := clauses(text)) > 1}
        suspects = {
            row: [is_greeting[row] or self._is_new(texts[row][a:b]) for a, b in spans]
            for row, spans in parted.items()
        }
        found = [
            (row, blanked(texts[row], compress(spans, suspects[row])))
            for row, spans in parted.items()
            if sum(suspects[row]) == 1
        ]
        if not (parted := {row: spans for row, spans in parted.items() if sum(suspects[row]) > 1}):
            return found
        rows = [row for row, spans in parted.items() for _ in spans]
        alone = score_variants(
            score, [texts[row][a:b] for row in parted for a, b in parted[row]], rows, request
        )
        scopes = np.where(self.courtesies[best_intents(alone, request.take(rows))], 0, alone.scope)
        first = 0
        for row, spans in parted.items():
            own, first = scopes[first : first + len(spans)], first + len(spans)
            is_story = (own < own.max() - self.story_gap) & suspects[row]
            if is_story.any():
                found.append((row, blanked(texts[row], compress(spans, is_story))))
        return found

    def _is_new(self, clause: str) -> bool:
        words = WORD.findall(lowered(clause))
        content = [word for word in words if word not in self.pleasantries.polite_words]
        new = sum(not self.vocabulary.count(word.split("'")[0]) for word in content)
        return new >= self.new_word_share * len(content) or not self.pleasantries.marker_set.isdisjoint(words)
