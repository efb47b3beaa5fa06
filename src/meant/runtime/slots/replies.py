"""Messages that only answer the bot's question, such as "13" or "Nguyen"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Bools, Floats
from meant.runtime.predictor import Request
from meant.runtime.slots.precedence import Candidate
from meant.runtime.storage.part import Part

_MAX_CHARACTERS = 60
_MAX_REPLY_WORDS = 4
_CLEAR_INTENT = 0.7


def may_be_replies(texts: Sequence[str], probabilities: Floats) -> Bools:
    """False for a sentence with a clear intent of its own, which probably changes the subject."""
    is_short = np.array([text.count(" ") < _MAX_REPLY_WORDS for text in texts])
    return is_short | (probabilities.max(axis=1) < _CLEAR_INTENT)


@dataclass(frozen=True)
class BareReplies(Part, kind="bare-replies"):
    """Where no context says what was asked, a short text with no slot and no clear intent is tagged again."""

    reply_intents: list[int]
    """The intents whose examples are often bare values, such as `inform`. They never count as clear."""
    max_words: int = 4
    max_intent_probability: float = _CLEAR_INTENT
    min_confidence: float = 0.7
    """A value that fits two slots gives neither of them this much."""

    def rows(
        self, texts: Sequence[str], found: Sequence[list[Candidate]], probabilities: Floats, request: Request
    ) -> list[int]:
        """The texts to tag again. A context that names slots or intents has said what the text may be."""
        return [
            row
            for row, text in enumerate(texts)
            if not found[row]
            and text.count(" ") < self.max_words
            and len(text) <= _MAX_CHARACTERS
            and self._is_unclear(probabilities[row])
            and request.context(row).expected_slots is request.context(row).intents is None
        ]

    def _is_unclear(self, probabilities: Floats) -> bool:
        best = int(probabilities.argmax())
        return probabilities.item(best) < self.max_intent_probability or best in self.reply_intents

    def accepts(self, text: str, slot: Candidate) -> bool:
        is_whole = not any(map(str.isalnum, text[: slot.start] + text[slot.end :]))
        return is_whole and slot.confidence >= self.min_confidence
