"""Draws values for a slot: those of its examples and its lookup, and others in shapes that they lack."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import dropwhile, pairwise

from meant import values
from meant.core.dataset import Lexicon
from meant.core.text import canonical
from meant.fitting.slots import english
from meant.fitting.slots.annotation import Annotation, Marked

_LISTED_SHARE = 0.4
_NEW_DIGITS_SHARE = 0.5
_MADE_UP_SHARE = 0.4
_RESHAPED_SHARE = 0.6
_FREE_TEXT_SHARE = 0.7
_RANDOM_TEXT_SHARE = 0.5
_ANY_WORD_SHARE = 0.3
_FEW_VALUES = 20
_FEW_SPANS = 100  # with more, the examples show the shapes of values better than made-up ones do
_ENOUGH_SINGLE_WORDS = 15
_LONGEST_FREE_TEXT = 6
_FOREIGN_SHARE = 0.2
_LOWERED_SHARE = 0.3
_MIN_SINGLETON_SHARE = 0.4
_MIN_OPEN_VALUES = 3
_MIN_FREE_TEXT_WORDS = 1.5
_LONGEST_VALUE = 100
_DIGIT = re.compile("[1-9]")
_NAME_SHAPES = (
    *("{} {}", "{} {}", "{}-{}", "{}-{}", "{}-{} {}", "{} {} {}", "{}-on-{}", "{} de {}", "{} de la {}"),
    *("{} van der {}", "{} O'{}", "O'{}", "St. {}", "{} al-{}", "{} {}'s", "{} J. {}", "{}", "{}"),
)
_NOUN_SHAPES = ("{} {}", "{} {}", "{}-{}", "{}", "{}", "{} {}'s")


class ValueSampler:
    def __init__(
        self,
        rows: Sequence[Marked],
        annotation: Annotation,
        lexicon: Lexicon,
        words: Iterable[str],
        seed: int,
    ) -> None:
        """`words` are any words of the language, such as an encoder's vocabulary."""
        self._annotation, self._rng = annotation, random.Random(seed)
        marked: dict[str, list[str]] = {label.value_type: [] for label in annotation.tags.labels}
        for row in rows:
            for start, end, label, _ in row.marks:
                marked[annotation.tags.labels[label].value_type].append(row.text[start:end])
        self._marked = {name: sorted(set(own)) for name, own in marked.items()}
        self._listed = {name: _spellings(lexicon, name) for name in lexicon.lookups}
        closed = {name for name, lookup in lexicon.lookups.items() if lookup.closed}
        closed |= {
            label.value_type
            for label, kind in zip(annotation.tags.labels, annotation.kinds, strict=True)
            if kind
        }
        self._words = {
            name: [word for value in self._marked[name] for word in value.split()]
            for name, own in marked.items()
            if name not in closed and (len(set(own)) >= _MIN_OPEN_VALUES or any(map(str.istitle, own)))
        }
        """The words of each open type: one that takes values which no list has."""
        self.scarcity = min(_FEW_SPANS / (sum(map(len, marked.values())) or 1), 1)
        """From 1 with few examples down to 0: how much made-up text should add to them."""
        self._novelty = {name: self.scarcity * _novelty(marked[name]) for name in self._words}
        self.neighbours = sorted(
            {
                (one.label, other.label)
                for row in rows
                for one, other in pairwise(row.marks)
                if row.text[one.end : other.start] == " "
                and not (annotation.kinds[one.label] or annotation.kinds[other.label])
            }
        )
        """The labels that follow each other with no word between, as a first and a last name do."""
        self._abutting = {label for pair in self.neighbours if pair[0] != pair[1] for label in pair}
        self._sentences = [own for row in rows if (own := _plain_words(row.text))] or [["it"]]
        self._any_words = sorted(word for word in words if word[3:] and word.isascii()) or self._sentences[0]
        self._shape_of, self._foreign = cache(self._shape), cache(self._foreign_values)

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
        elif label.value_type in self._words and not _DIGIT.search(value):
            return self._reshaped(value, number, label.value_type)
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

    def any_text(self, size: int) -> list[str]:
        """Words that say nothing of any slot: a stretch of an example, or random ones."""
        rng, sentence = self._rng, self._rng.choice(self._sentences)
        if self._annotation.is_english and rng.random() < _RANDOM_TEXT_SHARE:
            return self.random_text(size)
        first = rng.choice((0, rng.randrange(max(len(sentence) - size, 0) + 1)))
        return sentence[first : first + max(size, 2)]

    def random_text(self, size: int) -> list[str]:
        """English function words mixed with any others."""
        pools = [self._rng.choice((english.FUNCTION_WORDS, self._any_words)) for _ in range(size - 1)]
        return [self._rng.choice(pool) for pool in (*pools, self._any_words)]

    def _reshaped(self, value: str, label: int, value_type: str) -> str:
        rng, words, marked = self._rng, self._words[value_type], self._marked[value_type]
        is_name = value[0].isupper()
        is_free_text = len(words) >= _MIN_FREE_TEXT_WORDS * len(marked) and value_type not in self._listed
        novelty = self._novelty[value_type]
        if (others := self._foreign(label)) and rng.random() < _FOREIGN_SHARE * novelty:
            other = rng.choice(others)
            value = f"{value.split()[0]} {other}" if is_free_text else other
            value = value.title() if is_name else value.lower()
        elif is_free_text and rng.random() < _FREE_TEXT_SHARE * novelty:
            chosen = self.any_text(rng.randint(1, min(len(value.split()), _LONGEST_FREE_TEXT) + 3))
            if value.split()[0].lower() not in english.FUNCTION_WORDS:  # "the" stays out, as in the example
                chosen = [*dropwhile(english.FUNCTION_WORDS.__contains__, chosen[:-1]), chosen[-1]]
            value = " ".join(word.capitalize() if is_name else word for word in chosen)
        elif rng.random() < _RESHAPED_SHARE * novelty and value[0].lower() != value[0].upper():
            is_one_word = label in self._abutting or len(words) == len(marked) >= _ENOUGH_SINGLE_WORDS
            shapes = _NAME_SHAPES if is_name else _NOUN_SHAPES
            shape = rng.choice([shape for shape in shapes if not (is_one_word and " " in shape)])
            parts = [self._word(words) for _ in range(3)]
            if not is_name and self._annotation.is_english:  # two known nouns in a row are rather a list
                parts[0] = rng.choice(self._any_words)
            value = shape.format(*(word.capitalize() if is_name else word for word in parts))
        elif rng.random() >= novelty:
            return value
        return value.lower() if rng.random() < _LOWERED_SHARE else value

    def _foreign_values(self, label: int) -> list[str]:
        """The short values of open slots that share no intent with this one: a surname can be a city."""
        tags = self._annotation.tags
        is_near = tags.allowed(tags.intents_with([label])[None])[0]
        types = {each.value_type for each, near in zip(tags.labels, is_near, strict=True) if not near}
        spellings = (value for name in sorted(types & self._words.keys()) for value in self._marked[name])
        return [value for value in spellings if value.count(" ") < 2 and value.replace(" ", "").isalpha()]

    def _word(self, words: Sequence[str]) -> str:
        """One of the words, any other, or two of them blended into one that the encoder does not know."""
        one, other = self._rng.choice(words), self._rng.choice(words)
        if self._annotation.is_english and self._rng.random() < _ANY_WORD_SHARE:
            return self._rng.choice(self._any_words)
        return self._rng.choice((one, one[: len(one) // 2 + 1] + other[len(other) // 2 :].lower()))


def _novelty(marked: Sequence[str]) -> float:
    """How much to vary a slot's values: more where they are few, and where most occur once (Good-Turing)."""
    counts = Counter(map(str.lower, marked))
    singletons = sum(count == 1 for count in counts.values()) / len(marked)
    return max(singletons, _MIN_SINGLETON_SHARE) * _FEW_VALUES / (_FEW_VALUES + len(counts))


def _plain_words(text: str) -> list[str]:
    """The words of a text of several, without numbers and marks."""
    words = [word for word in text.lower().split() if word.replace("'", "").isalpha()]
    return words if words[1:] else []


def _spellings(lexicon: Lexicon, name: str) -> list[str]:
    lookup = lexicon.lookups[name]
    spellings = (
        each
        for value, others in lookup.values.items()
        for each in (*[value] * lookup.matches_canonical, *others, *lexicon.synonyms.get(value, ()))
    )
    return [each for each in spellings if len(each) <= _LONGEST_VALUE]
