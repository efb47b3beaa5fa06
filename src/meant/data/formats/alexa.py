"""An Alexa skill's interaction model."""

from typing import Any

from meant.data.documents import Entry
from meant.data.files import File
from meant.data.formats import amazon
from meant.data.reading import Reading


def recognises(file: File) -> bool:
    return _language_model(file.json) is not None


def _language_model(document: Any) -> Entry | None:
    """Earlier tools wrap it in fewer keys, or in none."""
    inner = document
    for key in ("interactionModel", "languageModel"):
        inner = inner.get(key, inner) if isinstance(inner, Entry) else None
    if not isinstance(inner, Entry):
        return None
    return inner if inner is not document or {"intents", "types"} <= inner.keys() else None


def read(file: File, reading: Reading) -> None:
    if amazon.LOCALE.fullmatch(locale := file.base_name.removesuffix(".json")):
        if reading.language and not reading.asks_for(locale):
            return reading.pass_over("models in other languages", file.name)
        reading.add_settings(locale, None, file.name)
    model = _language_model(file.json) or file.json_object()
    for intent in model.entries("intents"):
        types = {slot.text("name"): slot.optional_text("type") or "" for slot in intent.entries("slots")}
        amazon.add_intent(intent, [(intent.place, each) for each in intent.texts("samples")], types, reading)
        for slot in intent.entries("slots"):
            amazon.pass_slot_replies(slot, len(slot.items_of("samples")), reading)
    for type_ in model.entries("types"):
        names = [value.entry("name") for value in type_.entries("values")]
        values = [(name.text("value"), name.texts("synonyms")) for name in names]
        amazon.add_slot_type(type_.text("name"), values, False, reading)
    return None
