"""Gives a slot's parsed value the name and the shape that Rasa's DucklingEntityExtractor would."""

from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from meant.core.prediction import Slot

Parsed = dict[str, Any]

_KIND_OF_DIMENSION = {
    "amount-of-money": "money",
    "distance": "quantity",
    "duration": "duration",
    "email": "email",
    "number": "number",
    "ordinal": "ordinal",
    "phone-number": "phone",
    "quantity": "quantity",
    "temperature": "temperature",
    "time": "time",
    "url": "url",
    "volume": "quantity",
}
_DIMENSION_OF_KIND = {"money": "amount-of-money", "phone": "phone-number"}
_DISTANCES = ("millimetre", "centimetre", "metre", "kilometre", "inch", "foot", "yard", "mile")
_VOLUMES = ("millilitre", "centilitre", "litre", "gallon")
_GRAMS = {"milligram": 0.001, "kilogram": 1000}
_SIGNED_CURRENCIES = {"USD": "$", "GBP": "£"}
_ISO_UNITS = {"Y": "year", "M": "month", "W": "week", "D": "day"}
_ISO_TIME_UNITS = {"H": "hour", "M": "minute", "S": "second"}


def duckling_entity(slot: Slot) -> dict[str, Any] | None:
    """The entity for a slot that is named after one of Duckling's dimensions or after its kind, else None."""
    if not slot.parsed or not (dimension := _dimension(slot.name, slot.parsed)):
        return None
    info = _additional_info(slot.parsed, slot.text)
    value = info.get("value")
    if info["type"] == "interval":
        value = {end: info.get(end, {}).get("value") for end in ("to", "from")}
    return {
        "start": slot.start,
        "end": slot.end,
        "text": slot.text,
        "value": value,
        "confidence": slot.confidence,
        "additional_info": info,
        "entity": dimension,
        "extractor": "DucklingEntityExtractor",  # actions pick Duckling's entities by this name
    }


def _dimension(name: str, parsed: Parsed) -> str | None:
    kind, unit = parsed["kind"], parsed.get("unit")
    if name != kind:
        return name if _KIND_OF_DIMENSION.get(name) == kind else None
    if kind == "quantity":
        return "distance" if unit in _DISTANCES else "volume" if unit in _VOLUMES else kind
    return _DIMENSION_OF_KIND.get(kind, kind)


def _additional_info(parsed: Parsed, text: str) -> dict[str, Any]:
    """The value as Duckling's own server writes it."""
    if parsed["kind"] == "time":
        return _time(parsed) | {"values": [_time(each) for each in (parsed, *parsed.get("others", ()))]}
    info, unit = {"type": "value", "value": parsed["value"]}, parsed.get("unit") or ""
    match parsed["kind"]:
        case "money":
            # Duckling writes dollars and pounds as their signs, unless the text has the code.
            is_signed = unit in _SIGNED_CURRENCIES and unit not in text.upper()
            info["unit"] = _SIGNED_CURRENCIES[unit] if is_signed else unit or "unknown"
        case "temperature":
            info["unit"] = unit or "degree"
        case "quantity" if unit in _GRAMS:
            info |= {"value": round(parsed["value"] * _GRAMS[unit], 9), "unit": "gram"}
        case "quantity":
            info["unit"] = unit or None
        case "duration":
            info |= _duration(parsed)
        case "url":
            address = parsed["value"] if "//" in parsed["value"] else f"//{parsed['value']}"
            info["domain"] = (urlsplit(address).hostname or "").removeprefix("www.")
    return info


def _time(reading: Parsed) -> dict[str, Any]:
    from meant.values.periods import DAY, SECONDS, shift

    grain = reading.get("grain") or "second"

    def instant(moment: datetime) -> dict[str, str]:
        return {"value": moment.isoformat(timespec="milliseconds"), "grain": grain}

    if "value" in reading:
        return {"type": "value", **instant(datetime.fromisoformat(reading["value"]))}
    ends = {end: datetime.fromisoformat(reading[end]) for end in ("from", "to") if reading[end]}
    if len(ends) == 2 and SECONDS[grain] >= DAY and ends["to"].year < datetime.max.year:
        ends["to"] = shift(ends["to"], grain, 1)  # Duckling ends "10 to 12 March" as the 13th begins
    return {"type": "interval", **{end: instant(moment) for end, moment in ends.items()}}


def _duration(parsed: Parsed) -> dict[str, Any]:
    """A duration counted in its smallest unit: an hour and a half is 90 minutes."""
    from meant.values.periods import SECONDS

    unit = (_ISO_TIME_UNITS if "T" in parsed["iso"] else _ISO_UNITS)[parsed["iso"][-1]]
    count = parsed["value"] if unit == "second" else round(parsed["value"] / SECONDS[unit])
    return {
        "value": count,
        "unit": unit,
        unit: count,
        "normalized": {"value": parsed["value"], "unit": "second"},
    }
