"""Gives slots their `parsed` values, and adds the slots that are values of a built-in kind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from meant.core.prediction import Prediction, Slot
from meant.runtime.deciding.refiner import Answer, Refiner
from meant.runtime.predictor import Request
from meant.runtime.slots.offsets import overlapping

if TYPE_CHECKING:
    from meant.values import Match

_CONFIDENCE = 0.95
_LONGEST_VALUE = 200
_AROUND = 80  # characters on each side of a slot that can change its value
_CODE = re.compile(r"0\d\d")
_UNIT_KINDS = ("money", "percent", "temperature", "quantity")
_CLOCK_GRAINS = ("hour", "minute", "second")


@dataclass(eq=False, repr=False)
class ValueParser(Refiner, kind="value-parser"):
    kinds: dict[str, str]
    """The kind of each slot that has one, by the slot's name."""
    value_slots: list[str]
    """The slots that are found wherever a value of their kind stands. They may overlap other slots."""
    past_intents: list[str]
    """The intents whose examples speak of the past."""
    locale: str | None = None
    """For a text whose context names none."""

    def refine(self, predictions: list[Prediction], request: Request, answer: Answer) -> None:
        for row, prediction in enumerate(predictions if request.slots else ()):
            context = request.context(row)
            typed = [slot for slot in prediction.slots if slot.name in self.kinds]
            if not (typed or self.value_slots or context.expected_slots):
                continue
            options = {"now": context.now, "timezone": context.timezone}
            options["locale"] = context.locale or self.locale
            spans = [(slot.start, slot.end) for slot in prediction.slots]
            for slot in typed:
                slot.parsed = self._parse(slot, prediction, spans, options)
            if self.value_slots:
                self._add_value_slots(prediction, options)
            self._fill_expected(prediction, context.expected_slots or (), options)

    def _parse(
        self, slot: Slot, prediction: Prediction, spans: Sequence[tuple[int, int]], options: dict[str, Any]
    ) -> dict[str, Any] | None:
        """The slot's value. Its neighbours complete it, as in "[7:15] pm" and "[tomorrow] at [7]"."""
        from meant import values

        kind = self.kinds[slot.name]
        if len(slot.text) > _LONGEST_VALUE or (kind == "number" and _CODE.match(slot.text)):
            return None
        shift = max(slot.start - _AROUND, 0)
        around = prediction.text[shift : slot.end + _AROUND]
        if kind == "time":
            options = options | {"prefer": self._tense(around, prediction, options)}
        own = slot.value != slot.text and values.parse(slot.value, kind, **options)
        own = own or values.parse(slot.text, kind, **options)
        if kind == "number" and not own:
            own = values.parse(slot.text, **options)
            return own if own and own["kind"] in _UNIT_KINDS else None
        if own and (kind == "time" or (kind in _UNIT_KINDS and own.get("unit", "") is None)):
            for match in values.find(around, kind, **options):
                start, end = shift + match.start, shift + match.end
                if start <= slot.start and slot.end <= end and "value" in match.parsed:
                    is_alone = len(overlapping(spans, start, end)) == 1
                    is_clock = own.get("grain") in _CLOCK_GRAINS
                    return match.parsed if is_clock or (is_alone and kind != "time") else own
        return own or None

    def _tense(self, text: str, prediction: Prediction, options: dict[str, Any]) -> str | None:
        from meant.values import tense

        return tense(text, locale=options["locale"]) or ("past" if self._is_past(prediction) else None)

    def _is_past(self, prediction: Prediction) -> bool:
        return bool(prediction.ranking) and prediction.ranking[0].intent in self.past_intents

    def _add_value_slots(self, prediction: Prediction, options: dict[str, Any]) -> None:
        """Where the tagger found a slot of the same name, the value replaces it if it is as long."""
        from meant.values import find

        if self._is_past(prediction):
            options = options | {"prefer": self._tense(prediction.text, prediction, options)}
        matches = find(prediction.text, {self.kinds[name] for name in self.value_slots}, **options)
        tagged = prediction.slots
        spans = [(slot.start, slot.end) for slot in tagged]
        added, replaced = [], set()
        for name in self.value_slots:
            for match in (match for match in matches if match.kind == self.kinds[name]):
                same = [at for at in overlapping(spans, match.start, match.end) if tagged[at].name == name]
                if all(_gives_way(tagged[at], match) for at in same):
                    replaced.update(same)
                    added.append(_slot(name, prediction.text, match.start, match.end, match.parsed))
        kept = [slot for at, slot in enumerate(tagged) if at not in replaced]
        prediction.slots = sorted(kept + added, key=lambda slot: (slot.start, slot.end))

    def _fill_expected(self, prediction: Prediction, names: Sequence[str], options: dict[str, Any]) -> None:
        """A reply that is nothing but a value fills the one expected slot of its kind: "50" as money."""
        from meant import values

        text, slots = prediction.text, prediction.slots
        if len(text) > _LONGEST_VALUE or any(slot.name in names for slot in slots):
            return
        kinds = {name: self.kinds[name] for name in names if name in self.kinds}
        readings = {name: values.parse(text, kind, **options) for name, kind in kinds.items()}
        if len(fitting := [name for name, parsed in readings.items() if parsed]) != 1:
            return
        found = values.spans(text, locale=options["locale"])
        whole = len(text) - len(text.lstrip()), len(text.rstrip(" \t\r\n.!?")), "number"
        start, end, kind = found[0] if len(found) == 1 else whole
        is_bare_number = kind == "number" and (start, end) == whole[:2]
        kept = [slot for slot in slots if slot.name in self.value_slots]
        # "4 people" is no time, and a date that the tagger found is no time of day.
        if is_bare_number or (kind == kinds[fitting[0]] and len(kept) == len(slots)):
            prediction.slots = [_slot(fitting[0], text, start, end, readings[fitting[0]]), *kept]


def _gives_way(slot: Slot, match: "Match") -> bool:
    return match.start <= slot.start and slot.end <= match.end and not (slot.role or slot.group)


def _slot(name: str, text: str, start: int, end: int, parsed: dict[str, Any] | None) -> Slot:
    return Slot(name, start, end, text[start:end], text[start:end], _CONFIDENCE, parsed=parsed)
