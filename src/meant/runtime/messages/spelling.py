"""Corrects misspelled words, where the corrected text is more like the examples than the typed one."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from meant.core.prediction import Correction, Slot
from meant.core.scripts import MARKS, UNSPACED
from meant.core.text import composed
from meant.runtime.deciding.rescorer import Rescorer, best_intents, retag, score_variants
from meant.runtime.messages.vocabulary import Vocabulary
from meant.runtime.messages.words import MAX_CHARACTERS, lowered
from meant.runtime.predictor import Request, Score, Scores

_LONGEST = 24
# Letters alone, and not a part of an address, a code or a contraction.
_PLAIN_WORD = re.compile(
    rf"(?<![\w{MARKS}@/'#])(?<!\w\.)(?:[^\W\d_{UNSPACED}]|[{MARKS}]){{1,{_LONGEST}}}+(?![\w{MARKS}@/]|['.]\w)"
)
_ENDING = re.compile(r"(?<=\w{4})(?:ed|ing|ly|(?<!s)s)$")  # a vocabulary lacks many inflected forms
_STRETCHED = re.compile(r"(.)\1{2,}")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {
    key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)
}
_UNLIKELY_EDIT = 0.1
_CACHED_WORDS = 20_000


@dataclass(eq=False, repr=False)
class SpellingCorrector(Rescorer, kind="spelling-corrector"):
    vocabulary: Vocabulary
    alphabet: str
    chat_spellings: dict[str, str]
    common_rank: int
    """A word before this place in the encoder's vocabulary is common, and is never taken for a typo."""
    sure_confidence: float
    """An accepted text with this confidence is left as it is, at no cost."""
    real_word_gain: float
    """The scope that correcting a real but rare word must add."""

    effect = "Correcting the spelling"

    def rescore(self, texts: Sequence[str], scores: Scores, request: Request, score: Score) -> None:
        is_sure = (scores.probabilities.max(axis=1) >= self.sure_confidence) & (
            scores.scope >= request.threshold
        )
        found = [
            (row, corrections, gain)
            for row, sure in enumerate(is_sure.tolist())
            if not sure or any(map(self._may_be_a_typo, scores.get("slots", row) or ()))
            for corrections, gain in self._readings(texts[row])
        ]
        if not found:
            return
        corrected = [_applied(texts[row], each) for row, each, _ in found]
        variants = score_variants(score, corrected, [row for row, _, _ in found], request, slots=True)
        before, reached, chosen = best_intents(scores, request), scores.scope.copy(), {}
        for at, (row, corrections, gain) in enumerate(found):
            if variants.scope[at] - gain > reached[row]:
                reached[row], chosen[row] = variants.scope[at] - gain, at
                scores.probabilities[row], scores.scope[row] = variants.probabilities[at], variants.scope[at]
                scores.set("corrections", row, corrections)
        changed = (best_intents(scores, request) != before).nonzero()[0].tolist()
        retag(score, [texts[row] for row in changed], changed, scores, request)
        for row, at in chosen.items():
            if slots := scores.get("slots", row):
                self._reconcile(scores, row, slots, variants.get("slots", at))

    def _may_be_a_typo(self, slot: Slot) -> bool:
        guess = (
            self._correct(slot.text.lower()) if slot.text.isalpha() and len(slot.text) <= _LONGEST else None
        )
        return guess is not None and self.vocabulary.count(guess[0]) > 1

    def _reconcile(self, scores: Scores, row: int, slots: list[Slot], once_corrected: list[Slot]) -> None:
        """A misspelled word that is no slot once corrected is no slot. One that is stays as it was typed."""
        corrections, shift, mistaken = [], 0, set()
        for each in scores.get("corrections", row):
            start = each.start + shift
            shift += len(each.corrected) - len(each.text)
            is_value = any(slot.start <= start < slot.end for slot in once_corrected)
            if not is_value and self.vocabulary.count(each.corrected) > 1:
                mistaken.add((each.start, each.end))
            if (each.start, each.end) in mistaken or not any(a.start <= each.start < a.end for a in slots):
                corrections.append(each)
        scores.set("slots", row, [slot for slot in slots if (slot.start, slot.end) not in mistaken])
        scores.set("corrections", row, corrections)

    def _readings(self, text: str) -> Iterator[tuple[list[Correction], float]]:
        """The corrections of the unknown words, and then also those of rare ones, each with its cost."""
        if len(text) > MAX_CHARACTERS:
            return
        unknown: list[Correction] = []
        rare: list[Correction] = []
        for match in _PLAIN_WORD.finditer(lowered(text)):
            if guess := self._correct(composed(match[0])):
                start, end = match.span()
                (rare if guess[1] else unknown).append(Correction(start, end, text[start:end], guess[0]))
        if unknown:
            yield unknown, 0.0
        if rare:
            yield sorted(unknown + rare, key=lambda each: each.start), self.real_word_gain

    @cached_property
    def _correct(self) -> Callable[[str], tuple[str, bool] | None]:
        return lru_cache(_CACHED_WORDS)(self._correction)

    def _correction(self, word: str) -> tuple[str, bool] | None:
        """The likeliest word that was meant, and whether the typed one is itself a real word."""
        known = self.vocabulary
        if word in self.chat_spellings:
            return self.chat_spellings[word], False
        rank = known.rank(word)
        is_real = rank is not None or known.rank(_ENDING.sub("", word)) is not None
        if len(word) < 2 or known.count(word) or (rank is not None and rank < self.common_rank):
            return None
        edits = dict(sorted(self._edits(word, substitutions=not is_real), key=lambda edit: edit[1]))
        likelihoods = {
            each: chance * count**0.5 for each, chance in edits.items() if (count := known.count(each))
        }
        if likelihoods:
            return max(likelihoods, key=likelihoods.__getitem__), is_real
        if is_real or len(word) < 4:
            return None
        ranked = {each: chance / place for each, chance in edits.items() if (place := known.rank(each))}
        common = max(ranked, key=ranked.__getitem__, default=None)
        guess = self._parted(word) or common or self._two_edits_away(word)
        return (guess, False) if guess else None

    def _edits(self, word: str, substitutions: bool) -> Iterator[tuple[str, float]]:
        """The words that one slip could have turned into this one, each with the slip's likelihood.

        A real word with another letter is too often another real word, as "lend" is "send".
        """
        yield _STRETCHED.sub(r"\1", word), 1
        yield _STRETCHED.sub(r"\1\1", word), 1
        for at in range(len(word) + 1):
            head, tail = word[:at], word[at:]
            yield from ((head + letter + tail, 1) for letter in self.alphabet)
            if tail:
                is_slip = any(_is_near(tail[0], other) for other in head[-1:] + tail[1:2])
                yield head + tail[1:], 1 if is_slip else _UNLIKELY_EDIT
                yield head + tail[1:2] + tail[0] + tail[2:], 1
                for letter in self.alphabet if substitutions else ():
                    yield head + letter + tail[1:], 1 if _is_near(letter, tail[0]) else _UNLIKELY_EDIT

    def _parted(self, word: str) -> str | None:
        """Two of the examples' words that were run together. A prefix such as "un" is no such word."""
        count = self.vocabulary.count
        pairs = {
            f"{word[:at]} {word[at:]}": min(count(word[:at]), count(word[at:]))
            for at in range(1, len(word) - 1)
        }
        return max(pairs, key=pairs.__getitem__) if any(pairs.values()) else None

    def _two_edits_away(self, word: str) -> str | None:
        if len(word) < 6:
            return None
        shortened = {each for shorter in _deletions(word) for each in (shorter, *_deletions(shorter))}
        near = sorted({each for key in shortened for each in self._by_deletion.get(key, ())})
        alike = [each for each in near if each[0] == word[0] and not word.endswith(each)]
        return max(alike, key=self.vocabulary.count, default=None)

    @cached_property
    def _by_deletion(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for word in self.vocabulary.public_words:
            for key in _deletions(word) if len(word) >= 5 else ():
                index.setdefault(key, []).append(word)
        return index


def _deletions(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word))}


@lru_cache(4096)
def _is_near(one: str, other: str) -> bool:
    """Whether two letters are the same, neighbours on a keyboard, or both vowels."""
    if one == other or (one in "aeiouy" and other in "aeiouy") or not (one in _KEYS and other in _KEYS):
        return True
    return all(abs(a - b) <= 1 for a, b in zip(_KEYS[one], _KEYS[other], strict=True))


def _applied(text: str, corrections: Sequence[Correction]) -> str:
    for each in reversed(corrections):
        text = text[: each.start] + each.corrected + text[each.end :]
    return text
