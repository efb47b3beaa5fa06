"""`meant convert`."""

from pathlib import Path
from typing import Annotated

import typer

from meant.cli.options import Data, LabelColumn, Language, TextColumn
from meant.core.text import counted, printable


def convert(
    data: Data,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The file to write. Its ending chooses the format: .jsonl, .csv, .tsv, or .yml for Rasa.",
        ),
    ],
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    language: Language = None,
) -> None:
    """Write examples from any format as JSON Lines, CSV or Rasa YAML."""
    from meant.data import read, write
    from meant.data.output import is_special

    dataset = read(data, text_column=text_column, label_column=label_column, language=language)
    _, *lexicons = write(dataset, output, inputs=data)
    examples, intents = counted(len(dataset.examples), "example"), counted(len(dataset.intents), "intent")
    spans = counted(sum(len(example.slots) for example in dataset.examples), "span")
    lines = [f"Wrote {output} from {examples}, with {intents} and {spans}."]
    lines += [
        f"Wrote the synonyms, lookups and patterns to {path}. Give both files as DATA." for path in lexicons
    ]
    for line in lines:
        typer.echo(printable(line), err=is_special(output))
