"""A Watson Assistant skill or workspace: a dialog skill, or an actions skill."""

import re
from typing import Any

from meant.core.dataset import OUT_OF_SCOPE, Span
from meant.core.errors import DataError
from meant.data.built_in import is_built_in
from meant.data.documents import Entry, whole_number
from meant.data.files import File
from meant.data.reading import Reading
from meant.data.templates.syntax import Slot

_REFERENCE = re.compile(r"(?<!\w)@([\w-]+)")


def recognises(file: File) -> bool:
    skill = _skill(file.json)
    if not isinstance(skill, Entry) or not isinstance(intents := skill.get("intents"), list):
        return False
    examples = [
        each.get("examples") if isinstance(each, Entry) and "intent" in each else 0 for each in intents
    ]
    return bool(skill.keys() & {"entities", "counterexamples", "dialog_nodes"}) and all(
        isinstance(each, list) and all(isinstance(item, Entry) for item in each) for each in examples
    )


def _skill(document: Any) -> Any:
    return document.get("workspace", document) if isinstance(document, Entry) else None


def read(file: File, reading: Reading) -> None:
    skill: Entry = _skill(file.json)
    reading.add_settings(file.json.optional_text("language"), None, file.name)
    # An actions skill numbers its intents, and people know them by the titles of their actions.
    titles = {
        each.entry("condition").optional_text("intent"): each.optional_text("title")
        for each in skill.entries("actions")
    }
    entities = {entity.text("entity"): entity for entity in skill.entries("entities")}
    marked = set()
    for intent in skill.entries("intents"):
        label = titles.get(intent.text("intent")) or intent.text("intent")
        reading.declare_intent(label, intent.place, intent.optional_text("description"))
        for example in intent.entries("examples"):
            text, spans = example.text("text"), list(map(_span, example.entries("mentions")))
            marked |= {span.name for span in spans}
            pieces = _REFERENCE.split(text)
            if pieces[1:] and not spans and all(name in entities for name in pieces[1::2]):
                parts = tuple(Slot(piece) if at % 2 else piece for at, piece in enumerate(pieces))
                reading.add_template(parts, label, example.place, foreign=True)
            else:
                reading.add(text, label, spans, example.place)
    for example in skill.entries("counterexamples"):
        reading.add(example.text("text"), OUT_OF_SCOPE, (), example.place)
    for name, entity in entities.items():
        _add_entity(name, entity, name in marked, reading)
    for key in ("dialog_nodes", "actions"):
        reading.pass_over("dialog nodes and actions", file.name, len(skill.items_of(key)))


def _span(mention: Entry) -> Span:
    match list(map(whole_number, mention.items_of("location"))):
        case [int(start), int(end)]:
            return Span(start, end, mention.text("entity"))
    raise DataError(f"{mention.place}: expected a start and an end under 'location'. Export it again.")


def _add_entity(name: str, entity: Entry, is_contextual: bool, reading: Reading) -> None:
    """One that examples mark is learned from its context. Any other is a dictionary, under every intent."""
    if is_built_in(name):
        return reading.add_built_in(name, entity.place, everywhere=True)
    values = entity.entries("values")
    listed = [(each.text("value"), each.texts("synonyms")) for each in values if not each.get("patterns")]
    reading.add_lookup(name, listed, closed=not is_contextual and len(listed) == len(values))
    for each in values:
        for pattern in each.texts("patterns"):
            reading.add_pattern(name, pattern, each.place, foreign=True)
    if values and not is_contextual:
        reading.dataset.lexicon.global_slots.add(name)
    return reading.pass_over("entities' fuzzy matching of parts", entity.place, entity.flag("fuzzy_match"))
