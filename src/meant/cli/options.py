"""Arguments and options that several commands take."""

from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from meant.core.errors import UsageError

Data = Annotated[list[Path], Argument(metavar="DATA", help="Files or folders of examples.")]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder that meant train wrote.")]
TextColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column of texts, if its name is unusual.")
]
LabelColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column of labels, if its name is unusual.")
]
Language = Annotated[
    str | None, Option(metavar="CODE", help="The language to take from an export that has several.")
]
Layout = Annotated[
    str | None,
    Option(
        metavar="rows|groups|columns",
        help="Whether a table has a label in each row, once for each group, or above each column.",
    ),
]
Now = Annotated[
    str | None, Option(metavar="TIME", help="When the texts were said, in ISO 8601. By default, the present.")
]
Timezone = Annotated[
    str | None, Option(metavar="NAME", help="The time zone of dates and times, such as Europe/Berlin.")
]
Locale = Annotated[
    str | None, Option(metavar="CODE", help="How numbers and dates are written, such as en-GB or de.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Early = Annotated[bool, Option("--early", help="Stop reading a text once the answer is clear.")]
Seed = Annotated[int, Option(metavar="N", help="The same data and seed give the same model.")]
Encoder = Annotated[
    str | None,
    Option(
        metavar="ID_OR_FOLDER",
        help="A Hugging Face model or a folder. By default, one that suits the language.",
    ),
]
Reject = Annotated[
    float | None,
    Option(metavar="SHARE", help="The share of in-scope texts that may be rejected; 0 turns that off."),
]
Endpoint = Annotated[
    str | None,
    Option(metavar="URL", help="For an llm model: the OpenAI-compatible server that texts are sent to."),
]
Fallback = Annotated[
    Path | None, Option(metavar="MODEL", help="A second model, for the texts that the first one rejects.")
]
FallbackTimeout = Annotated[
    float | None,
    Option(metavar="SECONDS", help="How long to wait for an answer from the fallback model; 5 by default."),
]
Labels = Annotated[
    Path | None, Option(metavar="FILE", help="Label names or descriptions. A label then needs no example.")
]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write the results as a page.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the method; see meant methods.")
]


_READING = {"text_column": TextColumn, "label_column": LabelColumn, "language": Language, "layout": Layout}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command that takes `**reading` a flag for each of the ReadOptions."""
    declared = signature(command)
    own = [each for each in declared.parameters.values() if each.kind is not Parameter.VAR_KEYWORD]
    if len(own) < len(declared.parameters):
        flags = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for name, flag in _READING.items()
        ]
        command.__signature__ = declared.replace(parameters=own + flags)  # type: ignore[attr-defined]
    return command


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise UsageError(f"--set takes KEY=VALUE, and got {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs or ())
