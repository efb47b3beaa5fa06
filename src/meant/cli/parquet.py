"""Parquet results: the input's own Arrow columns, so that no type changes, and then the prediction's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from meant.cli.results import Form, Piece, added_names, member_columns, unshown_cuts
from meant.core.errors import DataError, UsageError
from meant.core.prediction import Prediction
from meant.data.formats.parquet import is_parquet
from meant.data.records import Record

if TYPE_CHECKING:
    import pyarrow

_GROUP_BYTES = 8 * 1024**2


@dataclass(frozen=True)
class Parquet(Form):
    source: str
    members: list[str]
    multi_label: bool

    @classmethod
    def extending(cls, source: str, members: list[str], multi_label: bool) -> "Parquet":
        if not _holds_parquet(Path(source)):
            raise UsageError(
                "predict writes Parquet only from a Parquet file. Name a .csv, .tsv or .jsonl file."
            )
        return cls(source, members, multi_label)

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Piece:
        import pyarrow

        intents = [each.intents if self.multi_label else each.intent for each in predictions]
        columns = [intents, *member_columns(predictions, self.members)]
        body = pyarrow.table(columns, schema=self._schema())
        return Piece(body, len(rows), unshown_cuts(predictions, self.members))

    def write(self, bodies: Iterable["pyarrow.Table"], stream: TextIO) -> None:
        import pyarrow
        from pyarrow.parquet import ParquetFile, ParquetWriter

        with ParquetFile(self.source, buffer_size=2**16, pre_buffer=False) as source:
            schema = source.schema_arrow
            for name, field in zip(added_names(self.members, schema.names), self._schema(), strict=True):
                schema = schema.append(field.with_name(name))
            with ParquetWriter(stream.buffer, schema) as writer:
                group: list[pyarrow.Table] = []
                size = 0
                for given, found in self._side_by_side(source.iter_batches(256, use_threads=False), bodies):
                    group.append(pyarrow.table([*given.columns, *found.columns], schema=schema))
                    size += group[-1].nbytes
                    if size >= _GROUP_BYTES:
                        writer.write_table(pyarrow.concat_tables(group))
                        group, size = [], 0
                if group:
                    writer.write_table(pyarrow.concat_tables(group))

    def _side_by_side(
        self, batches: Iterator["pyarrow.RecordBatch"], bodies: Iterable["pyarrow.Table"]
    ) -> Iterator[tuple["pyarrow.Table", "pyarrow.Table"]]:
        """Each body, after as many rows of the input."""
        import pyarrow

        changed = DataError(f"{self.source} changed while it was read. Run the command again.")
        waiting: list[pyarrow.RecordBatch] = []
        for body in bodies:
            while sum(map(len, waiting)) < len(body):
                if (batch := next(batches, None)) is None:
                    raise changed
                waiting.append(batch)
            given = pyarrow.Table.from_batches(waiting)
            waiting = given.slice(len(body)).to_batches()
            yield given.slice(0, len(body)), body
        if any(map(len, waiting)) or any(map(len, batches)):
            raise changed

    def _schema(self) -> "pyarrow.Schema":
        """Fixed, so that files with no slot or no rows at all have the types of the others."""
        from pyarrow import float64, int64, list_, map_, schema, string, struct

        text, share, span = string(), float64(), {"start": int64(), "end": int64()}
        slot = {"name": text, **span, "text": text, "value": text, "confidence": share}
        evidence = span | {"words": list_(struct(span | {"text": text, "weight": share}))}
        types = {
            "intent": list_(text) if self.multi_label else text,
            "confidence": share,
            "ranking": list_(struct({"intent": text, "confidence": share})),
            "slots": list_(struct(slot | dict.fromkeys(("entity", "role", "group"), text))),
            "labels": map_(text, text),
            "read": int64(),
            "evidence": struct(evidence | {"questions": map_(text, struct(evidence))}),
        }
        return schema({name: types[name] for name in ("intent", *self.members)})


def _holds_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return is_parquet(stream.read(2**16))
