"""An app exported from LUIS as JSON, schema 2 to 7, or one of its batch test files."""

from collections.abc import Callable, Iterator

from meant.core.dataset import Span
from meant.data.documents import Entry, entry_at
from meant.data.files import File
from meant.data.formats.azure import code_points, is_upload, label_of
from meant.data.reading import Reading

_FEATURES = {
    "patterns": "patterns, which are templates",
    "phraselists": "phrase lists",
    "model_features": "phrase lists",
    "regex_features": "regular expression features",
}


def recognises(file: File) -> bool:
    return file.json_with("luis_schema_version") or is_upload(file.json, "startPos")


def read(file: File, reading: Reading) -> None:
    app = file.json if isinstance(file.json, Entry) else entry_at(file.name, utterances=file.json)
    # A composite that wraps a single entity, as From wraps Airport, has that entity as its type.
    types = {
        composite.text("name"): child.text("name") if isinstance(child, Entry) else str(child)
        for composite in app.entries("composites")
        for child in composite.items_of("children")
        if len(composite["children"]) == 1
    }
    for utterance in app.entries("utterances"):
        text = utterance.text("text")
        spans = _spans(utterance.entries("entities"), code_points(text, utterance.place), types)
        reading.add(text, label_of(utterance), spans, utterance.place)

    for entity in app.entries("closedLists"):
        values = [(each.text("canonicalForm"), each.texts("list")) for each in entity.entries("subLists")]
        reading.add_lookup(entity.text("name"), values, closed=True)
    for entity in app.entries("regex_entities"):
        reading.add_pattern(entity.text("name"), entity.text("regexPattern"), entity.place, foreign=True)
    for entity in app.entries("prebuiltEntities"):
        reading.add_built_in(entity.text("name"), entity.place, everywhere=True)
    for name in app.texts("bing_entities"):
        reading.add_built_in(name, file.name, everywhere=True)
    for key, kind in _FEATURES.items():
        for feature in app.entries(key):
            reading.pass_over(kind, feature.place)


def _spans(entities: list[Entry], offset: Callable[[int], int], types: dict[str, str]) -> Iterator[Span]:
    for entity in entities:
        name = entity.text("entity")
        start, end = offset(entity.integer("startPos")), offset(entity.integer("endPos") + 1)
        yield Span(start, end, name, entity=types.get(name), role=entity.optional_text("role") or None)
        yield from _spans(entity.entries("children"), offset, types)
