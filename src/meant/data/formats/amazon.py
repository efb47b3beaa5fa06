"""What Alexa and Lex share: intents whose sample utterances are templates over typed slots."""

import re
from collections.abc import Mapping

from meant.core.dataset import OUT_OF_SCOPE
from meant.data.built_in import is_built_in
from meant.data.documents import Entry
from meant.data.reading import Reading
from meant.data.templates.syntax import Slot, has_markup, parse

FALLBACK = "AMAZON.FallbackIntent"
LOCALE = re.compile("[a-z]{2}[-_][A-Z0-9]{2,3}")


def add_intent(
    intent: Entry, samples: list[tuple[str, str]], types: Mapping[str, str], reading: Reading
) -> None:
    """`samples` pairs each place with its utterance, and `types` has each slot's type."""
    name = intent.text("name")
    built_in = intent.optional_text("parentIntentSignature") or name
    label = OUT_OF_SCOPE if built_in == FALLBACK else name
    if not is_built_in(built_in):
        reading.declare_intent(label, intent.place, intent.optional_text("description"))
    elif built_in != FALLBACK:
        reading.pass_over("built-in intents, whose phrases Amazon does not export", intent.place)
    for type_ in types.values():
        if is_built_in(type_):
            reading.add_built_in(type_, intent.place)

    def slot_named(written: str) -> Slot:
        slot = written.rpartition("|")[2].strip()  # the oldest skills write {a sample|Slot}
        return Slot(slot, types.get(slot))

    for place, sample in samples:
        parts = parse(sample, place, slot_named) if has_markup(sample) else (sample,)
        reading.add_template(parts, label, place, foreign=True)


def add_slot_type(name: str, values: list[tuple[str, list[str]]], closed: bool, reading: Reading) -> None:
    reading.add_lookup(name, values, closed)
    reading.needs_marks.add(name)


def pass_slot_replies(slot: Entry, count: int, reading: Reading) -> None:
    reading.pass_over("sample replies to a slot's prompt", slot.place, count)
