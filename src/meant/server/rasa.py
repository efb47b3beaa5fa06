"""The routes of Rasa's NLU server."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from pydantic_core import from_json

from meant.core.limits import MAX_TEXT_CHARACTERS
from meant.core.prediction import Prediction, Slot
from meant.server import schemas
from meant.server.refusal import RASA_VERSION, Refusal
from meant.server.service import Predicting, Service

_RANKING = 10
_FALLBACK = {"name": "nlu_fallback", "confidence": 0.3}  # Rasa shows its threshold, which is 0.3 by default
_EXTRACTOR = "meant"
_PAYLOAD = re.compile(
    r"\s*+/(?P<intent>[^{@]++)(?:@(?P<confidence>[0-9.]++))?(?P<entities>\{.*\})?", re.DOTALL
)
_MOST_PAYLOAD_VALUES = 1000
_TOKEN = re.compile(r"\S+")


def rasa_routes(service: Service) -> APIRouter:
    routes = APIRouter(tags=["Rasa"], responses=schemas.errors(schemas.RasaError))

    @routes.post("/model/parse", response_model=schemas.RasaParse)
    async def parse(body: schemas.ParseRequest) -> Any:
        """The first model's answer, in the form that Rasa gives."""
        schemas.check_limits([body.text])
        served = service.shelf.get(None)
        if direct := parse_payload(body.text, served.model.intents):
            return direct
        (prediction,) = await service.predict(Predicting(served, _RANKING), [body.text])
        return to_parse(prediction)

    @routes.get("/status")
    async def status() -> schemas.RasaStatus:
        """Which model answers."""
        served = service.shelf.get(None)
        return schemas.RasaStatus(model_file=served.name, model_id=served.id, num_active_training_jobs=0)

    versions = schemas.RasaVersion(
        version=RASA_VERSION, minimum_compatible_version=RASA_VERSION, meant=version("meant")
    )

    @routes.get("/version")
    async def rasa_version() -> schemas.RasaVersion:
        """The release of Rasa that these routes follow, and that of meant."""
        return versions

    return routes


def to_parse(prediction: Prediction) -> dict[str, Any]:
    best: dict[str, float] = {}
    for entry in prediction.ranking:
        best.setdefault(_base(entry.intent), entry.confidence)
    ranking = [{"name": name, "confidence": confidence} for name, confidence in best.items()]
    if prediction.intent is None:
        ranking.insert(0, _FALLBACK)
    parse = _parse(prediction.text, ranking, [_entity(slot) for slot in prediction.slots])
    if prediction.intent and (base := _base(prediction.intent)) != prediction.intent:
        keys = [
            {"intent_response_key": entry.intent, "confidence": entry.confidence}
            for entry in prediction.ranking
            if _base(entry.intent) == base
        ]
        response = keys[0] | {"utter_action": f"utter_{prediction.intent}", "responses": None}
        parse["response_selector"] = {
            "all_retrieval_intents": [base],
            base: {"response": response, "ranking": keys},
        }
    return parse


def parse_payload(text: str, intents: Collection[str]) -> dict[str, Any] | None:
    """A button sends `/intent{"entity": "value"}`, and Rasa leaves that to its NLU server to read."""
    match = _PAYLOAD.match(text)  # as in Rasa, what follows is dropped
    name = match["intent"].strip() if match else ""
    # Rasa looks the name up in the domain, which we lack, and which has intents that only buttons send.
    if not match or not (
        name in intents or (len(name.split()) == 1 and not text.startswith("@", match.end()))
    ):
        return None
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
    if len(values) > _MOST_PAYLOAD_VALUES or sum(len(entity) for entity, _ in values) > MAX_TEXT_CHARACTERS:
        raise Refusal(
            413,
            f"The payload's entities are too many or too long. Send up to {_MOST_PAYLOAD_VALUES:,} values.",
        )
    entities = [
        {"entity": entity, "start": start, "end": end, "value": value, "extractor": "RegexMessageHandler"}
        for entity, value in values
    ]
    confidence = 0.0
    with suppress(ValueError):
        confidence = min(float(match["confidence"] or 1), 1.0)
    return _parse(text, [{"name": name, "confidence": confidence}], entities)


def _parse(text: str, ranking: list[dict[str, Any]], entities: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "text": text,
        "intent": ranking[0],
        "entities": entities,
        "text_tokens": [match.span() for match in _TOKEN.finditer(text)],
        "intent_ranking": ranking,
    }


def _base(intent: str) -> str:
    """To Rasa, `faq/hours` is the intent faq with the response key hours."""
    parts = intent.split("/")
    return parts[0] if len(parts) == 2 and all(parts) else intent


def _entity(slot: Slot) -> dict[str, Any]:
    entity = {
        "entity": slot.name,
        "start": slot.start,
        "end": slot.end,
        "value": slot.value,
        "confidence_entity": slot.confidence,
        "extractor": _EXTRACTOR,
    }
    for key, value in (("role", slot.role), ("group", slot.group)):
        if value is not None:
            entity |= {key: value, f"confidence_{key}": slot.confidence}
    if slot.value != slot.text:
        entity["processors"] = ["EntitySynonymMapper"]
    return entity
