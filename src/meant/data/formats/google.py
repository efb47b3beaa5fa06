"""What Dialogflow ES and CX share: intents' priorities, and entities."""

import re
from collections.abc import Mapping

from meant.core.dataset import OUT_OF_SCOPE
from meant.data.documents import Entry, whole_number
from meant.data.formats.chunks import lists_its_keys
from meant.data.reading import Reading

ByLanguage = Mapping[str, list[Entry]]
"""An intent's phrases, or an entity's entries, by their language in lower case."""

_FUZZY_STRICTNESS = 0.5
_OWN_ROOTS = ("pt-", "zh-")
"""These locales share nothing with another of their language."""


def label_of(intent: Entry, name_key: str, fallback_key: str, reading: Reading) -> str | None:
    """None for an intent that a negative priority turns off."""
    if (whole_number(intent.get("priority")) or 0) < 0:
        reading.pass_over("intents that their priority turns off", intent.place)
        return None
    label = OUT_OF_SCOPE if intent.flag(fallback_key) else intent.text(name_key)
    reading.declare_intent(label, intent.place, intent.optional_text("description"))
    return label


def in_language(parts: ByLanguage, language: str, kind: str, reading: Reading) -> list[Entry]:
    """A locale such as `en-gb` has what its root language has, and its own additions."""
    code = language.lower()
    root = code if code in parts and code.startswith(_OWN_ROOTS) else code.partition("-")[0]
    wanted = dict.fromkeys((root, code))
    for other, entries in parts.items():
        if other not in wanted and entries:
            reading.pass_over(f"{kind} in other languages (see --language)", entries[0].place, len(entries))
    return [entry for each in wanted for entry in parts.get(each, [])]


def add_entity(
    name: str,
    entries: list[Entry],
    reading: Reading,
    *,
    is_regex: bool,
    is_list: bool,
    expands: bool,
    is_fuzzy: bool,
) -> None:
    """An entity fills only the parameters that phrases mark. An entry of a map matches by its synonyms."""
    values = []
    for entry in entries:
        value = entry.text("value")
        if is_regex:
            reading.add_pattern(name, value, entry.place, foreign=True)
        elif re.search(r"(^|\s)@[\w.-]+", value):
            reading.pass_over("entries made of other entities", entry.place)
        else:
            values.append((value, entry.texts("synonyms")))
    reading.add_lookup(
        name,
        values,
        closed=len(values) == len(entries) and not expands,
        strictness=_FUZZY_STRICTNESS if is_fuzzy else 1.0,
        matches_canonical=is_list or lists_its_keys(values),
    )
    reading.needs_marks.add(name)
