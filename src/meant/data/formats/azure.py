"""What LUIS and its successor CLU share."""

from collections.abc import Callable

from meant.core.dataset import OUT_OF_SCOPE
from meant.core.errors import DataError
from meant.data.documents import Entry


def label_of(utterance: Entry) -> str:
    return intent_label(utterance.optional_text("intent") or "")


def intent_label(intent: str) -> str:
    return OUT_OF_SCOPE if intent == "None" else intent


def code_points(text: str, place: str) -> Callable[[int], int]:
    """Converts an offset in UTF-16 units, of which an emoji takes two. One outside the text stays outside."""
    if text.isascii() or max(text) <= "\uffff":
        return int
    units = [index for index, char in enumerate(text) for _ in range(1 + (char > "\uffff"))]

    def convert(offset: int) -> int:
        if not 0 < offset < len(units):
            return offset if offset <= 0 else len(text) + offset - len(units)
        if units[offset] == units[offset - 1]:
            raise DataError(f"{place}: a span cuts a character in two. Offsets here count UTF-16 units.")
        return units[offset]

    return convert


def is_upload(document: object, offset_key: str) -> bool:
    """A bare list of utterances, whose entities are placed with the given key."""
    utterances = document if isinstance(document, list) else []
    lists = (each.get("entities") for each in utterances if isinstance(each, Entry))
    entities = (entity for each in lists if isinstance(each, list) for entity in each)
    return any(isinstance(entity, Entry) and offset_key in entity for entity in entities)
