"""Reads `/intent{"entity": "value"}`, which a button sends, and which Rasa leaves to its NLU server."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from meant.core.limits import MAX_TEXT_CHARACTERS
from meant.core.prediction import Ranked
from meant.server.errors import HttpError
from meant.server.rasa.replies import base_intent, parse_reply, retrieval_intents

_PAYLOAD = re.compile(
    r"\s*+/(?P<intent>[^{@]++)(?:@(?P<confidence>[0-9.]++))?(?P<entities>\{.*\})?", re.DOTALL
)
_NAME = re.compile(r"\w[\w.+-]*")
_MAX_VALUES = 1000


def parse_payload(text: str, intents: Collection[str]) -> dict[str, Any] | None:
    """The reply to a payload, or None for any other text."""
    if not (match := _PAYLOAD.match(text)):  # as in Rasa, what follows is dropped
        return None
    name = match["intent"].strip()
    # Rasa looks the name up in its domain, which also has intents that only buttons send, such as restart.
    # With no domain at hand, a single word counts as one of those.
    is_known = name in intents or base_intent(name) in retrieval_intents(intents)
    if not is_known and (not _NAME.fullmatch(name) or text.startswith("@", match.end())):
        return None
    confidence = 0.0
    with suppress(ValueError):
        confidence = min(float(match["confidence"] or 1), 1.0)
    ranking = [{"name": base_intent(name), "confidence": confidence}]
    return parse_reply(text, ranking, _entities(match), [Ranked(name, confidence)], intents)


def _entities(match: re.Match[str]) -> list[dict[str, Any]]:
    given = {}
    with suppress(ValueError):  # as in Rasa, the intent stands without its entities
        parsed = from_json((match["entities"] or "{}").encode())
        json.dumps(parsed, allow_nan=False)  # the reply must be able to hold them
        given = parsed
    start, end = match.span("entities")
    values = [
        (entity, each)
        for entity, value in given.items()
        for each in (value if isinstance(value, list) else [value])
    ]
    # The reply repeats an entity's name with each of its values.
    if len(values) > _MAX_VALUES or sum(len(entity) for entity, _ in values) > MAX_TEXT_CHARACTERS:
        raise HttpError(
            413,
            f"The payload's entities are too many or too long. Send up to {_MAX_VALUES:,} values.",
        )
    return [
        {"entity": entity, "start": start, "end": end, "value": value, "extractor": "RegexMessageHandler"}
        for entity, value in values
    ]
