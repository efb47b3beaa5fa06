"""Parquet results: the input's own Arrow columns, so that no type changes, and then the prediction's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from meant.bulk.formats.base import Chunk, Columns, OutputFormat
from meant.core.errors import DataError, UsageError
from meant.core.members import members_of
from meant.core.prediction import Prediction
from meant.data.formats.parquet import is_parquet
from meant.data.records import Record

if TYPE_CHECKING:
    import pyarrow

    from meant.bulk.formats.arrow_types import ArrowType

_GROUP_BYTES = 8 * 1024**2


@dataclass(frozen=True)
class Parquet(OutputFormat):
    source: str
    added: Columns

    @classmethod
    def extending(cls, source: str, added: Columns) -> "Parquet":
        if not _holds_parquet(Path(source)):
            raise UsageError(
                "predict writes Parquet only from a Parquet file. Name a .csv, .tsv or .jsonl file."
            )
        return cls(source, added)

    def render(self, rows: Sequence[Record], predictions: Sequence[Prediction]) -> Chunk:
        import pyarrow

        intents = [each.intents if self.added.multi_label else each.intent for each in predictions]
        arrays = [
            pyarrow.array(list(map(kind.fit, values)) if kind.convert else values, kind.type)
            for kind, values in zip(self._types(), [intents, *self.added.values(predictions)], strict=True)
        ]
        return Chunk(
            pyarrow.table(arrays, self.added.names([])), len(rows), self.added.truncated(predictions)
        )

    def write(self, bodies: Iterable["pyarrow.Table"], stream: TextIO) -> None:
        import pyarrow
        from pyarrow.parquet import ParquetFile, ParquetWriter

        with ParquetFile(self.source, buffer_size=2**16, pre_buffer=False) as source:
            schema = source.schema_arrow
            for name, kind in zip(self.added.names(schema.names), self._types(), strict=True):
                schema = schema.append(pyarrow.field(name, kind.type))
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

    def _types(self) -> "list[ArrowType]":
        """Fixed, so that files with no slot or no rows at all have the types of the others."""
        from meant.bulk.formats.arrow_types import arrow_type

        names = ["intents" if self.added.multi_label else "intent", *self.added.members]
        return [arrow_type(members_of(Prediction)[name].type) for name in names]


def _holds_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return is_parquet(stream.read(2**16))
