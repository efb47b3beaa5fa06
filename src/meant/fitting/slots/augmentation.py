"""More examples from few: the same sentences with other values, and with their slots in other places."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

from meant.core.text import canonical
from meant.fitting.slots import english
from meant.fitting.slots.annotation import Annotation, Mark, Marked
from meant.fitting.slots.value_sampling import ValueSampler
from meant.runtime.slots.phrases import fold, key_of
from meant.runtime.slots.units import cut

_MOVED_SHARE = 0.4
_SWAPPED_SHARE = 0.8
_LIST_SHARE = 0.3
_PUNCTUATED_SHARE = 0.1  # examples often lack a last mark, which would then be taken into the last slot
_CONTINUED_SHARE = 0.15  # or a capital after a full stop would be taken for a name's
_DETERMINER_SHARE = 0.08
_NOISE_SHARE = 0.06
_FILLER_SHARE = 0.2
_CUE_PURITY = 0.8
_OPENING_UNITS = 4
_LIST_SEPARATOR = re.compile(r", |,? (?:and|or|y|und|et|e|&) ")
_TIME_FILLER = re.compile("now|today|asap")


class _Phrase(NamedTuple):
    """A slot with the word on one side of it: `to Rome`, `東京から`."""

    before: str
    value: str
    after: str
    label: int

    @property
    def cue(self) -> str:
        return fold((self.before + self.after).strip())


def augment(
    rows: Sequence[Marked], annotation: Annotation, sampler: ValueSampler, count: int, seed: int
) -> list[Marked]:
    """`count` variants of the rows that have slots."""
    sources = [row for row in rows if row.marks]
    if count <= 0 or not sources:
        return []
    augmenter = _Augmenter(rows, annotation, sampler, random.Random(seed))
    phrased = augmenter.phrased
    return [augmenter.variant(sources[at % len(sources)], phrased[at % len(sources)]) for at in range(count)]


class _Augmenter:
    """Replaces values. Where a word beside a slot tells its label, the two take another such pair's place.

    Otherwise the network learns that a sentence's first city is the origin, and not that `from` makes it so.
    """

    def __init__(
        self, rows: Sequence[Marked], annotation: Annotation, sampler: ValueSampler, rng: random.Random
    ) -> None:
        sources = [row for row in rows if row.marks]
        self._rng, self._sampler = rng, sampler
        sides = (_cued(sources, left) for left in (True, False))
        self.phrased = max(sides, key=lambda each: sum(map(_count, each)))
        self._pools: dict[tuple[int, ...], list[_Phrase]] = {}
        self._separators: dict[int, list[str]] = {}
        """For each label that the examples list several of."""
        for row, phrases in zip(sources, self.phrased, strict=True):
            self._pools.setdefault(row.intents, []).extend(phrase for phrase in phrases if phrase.cue)
            for one, other in pairwise(row.marks):
                if one.label == other.label and _LIST_SEPARATOR.fullmatch(
                    gap := row.text[one.end : other.start]
                ):
                    self._separators.setdefault(one.label, [", ", ",", " ", " "]).append(gap)

        values = {key_of(row.text[mark.start : mark.end]) for row in sources for mark in row.marks}
        pronouns = [each for each in english.PRONOUNS if fold(each) not in values]
        remarks = list(map(" ".join, product(pronouns, english.PREDICATES)))
        self._sequels = [each for each in (_openings(rows), remarks) if each]
        self._is_english, has_times = annotation.is_english, "time" in annotation.kinds
        self._nouns = _nouns(sources, annotation) if self._is_english else set()
        self._fillers = [
            each
            for each in english.FILLERS_AFTER
            if key_of(each) not in values and not (has_times and _TIME_FILLER.search(each))
        ]

    def variant(self, row: Marked, phrases: list[_Phrase]) -> Marked:
        rng = self._rng
        text, marks, done, moving = self._opening(), [], 0, rng.random() < _MOVED_SHARE
        for mark, own in zip(row.marks, phrases, strict=True):
            phrase = rng.choice(self._pools[row.intents]) if moving and own.cue else own
            text += row.text[done : mark.start - len(own.before)] + phrase.before
            for separator, value in self._values(phrase):
                marks.append(Mark(len(text + separator), len(text + separator + value), phrase.label))
                text += separator + value
            text, done = text + phrase.after, mark.end + len(own.after)
        text += row.text[done:]
        return replace(row, text=text + self._ending() if text[-1].isalnum() else text, marks=tuple(marks))

    def _values(self, phrase: _Phrase) -> list[tuple[str, str]]:
        """One value or a list of them, each after its separator."""
        rng, label = self._rng, phrase.label
        value = self._sampler.draw(label) if rng.random() < _SWAPPED_SHARE else phrase.value
        has_determiner = label in self._nouns and rng.random() < _DETERMINER_SHARE * self._sampler.scarcity
        values = [(rng.choice(english.DETERMINERS) + " " if has_determiner else "", value)]
        while label in self._separators and rng.random() < _LIST_SHARE:
            values.append((rng.choice(self._separators[label]), self._sampler.draw(label)))
        return values

    def _noise(self) -> str:
        """A sentence of random words, or the network would take any unknown word for a value."""
        return " ".join(self._sampler.random_text(self._rng.randint(3, 6))).capitalize()

    def _opening(self) -> str:
        if self._is_english and self._rng.random() < _NOISE_SHARE * self._sampler.scarcity:
            return self._noise() + ". "
        has_filler = self._is_english and self._rng.random() < _FILLER_SHARE / 2
        return self._rng.choice(english.FILLERS_BEFORE) + " " if has_filler else ""

    def _ending(self) -> str:
        rng = self._rng
        if self._is_english and self._fillers and rng.random() < _FILLER_SHARE:
            return f" {rng.choice(self._fillers)}".replace(" ,", ",")
        if (chance := rng.random()) >= _PUNCTUATED_SHARE + _CONTINUED_SHARE:
            return ""
        if self._is_english and chance < _NOISE_SHARE * self._sampler.scarcity:
            return ". " + self._noise()
        goes_on = self._sequels and chance < _CONTINUED_SHARE
        return rng.choice(".?!") + (" " + rng.choice(rng.choice(self._sequels)) if goes_on else "")


def _nouns(rows: Sequence[Marked], annotation: Annotation) -> set[int]:
    """The labels whose values are plain words in lower case, and never start with a determiner."""
    marked = [(mark.label, row.text[mark.start : mark.end]) for row in rows for mark in row.marks]
    others = {
        label for label, value in marked if value.split()[0] in english.DETERMINERS or not value.islower()
    }
    return {label for label, _ in marked if not annotation.kinds[label]} - others


def _openings(rows: Sequence[Marked]) -> list[str]:
    """The rows' first words, up to a slot, as they would start a sentence."""
    before_slots = (row.text[: row.marks[0].start] if row.marks else row.text for row in rows)
    openings = ("".join(cut(text.rstrip())[:_OPENING_UNITS]) for text in before_slots)
    return [canonical(words[0].upper() + words[1:]) for words in openings if words]


def _count(phrases: list[_Phrase]) -> int:
    return sum(bool(phrase.cue) for phrase in phrases)


def _cued(rows: Sequence[Marked], left: bool) -> list[list[_Phrase]]:
    """Each row's slots, with the word on that side where it nearly always goes with one label."""
    phrased = [list(_phrases(row, left)) for row in rows]
    keyed = [(row.intents, each) for row, phrases in zip(rows, phrased, strict=True) for each in phrases]
    cues = Counter((intents, each.cue) for intents, each in keyed)
    pairs = Counter((intents, each.cue, each.label) for intents, each in keyed)
    return [
        [
            each
            if pairs[row.intents, each.cue, each.label] >= max(2, _CUE_PURITY * cues[row.intents, each.cue])
            else each._replace(before="", after="")
            for each in phrases
        ]
        for row, phrases in zip(rows, phrased, strict=True)
    ]


def _phrases(row: Marked, left: bool) -> Iterator[_Phrase]:
    edges = [0, *(edge for mark in row.marks for edge in mark[:2]), len(row.text)]
    gaps = [row.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    for mark, before, after in zip(row.marks, gaps, gaps[1:], strict=False):
        units = cut((before if left else after).rstrip())
        word = "" if not units else units[-1].lstrip() + before[len(before.rstrip()) :] if left else units[0]
        yield _Phrase(word * left, row.text[mark.start : mark.end], word * (not left), mark.label)
