"""A project exported from Azure's conversational language understanding, or its list of utterances."""

from meant.core.dataset import Span
from meant.core.errors import DataError
from meant.data.documents import Entry, entry_at
from meant.data.files import File
from meant.data.formats.azure import code_points, is_upload, label_of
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

    for entity in assets.entries("entities"):
        name, values = entity.text("category"), []
        for sublist in entity.entry("list").entries("sublists"):
            synonyms = wanted(sublist.entries("synonyms"), "synonym lists")
            values.append(
                (sublist.text("listKey"), [value for each in synonyms for value in each.texts("values")])
            )
        # An entity is returned only where each of its required components has matched.
        required = set(entity.texts("requiredComponents"))
        reading.add_lookup(name, values, closed="list" in required)
        reading.pass_over("required components other than a list", entity.place, len(required - {"list"}))
        for pattern in wanted(entity.entry("regex").entries("expressions"), "patterns"):
            reading.add_pattern(name, pattern.text("regexPattern"), pattern.place, foreign=True)
        for prebuilt in entity.entries("prebuilts"):
            reading.add_built_in(name, prebuilt.place, of=prebuilt.text("category"))
