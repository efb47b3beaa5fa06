from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

import meant
from meant.cli import options
from meant.cli.display import to_json
from meant.cli.review import Seed, Traffic
from meant.core.text import counted, printable

if TYPE_CHECKING:
    from meant.traffic.discovery import Discovery, Group

_GROUPS_SHOWN = 20
_EXAMPLES_SHOWN = 3
_CHARACTERS_SHOWN = 100


def discover(
    traffic: Traffic,
    model: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="Leave out the texts that this model already serves."),
    ] = None,
    groups: Annotated[
        int | None,
        Option(metavar="N", help="How many groups to make. By default it is chosen, and noise is left out."),
    ] = None,
    as_json: options.AsJson = False,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="Write the groups as examples: .csv, .tsv, .jsonl or .yml."
        ),
    ] = None,
    encoder: options.Encoder = None,
    text_column: options.TextColumn = None,
    endpoint: Annotated[
        str | None,
        Option(
            metavar="URL", help="An OpenAI-compatible server. It is sent five texts a group, and names it."
        ),
    ] = None,
    llm: Annotated[
        str | None, Option(metavar="NAME", help="The language model to use there, if it has several.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Group raw texts into candidate intents."""
    from meant.data.output import is_special

    result = meant.discover(
        traffic,
        model=model,
        groups=groups,
        output=output,
        encoder=encoder,
        text_column=text_column,
        endpoint=endpoint,
        llm=llm,
        seed=seed,
    )
    is_piped = output is not None and is_special(output)
    if as_json:
        print(to_json(result.to_dict()))
    elif not is_piped:
        for group in result.groups[:_GROUPS_SHOWN]:
            _print_group(group)
    lines = [_summary(result, bool(model))]
    if not as_json and len(result.groups) > _GROUPS_SHOWN:
        lines.append(f"The first {_GROUPS_SHOWN} are shown. --json and --output give all.")
    if output and result.groups:
        lines.append(f"Wrote them to {output}. Rename, merge or delete groups there, and then train on it.")
    echo("\n".join(map(printable, lines)), err=as_json or is_piped)


def _print_group(group: "Group") -> None:
    nearest = f", nearest to {group.nearest_intent}" if group.nearest_intent else ""
    lines = [
        f"{group.name}: {counted(group.size, 'row')}{nearest}",
        f"  Keywords: {', '.join(group.keywords)}",
    ]
    lines += [f"  - {text[:_CHARACTERS_SHOWN]}" for text in group.examples[:_EXAMPLES_SHOWN]]
    print("\n".join(map(printable, lines)), end="\n\n")


def _summary(result: "Discovery", with_model: bool) -> str:
    rows = counted(result.rows, "row")
    if not result.rows:
        return "The traffic is empty."
    if not result.groups:
        texts = "texts that the model does not serve" if with_model else "texts"
        return f"Found nothing new in {rows}: no three {texts} are alike."
    grouped = sum(group.size for group in result.groups)
    return f"Found {counted(len(result.groups), 'group')}, with {grouped:,} of {rows}."
