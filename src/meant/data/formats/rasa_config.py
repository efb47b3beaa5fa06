"""Rasa's `config.yml`, for the extractors that find entities with no examples."""

from meant.data.built_in import kind_of, type_named
from meant.data.documents import Entry
from meant.data.files import File
from meant.data.reading import Reading

_DUCKLING = ("DucklingEntityExtractor", "DucklingHTTPExtractor", "ner_duckling_http", "ner_duckling")
# With no dimensions named, Duckling finds all that it has.
_DIMENSIONS = (
    *("amount-of-money", "credit-card-number", "distance", "duration", "email", "number", "ordinal"),
    *("phone-number", "quantity", "temperature", "time", "url", "volume"),
)


def recognises(file: File) -> bool:
    documents = file.yaml_with("""pipeline["']? *:""")
    return any(document.keys() & {"language", "recipe", "policies"} for document in documents)


def read(file: File, reading: Reading) -> None:
    for config in file.yaml:
        locale = config.optional_text("language")
        # Rasa 1 also takes the name of a ready-made pipeline.
        for component in config.entries("pipeline") if isinstance(config.get("pipeline"), list) else ():
            name = component.text("name").rpartition(".")[2]
            if name in _DUCKLING:
                locale = component.optional_text("locale") or locale
                _add_duckling(component, reading)
            elif name == "RegexEntityExtractor":
                reading.regex_extractor = "cased" if component.flag("case_sensitive") else "uncased"
            elif name == "SpacyEntityExtractor":
                reading.pass_over("spaCy's entity extractors", component.place)
        reading.add_settings(locale, None, config.place)


def _add_duckling(component: Entry, reading: Reading) -> None:
    reading.add_settings(None, component.optional_text("timezone"), component.place)
    named = component.texts("dimensions") if component.get("dimensions") not in ("null", "~") else []
    for dimension in named or _DIMENSIONS:
        if kind_of(type_named(dimension)):
            reading.add_built_in(dimension, component.place, everywhere=True)
        else:
            reading.pass_over("Duckling's dimensions that meant has no kind for", component.place)
