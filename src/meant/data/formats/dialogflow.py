"""A Dialogflow ES export. Of `agent.json`, which may hold credentials, only languages and zone are used."""

import re
from collections import defaultdict
from collections.abc import Iterator

from meant.core.errors import DataError
from meant.data.built_in import is_built_in
from meant.data.columns import ShapeError
from meant.data.documents import Entry, entry_at
from meant.data.files import File
from meant.data.formats import google
from meant.data.formats.chunks import Chunk, add_built_ins, joined
from meant.data.reading import Reading
from meant.data.templates.syntax import Slot

_PLACEHOLDER = re.compile(r"@([\w.-]+):([\w-]+)")


def recognises(file: File) -> bool:
    if file.base_name != "agent.json" or not isinstance(file.json, Entry):
        return False
    has_rows = any(isinstance(value, list) and value for value in file.json.values())
    return "language" in file.json or bool(file.names_in("intents")) or not has_rows


def read(file: File, reading: Reading) -> None:
    if not (default := file.json.optional_text("language") or reading.language):
        raise (DataError if file.names_in("intents") else ShapeError)(
            f"{file.name} names no language. Export the Dialogflow agent again, or give --language."
        )
    reading.taken.add(file.beside("package.json").name)
    languages = [default, *file.json.texts("supportedLanguages")]
    language = reading.chosen_language(languages, file.name) or default
    reading.add_settings(language, file.json.optional_text("defaultTimezone"), file.name)

    for intent, parts in _definitions(file, "intents", "usersays", reading):
        if (label := google.label_of(intent, "name", "fallbackIntent", reading)) is not None:
            reading.pass_over("intents' contexts", intent.place, len(intent.items_of("contexts")))
            # The oldest exports keep the phrases in the intent's own file.
            for phrase in google.in_language(parts, language, "phrases", reading) + intent.entries(
                "userSays"
            ):
                _add_phrase(phrase, label, reading)
    for entity, parts in _definitions(file, "entities", "entries", reading):
        google.add_entity(
            entity.text("name"),
            google.in_language(parts, language, "entity entries", reading) + entity.entries("entries"),
            reading,
            is_regex=entity.flag("isRegexp"),
            is_list=entity.flag("isEnum"),
            expands=entity.flag("automatedExpansion"),
            is_fuzzy=entity.flag("allowFuzzyExtraction"),
        )


def _add_phrase(phrase: Entry, label: str, reading: Reading) -> None:
    text, spans = joined(map(_chunk, phrase.entries("data")))
    if phrase.flag("isTemplate") and (pieces := _PLACEHOLDER.split(text))[1:]:
        parts: list[str | Slot] = [pieces[0]]
        for entity, alias, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            parts += [Slot(alias, entity), after]
            if is_built_in(entity):
                reading.add_built_in(entity, phrase.place)
        reading.add_template(tuple(parts), label, phrase.place, foreign=True)
    else:
        reading.add(text, label, spans, phrase.place)
        add_built_ins(spans, phrase.place, reading)


def _chunk(chunk: Entry) -> Chunk:
    text, entity = chunk.optional_text("text") or "", (chunk.optional_text("meta") or "").removeprefix("@")
    return Chunk(text) if entity == "sys.ignore" else Chunk(text, chunk.optional_text("alias"), entity)


def _definitions(
    agent: File, folder: str, infix: str, reading: Reading
) -> Iterator[tuple[Entry, google.ByLanguage]]:
    """Pairs each `X.json` of a folder with its `X_infix_LANGUAGE.json`."""
    definitions = {}
    parts: defaultdict[str, dict[str, list[Entry]]] = defaultdict(dict)
    for file in reading.take_json(agent, folder):
        if isinstance(file.json, Entry):
            definitions[file.base_name.removesuffix(".json")] = file.json
        elif part := re.fullmatch(rf"(.*)_{infix}_([\w-]+)\.json", file.base_name):
            parts[part[1]][part[2].lower()] = entry_at(file.name, **{infix: file.json}).entries(infix)
        else:
            raise DataError(f"{file.name} is no part of a Dialogflow export. Remove it, or export again.")
    for stem in parts.keys() - definitions.keys():
        missing = agent.beside(f"{folder}/{stem}.json").name
        raise DataError(f"{missing} is missing, though its {infix} are there. Export the agent again.")
    return ((definition, parts[stem]) for stem, definition in definitions.items())
