"""The forms in which `predict` writes: lines for people, JSON Lines, tables and Parquet.

A form holds no stream, so a batch can be rendered in one process and written in another.
"""

import io
import json
import os
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from json.encoder import encode_basestring
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from typer import style

from meant.cli.display import to_json
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.errors import UsageError
from meant.core.limits import MAX_INTENTS
from meant.core.prediction import Prediction
from meant.core.text import printable
from meant.data.cells import intent_cell
from meant.data.files import suffix_of
from meant.data.output import TableWriter
from meant.data.records import Record
from meant.data.texts import Texts

if TYPE_CHECKING:
    from meant.runtime.model import Model

_WIDEST_INTENT = 32
_LONGEST_TEXT = 300
_MEMBERS = {member.name for member in fields(Prediction)}


class Piece(NamedTuple):
    """A batch of results, ready to write."""

    body: Any
    rows: int
    cut: int = 0
    """How many texts were read only in part, where the form does not show it."""


class Form:
    keeps_columns = False
    """Whether `render` looks into the rows' cells. If not, they need not travel."""

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Piece:
        raise NotImplementedError

    def write(self, bodies: Iterable[Any], stream: TextIO) -> None:
        for body in bodies:
            stream.write(body)
            stream.flush()


@dataclass(frozen=True)
class Forms:
    """What the choice of a form needs to know of the model and the options."""

    members: list[str]
    """The members of a prediction that get a column after its intent."""
    multi_label: bool
    as_json: bool
    lines: "Lines"

    @classmethod
    def of(cls, model: "Model", as_json: bool, ranks: int, early: bool) -> "Forms":
        """`ranks` is how many intents to show where a ranking is not always written."""
        early = early or model.predictor.always_early
        wanted = {
            "confidence": True,
            "ranking": ranks > 1,
            "slots": bool(model.summary.slots),
            "labels": bool(model.summary.questions),
            "read": early,
            "evidence": early,
        }
        width = min(max(map(len, [OUT_OF_SCOPE, *model.intents])), _WIDEST_INTENT)
        lines = Lines(width, ranks, coloured=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
        return cls(
            [name for name, shown in wanted.items() if shown], model.decider.multi_label, as_json, lines
        )

    def choose(self, source: str, rows: Texts, output: Path | None) -> Form:
        if output is None:
            return JsonLines(keeps_columns=False) if self.as_json else self.lines
        suffix = suffix_of(output)
        if suffix in (".xlsx", ".xls"):
            raise UsageError(f"predict does not write {suffix}. Name a .csv, .tsv or .jsonl file.")
        if suffix == ".parquet":
            from meant.cli.parquet import Parquet

            if self.as_json:
                raise UsageError(f"--json asks for JSON Lines, and {output} names Parquet. Drop one of them.")
            return Parquet.extending(source, self.members, self.multi_label)
        if suffix in (".csv", ".tsv") and not self.as_json:
            return Table(rows.columns, self.members, suffix)
        return JsonLines(keeps_columns=not self.as_json)


@dataclass(frozen=True)
class Lines(Form):
    width: int
    ranks: int
    coloured: bool

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Piece:
        return Piece("".join(map(self._line, predictions)), len(rows))

    def _line(self, prediction: Prediction) -> str:
        name = printable(" + ".join(prediction.intents or [prediction.intent or OUT_OF_SCOPE]))
        name = self._paint(name.ljust(self.width), fg="green" if prediction.intent else "yellow", bold=True)
        notes = [f"{question}={value}" for question, value in (prediction.labels or {}).items()]
        if self.ranks > 1:
            notes += [f"{entry.intent} {entry.confidence:.2f}" for entry in prediction.ranking]
        if prediction.read is not None:
            notes.append(f"read {prediction.read:,} of {len(prediction.text):,} characters")
        if evidence := prediction.evidence:
            notes.append(f'evidence "{prediction.text[evidence.start : evidence.end][:_LONGEST_TEXT]}"')
        aside = self._paint(printable(f"  ({', '.join(notes)})"), dim=True) if notes else ""
        return f"{name}  {prediction.confidence:.2f}  {self._marked(prediction)}{aside}\n"

    def _marked(self, prediction: Prediction) -> str:
        """Slots are marked as Rasa marks them: `[NYC](city: New York)`."""
        text, shown, position = prediction.text, [], 0
        for slot in prediction.slots:
            name = slot.name + (f"/{slot.role}" if slot.role else "")
            name += "" if slot.value == slot.text else f": {slot.value}"
            shown += [
                printable(text[position : slot.start]),
                self._paint(printable(f"[{slot.text}]({name})"), fg="cyan"),
            ]
            position = slot.end
        end = position + _LONGEST_TEXT
        return "".join(shown) + printable(text[position:end]) + ("..." if len(text) > end else "")

    def _paint(self, text: str, **look: Any) -> str:
        return style(text, **look) if self.coloured else text


@dataclass(frozen=True)
class JsonLines(Form):
    keeps_columns: bool = False

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Piece:
        lines = []
        for row, prediction in zip(rows, predictions, strict=True):
            kept = {key: value for key, value in row.items() if key != "text" or value != prediction.text}
            line = _open_object(prediction) if _MEMBERS.isdisjoint(kept) else _giving_way(prediction, kept)
            lines.append(line + "".join([f", {_name(key)}: {_json(kept[key])}" for key in kept]) + "}\n")
        return Piece("".join(lines), len(rows))


def _open_object(prediction: Prediction) -> str:
    """JSON without its last brace. Spelling out the usual kind of prediction is four times as fast."""
    if prediction.slots or len(prediction.to_dict()) > 5:
        return to_json(prediction.to_dict())[:-1]
    ranking = [
        f'{{"intent": {_name(each.intent)}, "confidence": {each.confidence}}}' for each in prediction.ranking
    ]
    return (
        f'{{"text": {_json(prediction.text)}, "intent": {_name(prediction.intent)}, '
        f'"confidence": {prediction.confidence}, "ranking": [{", ".join(ranking)}], "slots": []'
    )


def _json(value: Any) -> str:
    if type(value) is str:
        return encode_basestring(value) if value.isprintable() else to_json(value)
    if type(value) is int:
        return str(value)
    # Parquet has dates, decimals and NaN, which JSON lacks.
    return to_json(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None))


_name = lru_cache(MAX_INTENTS + 1)(_json)


def _giving_way(prediction: Prediction, taken: Collection[str]) -> str:
    return to_json({_free_name(name, taken): value for name, value in prediction.to_dict().items()})[:-1]


def _free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name = f"predicted_{name}"
    return name


@dataclass(frozen=True)
class Table(Form):
    columns: list[str]
    members: list[str]
    suffix: str
    keeps_columns = True

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Piece:
        cells = [[row.get(column) for row in rows] for column in self.columns]
        cells.append([intent_cell(each.intents or each.intent) for each in predictions])
        for values in member_columns(predictions, self.members):
            cells.append(["[]" if value == [] else value for value in values])  # spares most rows the encoder
        return Piece(
            self._spell(zip(*cells, strict=True)), len(rows), unshown_cuts(predictions, self.members)
        )

    def write(self, bodies: Iterable[str], stream: TextIO) -> None:
        stream.write(self._spell([[*self.columns, *added_names(self.members, self.columns)]]))
        super().write(bodies, stream)

    def _spell(self, rows: Iterable[Sequence[Any]]) -> str:
        text = io.StringIO(newline="")
        first, *others = rows
        write = TableWriter(text, first, self.suffix).write
        for cells in others:
            write(cells)
        return text.getvalue()


def member_columns(predictions: Sequence[Prediction], members: Sequence[str]) -> list[list[Any]]:
    if members == ["confidence"]:
        return [[prediction.confidence for prediction in predictions]]
    results = [prediction.to_dict() for prediction in predictions]
    return [[result.get(member) for result in results] for member in members]


def added_names(members: Sequence[str], columns: Sequence[str]) -> list[str]:
    """The names of the intent's column and the members', kept clear of the input's `columns`."""
    taken = {column.strip().lower() for column in columns}
    return [_free_name(name, taken) for name in ("intent", *members)]


def unshown_cuts(predictions: Sequence[Prediction], members: Sequence[str]) -> int:
    return 0 if "read" in members else sum(each.read is not None for each in predictions)
