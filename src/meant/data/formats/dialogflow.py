"""A Dialogflow ES export. Of `agent.json`, which may hold credentials, only the languages are used."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from meant.core.dataset import OUT_OF_SCOPE
from meant.core.errors import DataError
from meant.data.documents import Entry, entry_at
from meant.data.files import File
from meant.data.folders import is_litter
from meant.data.formats.chunks import Chunk, add_built_ins, joined
from meant.data.reading import Reading

Parts = dict[str, list[Entry]]
"""An intent's phrases, or an entity's entries, by language."""


def recognises(file: File) -> bool:
    is_agent = PurePath(file.name).name == "agent.json"
    return is_agent and (file.json_with("language") or file.json_with("defaultLanguageCode"))


def read(file: File, reading: Reading) -> None:
    if "language" not in file.json:
        raise DataError(f"{file.name} is from Dialogflow CX; meant reads ES. Export the phrases as a table.")
    reading.taken.add(file.beside("package.json").name)
    default = file.json.text("language")
    language = (
        reading.chosen_language([default, *file.json.texts("supportedLanguages")], file.name) or default
    )

    def in_language(parts: Parts, kind: str) -> list[Entry]:
        root = language.lower().split("-")[0]
        wanted = language.lower() if language.lower() in parts else root
        for other, entries in parts.items():
            if other != wanted and entries:
                reading.pass_over(
                    f"{kind} in other languages (see --language)", entries[0].place, len(entries)
                )
        return parts.get(wanted, [])

    for intent, parts in _definitions(file, "intents", "usersays", reading):
        label = OUT_OF_SCOPE if intent.flag("fallbackIntent") else intent.text("name")
        # The oldest exports keep the phrases in the intent's own file.
        phrases = in_language(parts, "phrases") + intent.entries("userSays")
        reading.pass_over("intents with no phrases", intent.place, not phrases and label != OUT_OF_SCOPE)
        reading.pass_over("intents' contexts", intent.place, len(intent.items_of("contexts")))
        for phrase in phrases:
            text, spans = joined(map(_chunk, phrase.entries("data")))
            if phrase.flag("isTemplate") and re.search(r"@[\w.-]+:", text):
                reading.pass_over("template phrases", phrase.place)
                continue
            reading.add(text, label, spans, phrase.place)
            add_built_ins(spans, phrase.place, reading)
    for entity, parts in _definitions(file, "entities", "entries", reading):
        _add_entity(entity, in_language(parts, "entity entries") + entity.entries("entries"), reading)


def _chunk(chunk: Entry) -> Chunk:
    text, entity = chunk.optional_text("text") or "", (chunk.optional_text("meta") or "").removeprefix("@")
    return Chunk(text) if entity == "sys.ignore" else Chunk(text, chunk.optional_text("alias"), entity)


def _definitions(agent: File, folder: str, infix: str, reading: Reading) -> Iterator[tuple[Entry, Parts]]:
    """Pairs each `X.json` of a folder with its `X_infix_LANGUAGE.json`."""
    location = agent.beside(folder).location
    names = (
        sorted(each.name for each in location.iterdir()) if location.exists() and location.is_dir() else []
    )
    definitions = {}
    parts: defaultdict[str, Parts] = defaultdict(dict)
    for name in names:
        if is_litter(name) or not name.endswith(".json"):
            continue
        file = agent.beside(f"{folder}/{name}")
        reading.taken.add(file.name)
        if isinstance(file.json, Entry):
            definitions[name.removesuffix(".json")] = file.json
        elif part := re.fullmatch(rf"(.*)_{infix}_([\w-]+)\.json", name):
            parts[part[1]][part[2].lower()] = entry_at(file.name, **{infix: file.json}).entries(infix)
        else:
            raise DataError(f"{file.name} is no part of a Dialogflow export. Remove it, or export again.")
    for stem in parts.keys() - definitions.keys():
        missing = agent.beside(f"{folder}/{stem}.json").name
        raise DataError(f"{missing} is missing, though its {infix} are there. Export the agent again.")
    return ((definition, parts[stem]) for stem, definition in definitions.items())


def _add_entity(entity: Entry, entries: list[Entry], reading: Reading) -> None:
    name, values = entity.text("name"), []
    for entry in entries:
        value = entry.text("value")
        if entity.flag("isRegexp"):
            reading.add_pattern(name, value, entry.place, foreign=True)
        elif re.search(r"(^|\s)@[\w.-]+", value):
            reading.pass_over("entries made of other entities", entry.place)
        else:
            values.append((value, entry.texts("synonyms")))
    is_whole = len(values) == len(entries)
    reading.add_lookup(name, values, closed=is_whole and not entity.flag("automatedExpansion"))
