"""An app exported from LUIS as JSON, schema 2 to 7, or one of its batch test files."""

from meant.data.documents import Entry, entry_at
from meant.data.files import File
from meant.data.formats.azure import is_upload
from meant.data.formats.luis_app import App
from meant.data.reading import Reading


def recognises(file: File) -> bool:
    return file.json_with("luis_schema_version") or is_upload(file.json, "startPos")


def read(file: File, reading: Reading) -> None:
    document = file.json if isinstance(file.json, Entry) else entry_at(file.name, utterances=file.json)
    app = App(document, reading)
    app.add_entities()
    for utterance in document.entries("utterances"):
        app.add_utterance(utterance)
    taught = {utterance.optional_text("intent") for utterance in document.entries("utterances")}
    for pattern in document.entries("patterns"):
        if pattern.text("intent") in taught:
            reading.pass_over("patterns of intents that have utterances", pattern.place)
        else:
            app.add_pattern(pattern.text("pattern"), pattern.text("intent"), pattern.place)
