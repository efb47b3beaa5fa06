"""The table of formats. To add one, write its module and give it a line here."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from meant.data.files import File


@dataclass(frozen=True)
class Format:
    """Its module has `recognises(file)` and `read(file, reading)`.

    One that is written also has `HOLDS_LEXICON`, and `write(dataset, stream, suffix)` to count its losses.
    """

    module_name: str
    suffixes: tuple[str, ...]
    """Which files of a folder to look into. A file that the user names goes by its content alone."""
    writes: tuple[str, ...] = ()

    @property
    def module(self) -> Any:
        return import_module(f"{__name__}.{self.module_name}")


_JSON = (".json",)
_YAML = (".yml", ".yaml")

# The first to recognise a file reads it, so binary formats come first and the loosest last.
FORMATS = (
    Format("xlsx", (".xlsx", ".xlsm")),
    Format("parquet", (".parquet",)),
    Format("json_lines", (".jsonl", ".ndjson", ".json"), writes=(".jsonl", ".ndjson")),
    Format("json_list", (".jsonl", ".ndjson", ".json")),
    Format("delimited", (".csv", ".tsv"), writes=(".csv", ".tsv")),
)


def format_of(file: File, formats: Iterable[Format]) -> Any:
    """The module that reads the file, or None."""
    return next((each.module for each in formats if each.module.recognises(file)), None)
