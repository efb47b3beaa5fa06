"""A project exported from Azure's conversational language understanding, or its list of utterances."""

from collections.abc import Callable

from meant.core.dataset import Span
from meant.core.errors import DataError
from meant.data.documents import Entry, entry_at
from meant.data.files import File
from meant.data.formats.azure import code_points, intent_label, is_upload, label_of
from meant.data.formats.chunks import lists_its_keys
from meant.data.reading import Reading, split_named


def recognises(file: File) -> bool:
    if file.json_with("assets", "metadata") or is_upload(file.json, "offset"):
        return True
    first = file.json[0] if isinstance(file.json, list) and file.json else None
    return (
        isinstance(first, Entry)
        and {"text", "intent", "language"} <= first.keys()
        and first.get("entities") == []
    )


def read(file: File, reading: Reading) -> None:
    is_project = isinstance(file.json, Entry)
    project = file.json if is_project else entry_at(file.name)
    assets = project.entry("assets") if is_project else entry_at(file.name, utterances=file.json)
    if project.get("stringIndexType", "Utf16CodeUnit") != "Utf16CodeUnit":
        raise DataError(f"{file.name}: its stringIndexType is not Utf16CodeUnit. Export it with that.")
    default = project.entry("metadata").optional_text("language") or ""

    def language_of(entry: Entry) -> str:
        return (entry.optional_text("language") or default).lower()

    utterances = assets.entries("utterances")
    language = reading.chosen_language(filter(None, map(language_of, utterances)), file.name)

    def wanted(entries: list[Entry], kind: str) -> list[Entry]:
        others = [entry for entry in entries if language and language_of(entry) not in (language, "")]
        for entry in others:
            reading.pass_over(f"{kind} in other languages", entry.place)
        return [entry for entry in entries if not language or language_of(entry) in (language, "")]

    for utterance in wanted(utterances, "utterances"):
        text, spans = utterance.text("text"), []
        offset = code_points(text, utterance.place)
        for entity in utterance.entries("entities"):
            start = entity.integer("offset")
            spans.append(
                Span(offset(start), offset(start + entity.integer("length")), entity.text("category"))
            )
        reading.add(text, label_of(utterance), spans, utterance.place, split_named(utterance.get("dataset")))

    for locale in {language} if language else set(map(language_of, utterances)):
        reading.add_settings(locale, None, file.name)
    for intent in assets.entries("intents"):
        reading.declare_intent(intent_label(intent.text("category")), intent.place)
    for entity in assets.entries("entities"):
        _add_entity(entity, wanted, reading)


def _add_entity(entity: Entry, wanted: Callable[[list[Entry], str], list[Entry]], reading: Reading) -> None:
    """An entity is returned wherever a component matches, as long as each required one does."""
    name, required = entity.text("category"), set(entity.texts("requiredComponents"))
    values = []
    for sublist in entity.entry("list").entries("sublists"):
        synonyms = wanted(sublist.entries("synonyms"), "synonym lists")
        values.append(
            (sublist.text("listKey"), [value for each in synonyms for value in each.texts("values")])
        )
    reading.add_lookup(name, values, closed="list" in required, matches_canonical=lists_its_keys(values))
    for pattern in wanted(entity.entry("regex").entries("expressions"), "patterns"):
        reading.add_pattern(name, pattern.text("regexPattern"), pattern.place, foreign=True)
    for prebuilt in entity.entries("prebuilts"):
        everywhere = required <= {"prebuilts"}
        reading.add_built_in(name, prebuilt.place, of=prebuilt.text("category"), everywhere=everywhere)
    lexicon = reading.dataset.lexicon
    if name in lexicon.lookups or name in lexicon.patterns:
        (lexicon.hints if required & {"learned", "prebuilts"} else lexicon.global_slots).add(name)
    unchecked = required - {"list", "learned"}
    reading.pass_over("required prebuilt and regex components", entity.place, len(unchecked))
