"""The YAML intents and entities of Snips NLU. An utterance may draw on an entity of another file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle

from meant.core.errors import DataError
from meant.data.built_in import is_built_in, sample_texts, type_named
from meant.data.documents import Entry, Scalar, entry_at
from meant.data.files import File
from meant.data.formats.chunks import Chunk, add_built_ins, joined
from meant.data.formats.snips_json import add_entity
from meant.data.reading import Reading

_SLOT = re.compile(r"\[([^\[\]:]++)(?::([^\[\]]++))?\](?:\(([^)]{0,1000}+)\))?")


def recognises(file: File) -> bool:
    documents = file.yaml_with("""type["']? *: *["']?(intent|entity)\\b""")
    return any(document.get("type") in ("intent", "entity") for document in documents)


def read(file: File, reading: Reading) -> None:
    values: defaultdict[str, list[str]] = defaultdict(list)
    utterances: list[tuple[str, str, list[Chunk]]] = []
    for each in reading.take_alike(file, recognises):
        for document in each.yaml:
            if document.get("type") == "entity":
                values[document.text("name")] += _read_entity(document, reading)
            elif document.get("type") == "intent":
                utterances += _utterances(document, each.name)
            else:
                reading.pass_over("documents that are no intent or entity", document.place)

    for chunk in (chunk for _, _, chunks in utterances for chunk in chunks):
        if chunk.entity:
            values[chunk.entity] += [chunk.text] if chunk.text else []
    for entity in filter(is_built_in, values):
        values[entity] = values[entity] or sample_texts(type_named(entity), None)
    fillers = {entity: cycle(texts) for entity, texts in values.items() if texts}
    for intent, place, chunks in utterances:
        if any(not chunk.text and chunk.entity not in fillers for chunk in chunks):
            reading.pass_over(
                "utterances with a slot that has no text, and no values to take one from", place
            )
            continue
        filled = [each._replace(text=each.text or next(fillers[str(each.entity)])) for each in chunks]
        reading.count_characters(sum(len(each.text) for each in filled), place)
        text, spans = joined(filled)
        reading.add(text, intent, spans, place)
        add_built_ins(spans, place, reading)


def _read_entity(entity: Entry, reading: Reading) -> list[str]:
    """Returns its spellings."""
    rows = [value if isinstance(value, list) else [value] for value in entity.items_of("values")]
    spellings = [entry_at(entity.place, values=row).texts("values") for row in rows if row]
    add_entity(entity.text("name"), [(row[0], row[1:]) for row in spellings], entity, reading)
    return [spelling for row in spellings for spelling in row if spelling]


def _utterances(intent: Entry, name: str) -> Iterator[tuple[str, str, list[Chunk]]]:
    texts = intent.items_of("utterances")
    if not all(isinstance(text, Scalar) for text in texts):
        raise DataError(
            f"{intent.place}: an utterance is not text. Put quotes round one that has [ or : in it."
        )
    entities = {match[1]: match[2] for text in texts for match in _SLOT.finditer(text) if match[2]}
    entities |= {slot.text("name"): slot.text("entity") for slot in intent.entries("slots")}
    for text in texts:
        chunks, done = [], 0
        for match in _SLOT.finditer(text):
            slot = Chunk(match[3] or "", match[1], match[2] or entities.get(match[1], match[1]))
            chunks += [Chunk(text[done : match.start()]), slot]
            done = match.end()
        chunks.append(Chunk(text[done:]))
        yield intent.text("name"), f"{name}:{text.line}", [each for each in chunks if each.text or each.slot]
