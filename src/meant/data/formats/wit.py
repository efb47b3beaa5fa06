"""A Wit.ai export: `app.json` beside its folders of utterances and entities, or one file of utterances."""

from collections.abc import Iterator

from meant.core.dataset import OUT_OF_SCOPE, Span
from meant.data.built_in import is_built_in
from meant.data.documents import Entry
from meant.data.files import File
from meant.data.formats.azure import code_points
from meant.data.reading import Reading


def recognises(file: File) -> bool:
    if file.base_name == "app.json" and file.json_with("lang") and file.names_in("utterances"):
        return True
    utterances = file.json.get("utterances") if isinstance(file.json, Entry) else None
    first = utterances[0] if isinstance(utterances, list) and utterances else None
    return isinstance(first, Entry) and {"text", "entities", "traits"} <= first.keys()


def read(file: File, reading: Reading) -> None:
    if "utterances" in file.json:
        return _add_utterances(file.json, reading)
    reading.add_settings(file.json.optional_text("lang"), file.json.optional_text("timezone"), file.name)
    for each in reading.take_json(file, "utterances"):
        _add_utterances(each.json_object(), reading)
    for each in reading.take_json(file, "intents"):
        reading.declare_intent(each.json_object().text("name"), each.name)
    for each in reading.take_json(file, "entities"):
        _add_entity(each.json_object(), reading)
    for each in reading.take_json(file, "traits"):
        reading.pass_over("traits", each.name)
    return None


def _add_utterances(document: Entry, reading: Reading) -> None:
    for utterance in document.entries("utterances"):
        text = utterance.text("text")
        spans = list(_spans(utterance, text, reading))
        # An utterance with no intent is Wit's own way to say out of scope.
        reading.add(text, utterance.optional_text("intent") or OUT_OF_SCOPE, spans, utterance.place)


def _spans(utterance: Entry, text: str, reading: Reading) -> Iterator[Span]:
    """An entity is written `type:role`. The role is what a bot fills, so it is the slot's name."""
    for entity in utterance.entries("entities"):
        type_, _, role = entity.text("entity").partition(":")
        if is_built_in(type_):
            reading.add_built_in(type_, entity.place)
        reading.pass_over(
            "entities inside a composite entity", entity.place, len(entity.items_of("entities"))
        )
        start, end, body = entity.integer("start"), entity.integer("end"), entity.optional_text("body")
        if body and text[start:end] != body:
            offset = code_points(text, entity.place)
            start, end = offset(start), offset(end)
        if body and text[start:end].casefold() != body.casefold():
            reading.pass_over("entities whose offsets do not hold their text", entity.place)
        else:
            yield Span(start, end, role or type_, entity=type_ if role not in ("", type_) else None)


def _add_entity(entity: Entry, reading: Reading) -> None:
    if is_built_in(name := entity.text("name")):
        return
    strategies = entity.texts("lookups")
    values = [(each.text("keyword"), each.texts("synonyms")) for each in entity.entries("keywords")]
    reading.add_lookup(name, values, closed=strategies == ["keywords"])
    if values and "keywords" not in strategies:
        reading.dataset.lexicon.hints.add(name)
