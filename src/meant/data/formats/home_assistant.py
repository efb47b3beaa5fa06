"""Home Assistant's custom sentences. A template may use a rule or a list of another file."""

from meant.data.documents import Entry, Scalar
from meant.data.files import File
from meant.data.formats.chunks import lists_its_keys
from meant.data.reading import Reading
from meant.data.templates.expansion import spellings_of
from meant.data.templates.syntax import Slot, UnknownRuleError, parse

_SECTIONS = ("intents", "lists", "expansion_rules")
_OWN_RULES = {name: f"{{{name}}}" for name in ("name", "area", "floor")}
"""Home Assistant fills these from the home itself."""


def recognises(file: File) -> bool:
    return any(
        "language" in document and any(isinstance(document.get(key), Entry) for key in _SECTIONS)
        for document in file.yaml_with("""(sentences|lists|expansion_rules)["']? *:""")
    )


def read(file: File, reading: Reading) -> None:
    files = reading.take_alike(file, recognises)
    documents = [(each.name, document) for each in files for document in each.yaml]
    language = reading.chosen_language((document.text("language") for _, document in documents), file.name)
    documents = [each for each in documents if language in (None, each[1].text("language").lower())]
    rules = dict(_OWN_RULES)
    for _, document in documents:
        reading.add_settings(document.text("language"), None, document.place)
        rules |= _rules(document)
        for name in document.entry("lists"):
            _add_list(str(name), document.entry("lists").entry(name), reading)
    for name, document in documents:
        for intent in (intents := document.entry("intents")):
            reading.declare_intent(intent, intents.place)
            for block in intents.entry(intent).entries("data"):
                _add_block(block, str(intent), rules | _rules(block), name, reading)


def _rules(holder: Entry) -> dict[str, str]:
    rules = holder.entry("expansion_rules")
    return {str(name): rules.text(name) for name in rules}


def _add_block(block: Entry, intent: str, rules: dict[str, str], name: str, reading: Reading) -> None:
    reading.pass_over("fixed slot values", block.place, len(block.entry("slots")))
    for sentence, text in zip(block.items_of("sentences"), block.texts("sentences"), strict=True):
        place = f"{name}:{sentence.line}" if isinstance(sentence, Scalar) else block.place
        try:
            reading.add_template(parse(text, place, _slot_named, rules), intent, place, foreign=True)
        except UnknownRuleError:
            reading.pass_over("templates that use a rule of a file that was not given", place)


def _slot_named(written: str) -> Slot:
    """`{list}`, or `{list:slot}`."""
    entity, _, name = written.partition(":")
    return Slot(name.strip() or entity.strip(), entity.strip())


def _add_list(name: str, definition: Entry, reading: Reading) -> None:
    if "range" in definition:
        reading.add_built_in(name, definition.place, of="number")
    elif definition.flag("wildcard"):
        reading.add_built_in(name, definition.place, of="any")
    values = []
    for value in definition.items_of("values"):
        written = value.text("in") if isinstance(value, Entry) else str(value)
        spellings = spellings_of(parse(written, definition.place))
        canonical = value.get("out") if isinstance(value, Entry) else None
        if spellings:
            values.append((str(canonical) if isinstance(canonical, str) else spellings[0], spellings))
    reading.add_lookup(name, values, closed=True, matches_canonical=lists_its_keys(values))
    reading.needs_marks.add(name)
