"""Parquet, with the `parquet` extra."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from meant.core.errors import DataError, require_extra
from meant.core.limits import MAX_FILE_BYTES
from meant.data.cells import decoded
from meant.data.files import BYTES_A_CELL, File, check_size
from meant.data.reading import Reading
from meant.data.records import read_records

Rows = Iterator[tuple[int, dict[str, Any]]]

_BATCH_ROWS = 256


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1") and b"\0" in head


def recognises(file: File) -> bool:
    return is_parquet(file.data)


def read(file: File, reading: Reading) -> None:
    read_records([(f"{file.name}:{number}", row) for number, row in rows_of(file)], reading, is_table=True)


def rows_of(file: File) -> Rows:
    """For callers that keep every row, so the size limit applies: repeats pack to nearly nothing."""
    size = 0
    for number, row in rows(io.BytesIO(file.data), file.name, kept=True):
        size += sum(len(value) for value in row.values() if isinstance(value, str | bytes))
        check_size(size, file.name)
        yield number, row


def rows(source: Path | io.BytesIO, name: str, *, kept: bool = False) -> Rows:
    require_extra("parquet", f"Reading {name}")
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(source, buffer_size=2**16, pre_buffer=False) as table:
            sizes = _unpacked_sizes(table.metadata)
            check_size(sum(sizes) if kept else 0, name)
            # A value is stored once however many rows repeat it, so any row may be as large as its group.
            batch_size = min(_BATCH_ROWS, 1 + MAX_FILE_BYTES // max([1, *sizes]))
            classes = _class_names(table.schema_arrow.metadata)
            batches = table.iter_batches(batch_size, use_threads=False)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                for column in classes.keys() & row.keys():
                    row[column] = _named(row[column], classes[column])
                yield number, row
    except DataError:
        raise
    except (ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise DataError(f"{name} is a damaged Parquet file ({error}). Export it again.") from None


def _unpacked_sizes(metadata: Any) -> list[int]:
    """Of each group of rows."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [group.total_byte_size + BYTES_A_CELL * group.num_rows * group.num_columns for group in groups]


def _named(value: Any, names: dict[int, str]) -> Any:
    if isinstance(value, list):
        return [_named(each, names) for each in value]
    return names.get(value, "") if isinstance(value, int) else value


def _class_names(metadata: dict[bytes, bytes] | None) -> dict[str, dict[int, str]]:
    """Hugging Face data sets store a class as its number, and the names in the schema. -1 is no label."""
    classes = {}
    match decoded((metadata or {}).get(b"huggingface", b"").decode()):
        case {"info": {"features": dict(features)}}:
            for column, feature in features.items():
                match feature:
                    case (
                        {"names": list(names)}
                        | {"feature": {"names": list(names)}}
                        | [{"names": list(names)}]
                    ):
                        classes[column] = dict(enumerate(names))
    return classes
