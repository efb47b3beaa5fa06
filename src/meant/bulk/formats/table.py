"""CSV and TSV: the input's columns, and then the prediction's, with nested values as JSON."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

from meant.bulk.formats.base import Chunk, Columns, OutputFormat
from meant.core.prediction import Prediction
from meant.data.cells import intent_cell
from meant.data.output import TableWriter
from meant.data.records import Record


@dataclass(frozen=True)
class Table(OutputFormat):
    given: list[str]
    added: Columns
    suffix: str
    keeps_columns = True

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Chunk:
        cells = [[row.get(column) for row in rows] for column in self.given]
        cells.append([intent_cell(each.intents or each.intent) for each in predictions])
        for values in self.added.values(predictions):
            # Most cells are one of these two, which need no encoder.
            cells.append(["" if value is None else "[]" if value == [] else value for value in values])
        return Chunk(self._delimited(zip(*cells, strict=True)), len(rows), self.added.truncated(predictions))

    def write(self, bodies: Iterable[str], stream: TextIO) -> None:
        stream.write(self._delimited([[*self.given, *self.added.names(self.given)]]))
        super().write(bodies, stream)

    def _delimited(self, rows: Iterable[Sequence[Any]]) -> str:
        text = io.StringIO(newline="")
        first, *others = rows
        write = TableWriter(text, first, self.suffix).write
        for cells in others:
            write(cells)
        return text.getvalue()
