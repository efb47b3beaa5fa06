"""Ties the user's lookups, synonyms and patterns to the slots of the examples, which may overrule them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from meant.core.dataset import Lexicon
from meant.core.progress import log
from meant.fitting.job import Job
from meant.fitting.slots.annotation import Annotation
from meant.runtime.encoder import Encoder
from meant.runtime.slots.lexicon import Entity, SlotLexicon
from meant.runtime.slots.phrases import Meaning, Phrases, digest, fold, key_of
from meant.runtime.slots.tags import Kind
from meant.runtime.slots.units import Units

_LONGEST_ABBREVIATION = 3
_FEWEST_TO_DISTRUST = 3
_PRIVATE = re.compile(r"\d{4}|@")  # such a span's value is no synonym, and must not reach the folder


def fit_lexicon(job: Job, annotation: Annotation, encoder: Encoder) -> SlotLexicon | None:
    given, kinds = job.data.lexicon, annotation.tags.kinds
    if not given and not any(mark.value for row in annotation.rows for mark in row.marks):
        return None
    entities = {name: _entity(name, job, kinds) for name in sorted({*given.lookups, *given.patterns})}
    marked: dict[str, Counter[tuple[str, str | None]]] = {}
    for row in annotation.rows:
        for start, end, kind, value in row.marks:
            spelling = row.read[start:end]
            marked.setdefault(type_of(kinds[kind]), Counter())[spelling, value] += 1

    meanings: dict[str, list[Meaning]] = {}
    for name, spelling, value, listed in _spellings(given, marked):
        if name is not None and name not in entities:
            entities[name] = _entity(name, job, kinds)
        if key := key_of(spelling):
            entity = -1 if name is None else list(entities).index(name)
            # US, IT and OR are other words in lower case.
            cased = spelling if len(spelling) <= _LONGEST_ABBREVIATION and spelling.isupper() else ""
            known = meanings.setdefault(key, [])
            if all(each.entity != entity for each in known):
                known.append(Meaning(entity, value, listed, cased))

    phrases = Phrases.of(meanings)
    ordinary = sorted(map(digest, phrases.corrections(_whole_words(encoder)))) if meanings else []
    lexicon = SlotLexicon(list(entities.values()), phrases, ordinary)
    return SlotLexicon(_checked(lexicon, annotation), phrases, ordinary)


def type_of(kind: Kind) -> str:
    """Slots of one type take the same values."""
    return kind.entity or kind.name


def _entity(name: str, job: Job, kinds: list[Kind]) -> Entity:
    lookup = job.data.lexicon.lookups.get(name)
    filled = [number for number, kind in enumerate(kinds) if name in (kind.name, kind.entity)]
    is_for_intent = not filled and name in job.intents
    if is_for_intent:
        log.info("The lookup or pattern %r is named after an intent, so it gives no slots.", name)
    patterns = job.data.lexicon.patterns.get(name, [])
    return Entity(name, filled, patterns, closed=bool(lookup and lookup.closed), trusted=not is_for_intent)


def _spellings(
    given: Lexicon, marked: dict[str, Counter[tuple[str, str | None]]]
) -> Iterator[tuple[str | None, str, str, bool]]:
    """Each entity's name, spelling and value, and whether a lookup lists it. The first of a spelling wins."""
    synonyms = {key_of(each): value for value, others in given.synonyms.items() for each in (value, *others)}
    named: dict[str, dict[str, None]] = {}
    """The entities of each synonym's value."""

    for name, lookup in given.lookups.items():
        for value, others in lookup.values.items():
            if synonyms and (final := synonyms.get(key_of(value))):
                named.setdefault(final, {})[name] = None
                yield name, value, value if others else final, True
            else:
                yield name, value, value, True
        yield from ((name, other, value, True) for value, others in lookup.values.items() for other in others)
    for name, counts in marked.items():
        for (spelling, given_value), _ in counts.most_common():
            if given_value and not _PRIVATE.search(spelling + given_value):
                yield name, spelling, given_value, False
            if final := synonyms.get(key_of(given_value or spelling)):
                named.setdefault(final, {})[name] = None
    for value, others in given.synonyms.items():
        for owner in (*named.get(value, ()), None):
            yield from ((owner, spelling, value, False) for spelling in (*others, value))


def _whole_words(encoder: Encoder) -> set[str]:
    """The words that an encoder has a token for. ▁ and Ġ stand for the space before a word."""
    tokens = encoder.tokenizer.get_vocab()
    space = max("▁Ġ", key=lambda mark: sum(token.startswith(mark) for token in tokens))
    starting = [token[1:] for token in tokens if token.startswith(space)]
    return {
        fold(word) for word in (starting if len(starting) > len(tokens) / 10 else tokens) if word.isalpha()
    }


def _checked(lexicon: SlotLexicon, annotation: Annotation) -> list[Entity]:
    """The entities again, with what the examples show of their matches."""

    def drop_patterns(entity: Entity) -> None:
        log.warning(
            "A pattern of %r takes too long on the examples, so its patterns are not used.", entity.name
        )
        entity.patterns = []

    rows, entities = annotation.rows, lexicon.entities
    agreed: list[set[str]] = [set() for _ in entities]
    doubted: list[set[str]] = [set() for _ in entities]
    unlisted: list[set[str]] = [set() for _ in entities]
    closed = [(index, entity.kinds) for index, entity in enumerate(entities) if entity.closed]
    for row, matches in zip(
        rows, lexicon.matches(Units([row.read for row in rows]), drop_patterns), strict=True
    ):
        for start, end, entity, _ in matches:
            around = next((mark for mark in row.marks if mark.start < end and start < mark.end), None)
            if around and around[:2] == (start, end) and around.kind in entities[entity].kinds:
                agreed[entity].add(key_of(row.read[start:end]))
            elif entities[entity].kinds and not (around and around.end - around.start > end - start):
                doubted[entity].add(key_of(row.read[start:end]))
        for index, kinds in closed:
            found = {match[:2] for match in matches if match.entity == index}
            missed = (mark for mark in row.marks if mark.kind in kinds and mark[:2] not in found)
            unlisted[index].update(key_of(row.read[mark.start : mark.end]) for mark in missed)

    checked = []
    for entity, right, wrong, others in zip(entities, agreed, doubted, unlisted, strict=True):
        trusted = len(wrong - right) < max(_FEWEST_TO_DISTRUST, len(right))
        if not trusted:
            log.info(
                "The examples leave most matches of %r unmarked, so context decides on them.", entity.name
            )
        checked.append(
            replace(
                entity,
                trusted=trusted and entity.trusted,
                doubted=sorted(map(digest, wrong)),
                unlisted=sorted(map(digest, others)),
            )
        )
    return checked
