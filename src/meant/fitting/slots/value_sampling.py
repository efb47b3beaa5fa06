"""Draws values for a slot: those of its examples and its lookup, and others in shapes that they lack."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from meant import values
from meant.core.dataset import Lexicon
from meant.core.text import canonical
from meant.fitting.slots import english
from meant.fitting.slots.annotation import Annotation, Marked

_LISTED_SHARE = 0.4
_NEW_DIGITS_SHARE = 0.5
_MADE_UP_SHARE = 0.4
_RESHAPED_SHARE = 0.3
_FREE_TEXT_SHARE = 0.35
_LOWERED_SHARE = 0.15
_MIN_SINGLETON_SHARE = 0.6  # the Good-Turing estimate of how often a slot's next value is a new one
_MIN_FREE_TEXT_WORDS = 1.5
_LONGEST_VALUE = 100
_DIGIT = re.compile("[1-9]")
_NAME_SHAPES = (
    *("{} {}", "{} {}", "{}-{}", "{}-{}", "{}-{} {}", "{} {} {}", "{}-on-{}", "{} de {}", "{} de la {}"),
    *("{} van der {}", "{} O'{}", "St. {}", "{} al-{}", "{} {}'s", "{} J. {}", "{}", "{}"),
)
_NOUN_SHAPES = ("{} {}", "{} {}", "{}-{}", "{}", "{}", "{} {}'s")


class ValueSampler:
    def __init__(
        self, rows: Sequence[Marked], annotation: Annotation, lexicon: Lexicon, rng: random.Random
    ) -> None:
        self._annotation, self._rng = annotation, rng
        marked: dict[str, list[str]] = {label.value_type: [] for label in annotation.tags.labels}
        for row in rows:
            for start, end, label, _ in row.marks:
                marked[annotation.tags.labels[label].value_type].append(row.text[start:end])
        self._marked = {name: sorted(set(own)) for name, own in marked.items()}
        self._listed = {name: _spellings(lexicon, name) for name in lexicon.lookups}
        closed = {name for name, lookup in lexicon.lookups.items() if lookup.closed}
        self._words = {
            name: [word for value in self._marked[name] for word in value.split()]
            for name, own in marked.items()
            if name not in closed and _is_open(own)
        }
        """The words of each open type: one whose values are mostly new."""
        self._sentences = [words for row in rows if (words := _plain_words(row.text))]
        self._shape_of = cache(self._shape)

    def has_values(self, label: int) -> bool:
        return bool(self._marked[self._annotation.tags.labels[label].value_type])

    def draw(self, number: int) -> str:
        label, kind, rng = self._annotation.tags.labels[number], self._annotation.kinds[number], self._rng
        listed = self._listed.get(label.name) or self._listed.get(label.value_type)
        if listed and rng.random() < _LISTED_SHARE and (value := canonical(rng.choice(listed))):
            return value
        value = rng.choice(self._marked[label.value_type])
        if kind and self._annotation.is_english and rng.random() < _MADE_UP_SHARE:
            if shape := self._shape_of(value, kind):
                return english.made_up(shape, rng)
        elif not kind and label.value_type in self._words and not _DIGIT.search(value):
            return self._reshaped(value, label.value_type)
        if not listed and rng.random() < _NEW_DIGITS_SHARE:
            return _DIGIT.sub(lambda _: rng.choice("123456789"), value)
        return value

    def _shape(self, value: str, kind: str) -> str | None:
        """Of the templates that can stand for a value."""
        if kind != "time":
            is_bare = (values.parse(value) or {}).get("kind") == "number"
            return "number" if is_bare else kind if english.has_shape(kind) else None
        grain = (values.parse(value, kind) or {}).get("grain")
        is_clock = grain in ("hour", "minute") and re.search(r"\d|clock", value) is not None
        return "date" if grain == "day" else "clock" if is_clock and len(value.split()) < 3 else None

    def _reshaped(self, value: str, value_type: str) -> str:
        rng, words = self._rng, self._words[value_type]
        is_name = value[0].isupper()
        is_free_text = len(words) >= _MIN_FREE_TEXT_WORDS * len(self._marked[value_type])
        if is_free_text and self._sentences and rng.random() < _FREE_TEXT_SHARE:
            sentence, size = rng.choice(self._sentences), rng.randint(2, len(value.split()) + 2)
            first = rng.choice((0, rng.randrange(max(len(sentence) - size, 0) + 1)))
            chosen = [word.lower() for word in sentence[first : first + size]]
            value = " ".join(word.capitalize() if is_name else word for word in chosen)
        elif rng.random() < _RESHAPED_SHARE and all(
            word.isalpha() and word[0].lower() != word[0].upper() for word in value.split()
        ):
            shape = rng.choice(_NAME_SHAPES if is_name else _NOUN_SHAPES)
            value = shape.format(*(self._word(words) for _ in range(3)))
        return value.lower() if rng.random() < _LOWERED_SHARE else value

    def _word(self, words: Sequence[str]) -> str:
        """One of the words, or two of them blended into one that the encoder does not know."""
        one, other = self._rng.choice(words), self._rng.choice(words)
        return (
            one if self._rng.random() < 0.5 else one[: len(one) // 2 + 1] + other[len(other) // 2 :].lower()
        )


def _is_open(marked: Sequence[str]) -> bool:
    singletons = [count == 1 for count in Counter(map(str.lower, marked)).values()]
    return len(marked) > 1 and sum(singletons) >= _MIN_SINGLETON_SHARE * len(marked)


def _plain_words(text: str) -> list[str]:
    """The words of a text of several, without numbers and marks."""
    words = [word for word in text.split() if word.replace("'", "").isalpha()]
    return words if words[1:] else []


def _spellings(lexicon: Lexicon, name: str) -> list[str]:
    lookup = lexicon.lookups[name]
    spellings = (
        each
        for value, others in lookup.values.items()
        for each in (*[value] * lookup.matches_canonical, *others, *lexicon.synonyms.get(value, ()))
    )
    return [each for each in spellings if len(each) <= _LONGEST_VALUE]
