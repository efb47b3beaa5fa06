"""Turns a prediction into the reply of Rasa's `/model/parse`."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from meant.core.prediction import Prediction, Ranked, Slot
from meant.server.rasa.duckling import duckling_entity

RANKING_LENGTH = 10
_FALLBACK = {"name": "nlu_fallback", "confidence": 0.3}  # Rasa shows its threshold, which is 0.3 by default
_EXTRACTOR = "meant"
_TOKEN = re.compile(r"\S+")


def base_intent(intent: str) -> str:
    """The intent without its response key: to Rasa, `faq/hours` is the retrieval intent faq."""
    parts = intent.split("/")
    return parts[0] if len(parts) == 2 and all(parts) else intent


def retrieval_intents(intents: Iterable[str]) -> list[str]:
    return sorted({base for intent in intents if "/" in intent and (base := base_intent(intent)) != intent})


def to_parse(prediction: Prediction, intents: Collection[str]) -> dict[str, Any]:
    """The reply for a prediction of a model with these intents. Retrieval intents need its whole ranking."""
    # Rasa's two-stage fallback would offer a refused intent to the user, were it left in the ranking.
    ranked = [entry for entry in prediction.ranking if entry.intent not in prediction.negated]
    totals: dict[str, float] = {}
    for entry in ranked:
        base = base_intent(entry.intent)
        totals[base] = totals.get(base, 0.0) + entry.confidence
    names = sorted(totals, key=lambda name: -totals[name])
    if prediction.intent is not None:
        # The model's answer leads, unless the keys of a retrieval intent outweigh it together.
        answer = base_intent(prediction.intent)
        totals.setdefault(answer, prediction.confidence)
        if not names or names[0] not in retrieval_intents(entry.intent for entry in ranked):
            names = [answer, *(name for name in names if name != answer)]
    ranking = [{"name": name, "confidence": min(totals[name], 1.0)} for name in names[:RANKING_LENGTH]]
    if prediction.intent is None:
        ranking.insert(0, _FALLBACK)
    return parse_reply(
        prediction.text, ranking, [_entity(slot) for slot in prediction.slots], ranked, intents
    )


def parse_reply(
    text: str,
    ranking: list[dict[str, Any]],
    entities: list[dict[str, Any]],
    ranked: Sequence[Ranked],
    intents: Collection[str],
) -> dict[str, Any]:
    """The whole reply. `ranking` is of Rasa's intents, and `ranked` of the model's, with their keys."""
    keys = [entry for entry in ranked if base_intent(entry.intent) != entry.intent]
    bases = retrieval_intents([*intents, *(entry.intent for entry in keys)])
    # Rasa reads the selector of the intent's name, or else the default one, whatever the intent is.
    selectors = {base: _selection([key for key in keys if base_intent(key.intent) == base]) for base in bases}
    return {
        "text": text,
        "intent": ranking[0],
        "entities": entities,
        "text_tokens": [match.span() for match in _TOKEN.finditer(text)],
        "intent_ranking": ranking,
        "response_selector": {"default": _selection(keys), **selectors, "all_retrieval_intents": bases},
    }


def _selection(keys: Sequence[Ranked]) -> dict[str, Any]:
    """What a ResponseSelector for these keys gives: each one's share among them, best first."""
    total = sum(key.confidence for key in keys) or 1.0
    ranking = [
        {"intent_response_key": key.intent, "confidence": key.confidence / total}
        for key in keys[:RANKING_LENGTH]
    ]
    best = ranking[0] if ranking else {"intent_response_key": None, "confidence": 0.0}
    action = f"utter_{best['intent_response_key']}"  # utter_None with no key, as in Rasa
    return {"response": {**best, "utter_action": action, "responses": None}, "ranking": ranking}


def _entity(slot: Slot) -> dict[str, Any]:
    entity = duckling_entity(slot)
    if entity is None:
        entity = {
            "entity": slot.name,
            "start": slot.start,
            "end": slot.end,
            "value": slot.value,
            "confidence_entity": slot.confidence,
            "extractor": _EXTRACTOR,
        }
        if slot.value != slot.text:
            entity["processors"] = ["EntitySynonymMapper"]
    for key, value in (("role", slot.role), ("group", slot.group)):
        if value is not None:
            entity |= {key: value, f"confidence_{key}": slot.confidence}
    return entity
