"""Predictions as lines for people."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from typer import style

from meant.bulk.formats.base import Chunk, OutputFormat
from meant.cli.display import value_in_words
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.prediction import Prediction, Slot, SubRequest
from meant.core.text import printable
from meant.data.records import Record
from meant.runtime.fallback import models_in
from meant.runtime.model import Model

_WIDEST_INTENT = 32
_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Lines(OutputFormat):
    """A line for each text. Where a text has several requests, each has an indented line under it."""

    width: int
    ranking: bool = False
    coloured: bool = False
    fallback_id: str | None = None

    @classmethod
    def of(cls, model: Model, ranking: bool) -> Self:
        models = models_in(model)
        widest = max(len(name) for each in models for name in (OUT_OF_SCOPE, *each.intents))
        coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        return cls(min(widest, _WIDEST_INTENT), ranking, coloured, models[1].id if models[1:] else None)

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Chunk:
        return Chunk("".join(map(self._lines, predictions)), len(rows))

    def _lines(self, prediction: Prediction) -> str:
        text = prediction.text
        marked = self._marked(text, prediction.slots, 0, len(text))
        lines = self._line(prediction, prediction.intents, marked, self._notes(prediction))
        if prediction.requests and len(prediction.requests) > 1:
            for request in prediction.requests:
                marked = self._marked(text, request.slots, request.start, request.end)
                lines += "  " + self._line(request, None, marked, [])
        return lines

    def _line(
        self, answer: Prediction | SubRequest, intents: list[str] | None, marked: str, notes: list[str]
    ) -> str:
        name = printable(" + ".join(intents or [answer.intent or OUT_OF_SCOPE]))
        name = self._paint(name.ljust(self.width), fg="green" if answer.intent else "yellow", bold=True)
        if answer.negated:
            notes = [f"turns down {' and '.join(answer.negated)}", *notes]
        aside = self._paint(printable(f"  ({', '.join(notes)})"), dim=True) if notes else ""
        return f"{name}  {answer.confidence:.2f}  {marked}{aside}\n"

    def _notes(self, prediction: Prediction) -> list[str]:
        notes = [f"{question}={value}" for question, value in (prediction.labels or {}).items()]
        if self.ranking:
            notes += [f"{entry.intent} {entry.confidence:.2f}" for entry in prediction.ranking]
        notes += [f'read "{each.text}" as "{each.corrected}"' for each in prediction.corrections]
        if prediction.read is not None:
            notes.append(f"read {prediction.read:,} of {len(prediction.text):,} characters")
        if evidence := prediction.evidence:
            notes.append(f'evidence "{prediction.text[evidence.start : evidence.end][:_LONGEST_TEXT]}"')
        if self.fallback_id and prediction.model == self.fallback_id:
            notes.append("from the fallback")
        return notes

    def _marked(self, text: str, slots: list[Slot], start: int, end: int) -> str:
        """`text[start:end]`, with its slots marked as Rasa marks them: `[NYC](city: New York)`.

        A slot that overlaps the one before it adds only its own parentheses.
        """
        shown, position = [], start
        for slot in sorted(slots, key=lambda slot: (slot.start, -slot.end)):
            name = slot.name + (f"/{slot.role}" if slot.role else "")
            value = value_in_words(slot.parsed) if slot.parsed else slot.value
            if slot.start < position:
                mark = f"({name}: {value}){text[position : slot.end]}"
            else:
                mark = f"[{slot.text}]({name}{'' if value == slot.text else f': {value}'})"
            shown += [printable(text[position : slot.start]), self._paint(printable(mark), fg="cyan")]
            position = max(position, slot.end)
        stop = min(end, position + _LONGEST_TEXT)
        return "".join(shown) + printable(text[position:stop]) + ("..." if end > stop else "")

    def _paint(self, text: str, **look: Any) -> str:
        return style(text, **look) if self.coloured else text
