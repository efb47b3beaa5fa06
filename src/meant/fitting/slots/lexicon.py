"""Ties the user's lookups, synonyms and patterns to the slots of the examples, which may overrule them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from meant.core.batches import batches
from meant.core.dataset import Lexicon
from meant.core.progress import log
from meant.fitting.job import Job
from meant.fitting.slots.annotation import Annotation, Marked
from meant.runtime.encoding.encoder import Encoder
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
    numbers: dict[str | None, int] = {None: -1} | {name: number for number, name in enumerate(entities)}
    for name, spelling, value, listed in _spellings(given, marked):
        if name is not None and name not in entities:
            numbers[name], entities[name] = len(entities), _entity(name, job, kinds)
        if key := key_of(spelling):
            entity = numbers[name]
            # US, IT and OR are other words in lower case.
            cased = spelling if len(spelling) <= _LONGEST_ABBREVIATION and spelling.isupper() else ""
            known = meanings.setdefault(key, [])
            if all(each.entity != entity for each in known):
                known.append(Meaning(entity, value, listed, cased))

    phrases = Phrases.of(meanings)
    ordinary = sorted(map(digest, phrases.corrections(_whole_words(encoder)))) if meanings else []
    lexicon = SlotLexicon(list(entities.values()), phrases, ordinary)
    return SlotLexicon(_check(lexicon, annotation.rows), phrases, ordinary)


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
    named: dict[str, dict[str, None]] = {}  # the entities of each synonym's value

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


def _check(lexicon: SlotLexicon, rows: list[Marked]) -> list[Entity]:
    """The entities again, with what the examples show of their matches."""

    def drop_patterns(entity: Entity) -> None:
        log.warning(
            "A pattern of %r takes too long on the examples, so its patterns are not used.", entity.name
        )
        entity.patterns = []

    evidence = [_Evidence(entity) for entity in lexicon.entities]
    closed = [(index, each) for index, each in enumerate(evidence) if each.entity.closed]
    for batch in batches(rows, lambda row: len(row.read)):
        found = lexicon.matches(Units([row.read for row in batch]), drop_patterns)
        for row, matches in zip(batch, found, strict=True):
            for start, end, index in {match[:3] for match in matches}:
                evidence[index].weigh(row, start, end)
            for index, each in closed:
                each.note_unlisted(row, {match[:2] for match in matches if match.entity == index})
    return [each.judged() for each in evidence]


@dataclass
class _Evidence:
    entity: Entity
    marked: Counter[int] = field(default_factory=Counter)
    unmarked: Counter[int] = field(default_factory=Counter)
    unlisted: set[int] = field(default_factory=set)

    def weigh(self, row: Marked, start: int, end: int) -> None:
        """A match inside a longer slot shows nothing, and nor does one of an entity that no example marks."""
        position = bisect_right(row.marks, start, key=lambda mark: mark.start)
        around = row.marks[position - 1] if position and end <= row.marks[position - 1].end else None
        if self.entity.kinds and (around is None or around[:2] == (start, end)):
            is_own = around is not None and around.kind in self.entity.kinds
            (self.marked if is_own else self.unmarked)[digest(key_of(row.read[start:end]))] += 1

    def note_unlisted(self, row: Marked, matched: set[tuple[int, int]]) -> None:
        missed = (mark for mark in row.marks if mark.kind in self.entity.kinds and mark[:2] not in matched)
        self.unlisted.update(digest(key_of(row.read[mark.start : mark.end])) for mark in missed)

    def judged(self) -> Entity:
        doubted = sorted(value for value, count in self.unmarked.items() if count >= self.marked[value])
        trusted = len(doubted) < max(_FEWEST_TO_DISTRUST, len(self.marked))
        if not trusted:
            log.info("The examples leave most matches of %r unmarked, so context decides.", self.entity.name)
        return replace(
            self.entity,
            trusted=trusted and self.entity.trusted,
            doubted=doubted,
            unlisted=sorted(self.unlisted),
        )
