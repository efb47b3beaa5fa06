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
    is_table: bool = False
    """Its rows may lack a label or a text, so `--input` and `--labels` go by its columns.

    Of any other format they take the texts and the intents of the examples.
    """

    @property
    def module(self) -> Any:
        return import_module(f"{__name__}.{self.module_name}")


_JSON = (".json",)
_YAML = (".yml", ".yaml")

# The first to recognise a file reads it, so binary formats come first and the loosest last.
FORMATS = (
    Format("xlsx", (".xlsx", ".xlsm"), is_table=True),
    Format("parquet", (".parquet",), is_table=True),
    Format("seq_in", (".in",)),
    Format("json_lines", (".jsonl", ".ndjson", ".json"), writes=(".jsonl", ".ndjson"), is_table=True),
    Format("dialogflow_cx", _JSON),
    Format("dialogflow", _JSON),
    Format("rasa_json", _JSON),
    Format("luis", _JSON),
    Format("clu", _JSON),
    Format("alexa", _JSON),
    Format("lex", _JSON),
    Format("watson", _JSON),
    Format("wit", _JSON),
    Format("snips_json", _JSON),
    Format("rasa_yaml", _YAML, writes=_YAML),
    Format("snips_yaml", _YAML),
    Format("rasa_config", _YAML),
    Format("home_assistant", _YAML),
    Format("lexicon", _YAML),
    Format("label_lists", _JSON + _YAML),
    Format("json_list", _JSON + _YAML, is_table=True),
    Format("rasa_markdown", (".md",)),
    Format("lu", (".lu",)),
    Format("fasttext", (".txt", ".ft", ".train", ".valid", ".test")),
    Format("conll", (".conll", ".bio", ".iob", ".txt", ".tsv")),
    Format("delimited", (".csv", ".tsv"), writes=(".csv", ".tsv"), is_table=True),
)


def format_of(file: File, formats: Iterable[Format]) -> Any:
    """The module that reads the file, or None."""
    return next((each.module for each in formats if each.module.recognises(file)), None)
