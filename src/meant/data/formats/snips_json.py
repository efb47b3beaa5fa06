"""The JSON data set of Snips NLU."""

from meant.data.built_in import is_built_in
from meant.data.documents import Entry
from meant.data.files import File
from meant.data.formats.chunks import Chunk, add_built_ins, joined
from meant.data.reading import Reading


def recognises(file: File) -> bool:
    return any("data" in utterance for each in _utterances(file).values() for utterance in each[:1])


def _utterances(file: File) -> dict[str, list[Entry]]:
    if not isinstance(file.json, Entry):
        return {}
    intents = file.json.get("intents")
    if isinstance(intents, Entry) and all(isinstance(each, Entry) for each in intents.values()):
        return {name: intent.entries("utterances") for name, intent in intents.items()}
    # The files of Snips' benchmark map one intent straight to its utterances.
    lists = {name: value for name, value in file.json.items() if isinstance(value, list) and value}
    return {name: file.json.entries(name) for name, value in lists.items() if _is_utterance(value[0])}


def _is_utterance(value: object) -> bool:
    return isinstance(value, Entry) and list(value) == ["data"] and isinstance(value["data"], list)


def read(file: File, reading: Reading) -> None:
    if isinstance(language := file.json.get("language"), str):
        reading.add_settings(language, None, file.name)
    for name, utterances in _utterances(file).items():
        for utterance in utterances:
            text, spans = joined(
                Chunk(chunk.text("text"), chunk.optional_text("slot_name"), chunk.optional_text("entity"))
                for chunk in utterance.entries("data")
            )
            reading.add(text, name, spans, utterance.place)
            add_built_ins(spans, utterance.place, reading)
    entities = file.json.entry("entities")
    for name in entities:
        entity = entities.entry(name)
        values = [(value.text("value"), value.texts("synonyms")) for value in entity.entries("data")]
        add_entity(name, values, entity, reading)


def add_entity(name: str, values: list[tuple[str, list[str]]], options: Entry, reading: Reading) -> None:
    if is_built_in(name):
        reading.add_built_in(name, options.place)
    if not options.flag("use_synonyms", default=True):
        unused = sum(len(synonyms) for _, synonyms in values)
        reading.pass_over("synonyms that the entity turns off", options.place, unused)
        values = [(value, []) for value, _ in values]
    closed = not options.flag("automatically_extensible", default=True)
    reading.add_lookup(name, values, closed, strictness=options.share("matching_strictness"))
    reading.needs_marks.add(name)
