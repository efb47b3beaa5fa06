from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import meant
from meant.cli import options
from meant.core.text import counted, printable

Traffic = Annotated[
    list[Path],
    Argument(metavar="TRAFFIC", help="Files or folders of texts, or the log that meant serve --log wrote."),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same traffic and seed give the same result.")]


def review(
    model: options.ModelFolder,
    traffic: Traffic,
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="FILE", help="The file to label: .csv, .tsv, .jsonl, or .yml for Rasa."
        ),
    ],
    pick: Annotated[int, Option(metavar="N", help="How many texts to pick.")] = 50,
    exclude: Annotated[
        list[Path] | None,
        Option(metavar="DATA", help="Labelled examples whose texts are never picked, such as the test set."),
    ] = None,
    text_column: options.TextColumn = None,
    endpoint: options.Endpoint = None,
    seed: Seed = 0,
) -> None:
    """Pick the texts that are most worth labelling, each with a suggested intent."""
    from meant.data.files import suffix_of
    from meant.data.output import is_special
    from meant.traffic.writing import YAML_SUFFIXES

    rows = meant.review(
        model,
        traffic,
        pick=pick,
        output=output,
        exclude=exclude or None,
        text_column=text_column,
        endpoint=endpoint,
        seed=seed,
    )
    if not rows:
        echo(printable(f"There is nothing to label, so {output} was not written."), err=is_special(output))
        return
    step = (
        "Remove the # before each text that is under the right intent"
        if suffix_of(output) in YAML_SUFFIXES
        else "Fill in the intent of each row, or out-of-scope"
    )
    lines = (
        f"Wrote {counted(len(rows), 'text')} to {output}.",
        f"{step}. Training skips the rows that you leave.",
    )
    echo("\n".join(map(printable, lines)), err=is_special(output))
