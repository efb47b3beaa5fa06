"""JSON Lines: a prediction's members, and then the input's other fields."""

from collections.abc import Collection, Sequence
from dataclasses import MISSING, dataclass
from functools import lru_cache
from json.encoder import encode_basestring
from operator import attrgetter
from typing import Any

from meant.bulk.formats.base import Chunk, OutputFormat, free_name
from meant.core.json_line import escape_controls, escape_to_ascii, json_line
from meant.core.limits import MAX_INTENTS
from meant.core.members import members_of
from meant.core.prediction import Prediction
from meant.data.cells import json_text
from meant.data.records import Record

_MEMBERS = frozenset(members_of(Prediction))
_OPTIONAL = {
    name: each.default for name, each in members_of(Prediction).items() if each.default is not MISSING
}
_optional_values, _UNSET = attrgetter(*_OPTIONAL), tuple(_OPTIONAL.values())


@dataclass(frozen=True)
class JsonLines(OutputFormat):
    keeps_columns: bool = False
    ascii_only: bool = False

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Chunk:
        lines = []
        for row, prediction in zip(rows, predictions, strict=True):
            kept = {key: value for key, value in row.items() if key != "text" or value != prediction.text}
            line = _open_object(prediction) if _MEMBERS.isdisjoint(kept) else _renamed(prediction, kept)
            lines.append(line + "".join([f", {_name(key)}: {_json(kept[key])}" for key in kept]) + "}\n")
        body = "".join(lines)
        return Chunk(escape_to_ascii(body) if self.ascii_only else body, len(rows))


def _open_object(prediction: Prediction) -> str:
    """JSON without its last brace. Spelling out the usual kind of prediction is several times as fast."""
    if prediction.slots or _optional_values(prediction) != _UNSET:
        return json_line(prediction.to_dict())[:-1]
    ranking = [
        f'{{"intent": {_name(each.intent)}, "confidence": {each.confidence}}}' for each in prediction.ranking
    ]
    return (
        f'{{"text": {_json(prediction.text)}, "intent": {_name(prediction.intent)}, '
        f'"confidence": {prediction.confidence}, "ranking": [{", ".join(ranking)}], "slots": []'
    )


def _renamed(prediction: Prediction, taken: Collection[str]) -> str:
    return json_line({free_name(name, taken): value for name, value in prediction.to_dict().items()})[:-1]


def _json(value: Any) -> str:
    if type(value) is str and value.isprintable():
        return encode_basestring(value)
    return str(value) if type(value) is int else escape_controls(json_text(value))


_name = lru_cache(MAX_INTENTS + 1)(_json)
