"""`meant convert`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from meant.cli.options import Data
from meant.core.read_options import ReadOptions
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
    **reading: Unpack[ReadOptions],
) -> None:
    """Write examples from any format as JSON Lines, CSV or Rasa YAML."""
    from meant.data import read, write
    from meant.data.output import is_special

    dataset = read(data, **reading)
    _, *lexicons = write(dataset, output, inputs=data)
    examples, intents = counted(len(dataset.examples), "example"), counted(len(dataset.intents), "intent")
    spans = counted(sum(len(example.slots) for example in dataset.examples), "span")
    lines = [f"Wrote {output} from {examples}, with {intents} and {spans}."]
    lines += [
        f"Wrote the lookups and other slot settings to {path}. Give both files as DATA." for path in lexicons
    ]
    for line in lines:
        typer.echo(printable(line), err=is_special(output))
