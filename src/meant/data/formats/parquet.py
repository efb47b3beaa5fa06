"""Parquet, with the `parquet` extra."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from meant.core.errors import DataError, require_extra
from meant.data.files import File, check_size
from meant.data.reading import Reading
from meant.data.records import read_records

Rows = Iterator[tuple[int, dict[str, Any]]]


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1") and b"\0" in head


def recognises(file: File) -> bool:
    return is_parquet(file.data)


def read(file: File, reading: Reading) -> None:
    read_records([(f"{file.name}:{number}", row) for number, row in rows_of(file)], reading)


def rows_of(file: File) -> Rows:
    """For callers that keep every row, so the size limit applies: repeats pack to nearly nothing."""
    size = 0
    for number, row in rows(io.BytesIO(file.data), file.name):
        size += sum(len(value) + 50 if isinstance(value, str) else 50 for value in row.values())
        check_size(size, file.name)
        yield number, row


def rows(source: Path | io.BytesIO, name: str) -> Rows:
    require_extra("parquet", f"Reading {name}")
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(source) as table:
            classes = _class_names(table.schema_arrow.metadata)
            batches = table.iter_batches(batch_size=256)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                for column, names in classes.items():
                    if isinstance(row.get(column), int):
                        row[column] = names.get(row[column], "")
                yield number, row
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise DataError(f"{name} is a damaged Parquet file ({error}). Export it again.") from None


def _class_names(metadata: dict[bytes, bytes] | None) -> dict[str, dict[int, str]]:
    """Hugging Face data sets store a class as its number, and the names in the schema. -1 is no label."""
    features = json.loads((metadata or {}).get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in features.items()
        if isinstance(feature, dict) and "names" in feature
    }
