"""What the user's lookups, synonyms and patterns find in a text, and the values that they give."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from meant.core.progress import log
from meant.runtime.slots.phrases import Phrases, digest, fold, key_of
from meant.runtime.slots.units import Units
from meant.runtime.storage.part import Part

if TYPE_CHECKING:
    from regex import Pattern

_PATTERN_SECONDS = 0.05
_PATTERN_SECONDS_A_CHARACTER = 1e-6


class Strength(IntEnum):
    HINT = 0
    """Only informs the tagger."""
    INEXACT = 1
    """A synonym, a typo or part of a value."""
    EXACT = 2


class Match(NamedTuple):
    """Offsets are into the text's `canonical` form."""

    start: int
    end: int
    entity: int
    strength: Strength


@dataclass(eq=False, repr=False)
class Entity(Part, kind="entity"):
    """A name that has a lookup, patterns or synonyms."""

    name: str
    labels: list[int]
    """The labels that it fills. With none, its slots take its own name."""
    patterns: list[str] = field(default_factory=list)
    closed: bool = False
    gives_slots: bool = True
    """False where its matches are only hints."""
    is_global: bool = False
    """Whether an exact match is a slot even under an intent that has none of its labels."""
    vetoed: list[int] = field(default_factory=list)
    """The `digest`s of matches that an example leaves unmarked."""
    unlisted: list[int] = field(default_factory=list)
    """The `digest`s of values that the examples mark and its closed lookup lacks."""

    @cached_property
    def _compiled(self) -> dict[str, tuple["Pattern[str]", "Pattern[str]"]]:
        import regex

        return {each: (regex.compile(each), regex.compile(each, regex.IGNORECASE)) for each in self.patterns}

    @cached_property
    def _vetoed(self) -> frozenset[int]:
        return frozenset(self.vetoed)

    def strength(self, key: str, at_most: Strength) -> Strength:
        return at_most if self.gives_slots and digest(key) not in self._vetoed else Strength.HINT

    def is_vetoed(self, spelling: str) -> bool:
        return digest(key_of(spelling)) in self._vetoed

    def fills_slot(self, strength: Strength, is_allowed: bool) -> bool:
        """Whether a match can be a slot. `is_allowed` says that the text may have one of its labels."""
        if is_allowed or not self.labels:
            return strength != Strength.HINT
        return self.is_global and strength == Strength.EXACT

    def pattern_spans(self, normalized: str) -> Iterator[tuple[int, int]]:
        """Raises TimeoutError where a pattern takes too long."""
        seconds = _PATTERN_SECONDS + _PATTERN_SECONDS_A_CHARACTER * len(normalized)
        for pattern in self.patterns:
            exact, caseless = self._compiled[pattern]
            yield from [each.span() for each in exact.finditer(normalized, timeout=seconds)]
            # People type codes in any case. Elsewhere case may be the point, as in [A-Z]{3}.
            for each in list(caseless.finditer(normalized, timeout=seconds)):
                if " " not in each[0] and any(map(str.isdigit, each[0])):
                    yield each.span()


@dataclass(eq=False, repr=False)
class SlotLexicon(Part, kind="slot-lexicon"):
    entities: list[Entity]
    phrases: Phrases
    ordinary: list[int]
    """The `digest`s of the encoder's own words that lie one typo from a list's: these are not typos."""

    @cached_property
    def _ordinary(self) -> frozenset[int]:
        return frozenset(self.ordinary)

    @cached_property
    def _patterned(self) -> list[tuple[int, Entity]]:
        return [(index, entity) for index, entity in enumerate(self.entities) if entity.patterns]

    @cached_property
    def _fillers(self) -> dict[int, list[int]]:
        """The entities that fill each label. One that no example marks has the label `~entity`."""
        fillers: dict[int, list[int]] = {}
        for index, entity in enumerate(self.entities):
            for label in entity.labels or [~index]:
                fillers.setdefault(label, []).append(index)
        return fillers

    @cached_property
    def has_global(self) -> bool:
        """Whether a text can have a slot under an intent that has none."""
        return any(each.gives_slots and each.fills_slot(Strength.EXACT, False) for each in self.entities)

    def admits(self, text: str, start: int, end: int, label: int, matched: set[tuple[int, int, int]]) -> bool:
        """False for a slot whose lookup is closed, and has neither its value nor an example of it."""
        fillers = self._fillers.get(label, [])
        if not any(self.entities[index].closed for index in fillers):
            return True
        return any(
            (start, end, index) in matched or digest(key_of(text[start:end])) in self.entities[index].unlisted
            for index in fillers
        )

    def matches(self, units: Units, on_timeout: Callable[[Entity], None] | None = None) -> list[list[Match]]:
        """Each text's matches, longest first. They may overlap, and never start or end inside a word."""
        units = Units(units.texts) if units.by_letter else units
        words = list(map(fold, units.pieces))
        corrections = self._corrections(words)
        found = []
        for normalized, (low, high) in zip(units.texts, pairwise(units.bounds.tolist()), strict=True):
            own = normalized, words[low:high], units.starts[low:high], units.ends[low:high]
            matches = {*self._listed(*own, corrections), *self._by_pattern(*own, on_timeout or _warn)}
            found.append(sorted(matches, key=lambda each: (each.start - each.end, -each.strength, each)))
        return found

    def _corrections(self, words: Sequence[str]) -> dict[str, list[str]]:
        near = self.phrases.corrections(words)
        return {word: others for word, others in near.items() if digest(word) not in self._ordinary}

    def _listed(
        self,
        normalized: str,
        words: list[str],
        starts: list[int],
        ends: list[int],
        near: dict[str, list[str]],
    ) -> Iterator[Match]:
        for first, after, key, mistyped in self.phrases.hits(words, near):
            start, end, typed = starts[first], ends[after - 1], " ".join(words[first:after])
            if mistyped and self.phrases.meanings(typed):
                continue
            for entity, _, listed, spelling in self.phrases.meanings(key):
                if entity >= 0:
                    strength = Strength.EXACT if listed and not mistyped else Strength.INEXACT
                    if spelling and spelling != normalized[start:end]:
                        strength = Strength.HINT
                    yield Match(start, end, entity, self.entities[entity].strength(typed, strength))

    def _by_pattern(
        self,
        normalized: str,
        words: list[str],
        starts: list[int],
        ends: list[int],
        on_timeout: Callable[[Entity], None],
    ) -> Iterator[Match]:
        edges: set[int] = set()
        for index, entity in self._patterned:
            try:
                for start, end in entity.pattern_spans(normalized):
                    start, end = (
                        start + normalized.startswith(" ", start),
                        end - normalized.endswith(" ", 0, end),
                    )
                    edges = edges or {*starts, *ends}
                    if start < end and start in edges and end in edges:
                        yield Match(
                            start, end, index, entity.strength(key_of(normalized[start:end]), Strength.EXACT)
                        )
            except TimeoutError:
                on_timeout(entity)

    def value(self, surface: str, label: int) -> str | None:
        """The canonical value of a slot, if its entities or the synonyms have one."""
        key = key_of(surface)
        meanings, owners = self.phrases.meanings(key), [*self._fillers.get(label, ()), -1]
        if not meanings:
            words = key.split()
            hits = self.phrases.hits(words, self._corrections(words))
            whole = (hit.key for hit in hits if hit.after - hit.first == len(words))
            meanings = [meaning for each in whole for meaning in self.phrases.meanings(each)]
            if any(meaning.entity >= 0 for meaning in meanings):
                owners.pop()  # a name that is nearly another entity's synonym is still that name
        for owner in owners:
            if values := {meaning.value for meaning in meanings if meaning.entity == owner}:
                return values.pop() if len(values) == 1 else None
        return None


def _warn(entity: Entity) -> None:
    log.warning("A pattern of %r took too long on a text, and was skipped there.", entity.name)
