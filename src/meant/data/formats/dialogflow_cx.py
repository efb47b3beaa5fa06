"""A Dialogflow CX agent, exported as a JSON package. Its webhooks may hold credentials, and stay unopened."""

from collections.abc import Iterator

from meant.core.errors import DataError
from meant.data.documents import Entry
from meant.data.files import File
from meant.data.formats import google
from meant.data.formats.chunks import Chunk, add_built_ins, joined
from meant.data.reading import Reading

_DIALOGUE = (
    *("flows", "webhooks", "testCases", "agentTransitionRouteGroups"),
    *("generativeSettings", "generators", "playbooks", "tools"),
)


def recognises(file: File) -> bool:
    return file.base_name == "agent.json" and file.json_with("defaultLanguageCode")


def read(file: File, reading: Reading) -> None:
    default = file.json.text("defaultLanguageCode")
    languages = [default, *file.json.texts("supportedLanguageCodes")]
    language = reading.chosen_language(languages, file.name) or default
    reading.add_settings(language, file.json.optional_text("timeZone"), file.name)

    for intent, parts in _definitions(file, "intents", "trainingPhrases", reading):
        if (label := google.label_of(intent, "displayName", "isFallback", reading)) is None:
            continue
        types = {
            each.text("id"): (each.optional_text("entityType") or "").removeprefix("@").rpartition("/")[2]
            for each in intent.entries("parameters")
        }
        for phrase in google.in_language(parts, language, "phrases", reading):
            text, spans = joined(_chunk(part, types) for part in phrase.entries("parts"))
            reading.add(text, label, spans, phrase.place)
            add_built_ins(spans, phrase.place, reading)
    for entity, parts in _definitions(file, "entityTypes", "entities", reading):
        google.add_entity(
            entity.text("displayName"),
            google.in_language(parts, language, "entity entries", reading),
            reading,
            is_regex=entity.get("kind") == "KIND_REGEXP",
            is_list=entity.get("kind") == "KIND_LIST",
            expands=entity.get("autoExpansionMode") == "AUTO_EXPANSION_MODE_DEFAULT",
            is_fuzzy=entity.flag("enableFuzzyExtraction"),
        )
    for folder in _DIALOGUE:
        reading.pass_folder(file, folder, "files of flows, webhooks and other dialogue")
    reading.pass_folder(file, "entityTypes", "files of an entity's excluded phrases")


def _chunk(part: Entry, types: dict[str, str]) -> Chunk:
    parameter = part.optional_text("parameterId")
    return Chunk(part.optional_text("text") or "", parameter, types.get(parameter or ""))


def _definitions(
    agent: File, folder: str, key: str, reading: Reading
) -> Iterator[tuple[Entry, google.ByLanguage]]:
    """Pairs each `X/X.json` of a folder with its `X/key/LANGUAGE.json`."""
    for name in agent.names_in(folder):
        parts = {
            file.base_name.removesuffix(".json").lower(): file.json_object().entries(key)
            for file in reading.take_json(agent, f"{folder}/{name}/{key}")
        }
        if definitions := reading.take_json(agent, f"{folder}/{name}"):
            yield definitions[0].json_object(), parts
        elif parts:
            missing = agent.beside(f"{folder}/{name}/{name}.json").name
            raise DataError(f"{missing} is missing, though its {key} are there. Export the agent again.")
