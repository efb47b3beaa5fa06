"""The JSON training data of Rasa 1 and 2."""

from meant.data.files import File
from meant.data.formats import rasa
from meant.data.reading import Reading
from meant.data.spans import span_in


def recognises(file: File) -> bool:
    return file.json_with("rasa_nlu_data")


def read(file: File, reading: Reading) -> None:
    data = file.json.entry("rasa_nlu_data")
    for key in ("common_examples", "intent_examples", "entity_examples"):
        for example in data.entries(key):
            text, place = example.text("text"), example.place
            spans = [span_in(entity, text, entity.place) for entity in example.entries("entities")]
            reading.add(text, example.optional_text("intent"), spans, place)
    for synonym in data.entries("entity_synonyms"):
        reading.add_synonyms(synonym.text("value"), synonym.texts("synonyms"))
    for feature in data.entries("regex_features"):
        rasa.add_section("regex", feature.text("name"), [(feature.place, feature.text("pattern"))], reading)
    for table in data.entries("lookup_tables"):
        if isinstance(table.get("elements"), str):
            items = rasa.lookup_file(table["elements"], file, table.place, reading)
        else:
            items = [(table.place, value) for value in table.texts("elements")]
        rasa.add_section("lookup", table.text("name"), items, reading)
