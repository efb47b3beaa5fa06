"""Ties the user's lookups, synonyms and patterns to the slots of the examples."""

import reprlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import ceil

from meant.core.batches import batches
from meant.core.dataset import Lexicon, Lookup
from meant.core.progress import log
from meant.fitting.job import Job
from meant.fitting.slots.annotation import Annotation, Marked
from meant.fitting.slots.privacy import Vocabulary, looks_secret
from meant.runtime.slots.lexicon import Entity, SlotLexicon
from meant.runtime.slots.offsets import overlapping
from meant.runtime.slots.phrases import Meaning, Phrases, digest, key_of
from meant.runtime.slots.sealed import SealedSynonyms
from meant.runtime.slots.tags import Label
from meant.runtime.slots.units import Units

_LONGEST_ABBREVIATION = 3
_MAX_PARTLY_MATCHED_WORDS = 6
_SHORTEST_PART = 4


def fit_lexicon(job: Job, annotation: Annotation, vocabulary: Vocabulary) -> SlotLexicon | None:
    if not (given := job.data.lexicon):
        return None
    labels = annotation.tags.labels
    entities = {name: _entity(name, job, labels) for name in sorted({*given.lookups, *given.patterns})}
    meanings: dict[str, list[Meaning]] = {}
    numbers: dict[str | None, int] = {None: -1} | {name: number for number, name in enumerate(entities)}
    for name, spelling, value, listed in _spellings(given, annotation):
        if name is not None and name not in entities:
            numbers[name], entities[name] = len(entities), _entity(name, job, labels)
        if key := key_of(spelling):
            entity = numbers[name]
            # US, IT and OR are other words in lower case.
            cased = spelling if len(spelling) <= _LONGEST_ABBREVIATION and spelling.isupper() else ""
            known = meanings.setdefault(key, [])
            if all(each.entity != entity for each in known):
                known.append(Meaning(entity, value, listed, cased))

    phrases = Phrases.of(meanings)
    ordinary = sorted(map(digest, phrases.corrections(vocabulary.words))) if meanings else []
    lexicon = SlotLexicon(list(entities.values()), phrases, ordinary)
    return SlotLexicon(_checked(lexicon, annotation, vocabulary), phrases, ordinary)


def fit_synonyms(annotation: Annotation, vocabulary: Vocabulary) -> SealedSynonyms | None:
    """The usual value of each spelling that spans give one, but for those that could be a secret."""
    counts = Counter(
        (annotation.tags.labels[label].value_type, row.text[start:end], value)
        for row in annotation.rows
        for start, end, label, value in row.marks
        if value and value != row.text[start:end]
    )
    values = {}
    for value_type, spelling, value in sorted(counts, key=lambda each: (counts[each], each)):
        key = key_of(spelling)
        only_tidied = key.replace(" ", "") == key_of(value).replace(" ", "")
        is_secret = looks_secret(spelling) or looks_secret(value)
        if not is_secret and (not only_tidied or vocabulary.is_public(key)):
            values[value_type, key] = value
    return SealedSynonyms.of(values) if values else None


def gives_slots(name: str, job: Job, is_marked: bool) -> bool:
    """False for a hint, and for a lookup or pattern that is only named after an intent, as Rasa's may be."""
    given = job.data.lexicon
    return name not in given.hints and (is_marked or name in given.global_slots or name not in job.intents)


def _entity(name: str, job: Job, labels: list[Label]) -> Entity:
    given = job.data.lexicon
    filled = [number for number, label in enumerate(labels) if name in (label.name, label.entity)]
    entity = Entity(
        name,
        filled,
        given.patterns.get(name, []),
        closed=name in given.lookups and given.lookups[name].closed,
        gives_slots=gives_slots(name, job, bool(filled)),
        is_global=name in given.global_slots,
    )
    if not entity.gives_slots and name not in given.hints:
        log.info("The lookup or pattern %r is named after an intent, so it gives no slots.", name)
    return entity


def _spellings(given: Lexicon, annotation: Annotation) -> Iterator[tuple[str | None, str, str, bool]]:
    """Each entity's name, spelling and value, and whether a lookup lists it. The first of a spelling wins."""
    synonyms = {key_of(each): value for value, others in given.synonyms.items() for each in (value, *others)}
    named: dict[str, dict[str, None]] = {}  # the entities of each synonym's value

    for name, lookup in given.lookups.items():
        listed = []
        for value, others in lookup.values.items():
            if final := synonyms and synonyms.get(key_of(value)):
                named.setdefault(final, {})[name] = None
            if lookup.matches_canonical:
                listed.append((value, final if final and not others else value))
        listed += [(other, value) for value, others in lookup.values.items() for other in others]
        yield from ((name, spelling, value, True) for spelling, value in listed)
        yield from ((name, part, value, False) for part, value in _parts(listed, lookup).items())
    for row in annotation.rows if synonyms else ():
        for start, end, label, given_value in row.marks:
            if final := synonyms.get(key_of(given_value or row.text[start:end])):
                named.setdefault(final, {})[annotation.tags.labels[label].value_type] = None
    for value, others in given.synonyms.items():
        for owner in (*sorted(named.get(value, ())), None):
            yield from ((owner, spelling, value, False) for spelling in (*others, value))


def _parts(listed: list[tuple[str, str]], lookup: Lookup) -> dict[str, str]:
    """The shorter spellings that `strictness` allows, with their values. An ambiguous one has no value."""
    parts: dict[str, str] = {}
    for spelling, value in listed if lookup.strictness < 1 else ():
        words = spelling.split()
        if len(words) > _MAX_PARTLY_MATCHED_WORDS:
            continue
        for size in range(max(ceil(lookup.strictness * len(words) - 1e-6), 1), len(words)):
            for chosen in combinations(words, size):
                if max(map(len, chosen)) >= _SHORTEST_PART:  # "of the" names nothing
                    key = key_of(" ".join(chosen))
                    parts[key] = value if parts.get(key, value) == value else ""
    return parts


def _checked(lexicon: SlotLexicon, annotation: Annotation, vocabulary: Vocabulary) -> list[Entity]:
    """The entities again, with what the examples show of their matches."""

    def drop_patterns(entity: Entity) -> None:
        log.warning(
            "A pattern of %r takes too long on the examples, so its patterns are not used.", entity.name
        )
        entity.patterns = []

    evidence = [_Evidence(entity) for entity in lexicon.entities]
    closed = [(index, each) for index, each in enumerate(evidence) if each.entity.closed]
    intents = [annotation.tags.intents_with(entity.labels) for entity in lexicon.entities]
    for batch in batches(annotation.rows, lambda row: len(row.text)):
        found = lexicon.matches(Units([row.text for row in batch]), drop_patterns)
        for row, matches in zip(batch, found, strict=True):
            for start, end, index in {match[:3] for match in matches}:
                if lexicon.entities[index].is_global or intents[index][list(row.intents)].any():
                    evidence[index].count(row, start, end)
            for index, each in closed:
                each.count_unlisted(row, {match[:2] for match in matches if match.entity == index})
    return [each.entity_with(lexicon.phrases, vocabulary) for each in evidence]


@dataclass
class _Evidence:
    """How the examples treat one entity's matches, by their keys."""

    entity: Entity
    marked: Counter[str] = field(default_factory=Counter)
    unmarked: Counter[str] = field(default_factory=Counter)
    unlisted: Counter[str] = field(default_factory=Counter)
    places: dict[str, str] = field(default_factory=dict)

    def count(self, row: Marked, start: int, end: int) -> None:
        """A match that overlaps a slot with other edges shows nothing."""
        marks = [row.marks[at] for at in overlapping(row.marks, start, end)]
        if self.entity.labels and all(mark[:2] == (start, end) for mark in marks):
            key = key_of(row.text[start:end])
            if marks and marks[0].label in self.entity.labels:
                self.marked[key] += 1
            else:
                self.unmarked[key] += 1
                self.places.setdefault(key, row.place)

    def count_unlisted(self, row: Marked, matched: set[tuple[int, int]]) -> None:
        missed = (mark for mark in row.marks if mark.label in self.entity.labels and mark[:2] not in matched)
        self.unlisted.update({key_of(row.text[mark.start : mark.end]) for mark in missed})

    def entity_with(self, phrases: Phrases, vocabulary: Vocabulary) -> Entity:
        """The entity with its vetoed and unlisted values, as far as a model may keep them."""
        unwanted = sorted(key for key, count in self.unmarked.items() if count >= self.marked[key])
        # All long numbers of one length share a digest, so one of them would veto the rest.
        vetoed = {
            key
            for key in unwanted
            if vocabulary.is_public(key) or (phrases.meanings(key) and not any(map(str.isdigit, key)))
        }
        if self.entity.gives_slots and (kept := [key for key in unwanted if key not in vetoed]):
            log.warning(
                "%s: %r matches %s, which the example does not mark as that slot. Such matches will be "
                "slots. Mark it, or list the name under hints so that the words around a match decide.",
                self.places[kept[0]],
                self.entity.name,
                reprlib.repr(kept[0]),
            )
        unlisted = (key for key, count in self.unlisted.items() if count > 1 or vocabulary.is_public(key))
        return replace(
            self.entity, vetoed=sorted(map(digest, vetoed)), unlisted=sorted(map(digest, unlisted))
        )
