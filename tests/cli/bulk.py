"""Inputs that a careless reader or writer would change."""

import csv
import datetime
import decimal
import gzip
import json

import pyarrow
from pyarrow.parquet import write_table

AWKWARD = [
    "send 40 euros to Olivia tomorrow",
    "007",
    "NA",
    "",
    "  ",
    "=1+1",
    'my "card",\nit is gone. Block it now.',
    "où est ma carte 💳",
]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def write_numbered(path, count):
    write_csv(path, [("id", "text"), *((f"{row:07}", f"play song {row}") for row in range(count))])


def write_awkward(folder):
    rows = [{"id": f"{row:03}", "text": text, "intent": "NA"} for row, text in enumerate(AWKWARD)]
    (folder / "day=1").mkdir(parents=True)
    write_csv(folder / "a.csv", [rows[0], *(row.values() for row in rows)])
    write_csv(folder / "empty.csv", [rows[0]])
    lines = "".join(json.dumps(row | {"tags": [1, {"a": None}]}) + "\n" for row in rows)
    (folder / "b.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    (folder / "c.txt").write_text("hello\n\nbye\n")
    table = pyarrow.Table.from_pylist(rows)
    for name, value, kind in [
        ("at", datetime.datetime(2026, 1, 2), pyarrow.timestamp("ms", "UTC")),
        ("price", decimal.Decimal("1.50"), pyarrow.decimal128(5, 2)),
        ("share", float("nan"), pyarrow.float32()),
        ("shop", "a", pyarrow.dictionary(pyarrow.int8(), pyarrow.string())),
    ]:
        table = table.append_column(name, pyarrow.array([value] * (len(rows) - 1) + [None], kind))
    write_table(table, folder / "day=1" / "d.parquet", row_group_size=3)
    write_table(table.slice(0, 0), folder / "day=1" / "empty.parquet")
    (folder / "_SUCCESS").touch()


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
