from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import meant
from meant.cli import options
from meant.cli.display import stdout_is_utf8
from meant.cli.ray_option import Command
from meant.core.context import Context
from meant.core.errors import UsageError

__all__ = ["Command", "predict"]


def predict(
    model: options.ModelFolder,
    texts: Annotated[list[str] | None, Argument(metavar="TEXT...", help="Texts to classify.")] = None,
    source: Annotated[
        str | None,
        Option(
            "--input",
            "-i",
            metavar="FILE|DIR|-",
            help="A table, JSON Lines or plain lines, or a folder of them; - is standard input.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE|DIR",
            help="A .csv, .tsv or .parquet file, else JSON Lines; for a folder of inputs, a new folder.",
        ),
    ] = None,
    as_json: options.AsJson = False,
    top: Annotated[
        int | None, Option(metavar="N", min=1, help="How many intents to rank; 3 by default.")
    ] = None,
    reject: options.Reject = None,
    early: options.Early = False,
    split: Annotated[bool, Option("--split", help="List each request in a text that has several.")] = False,
    now: options.Now = None,
    timezone: options.Timezone = None,
    locale: options.Locale = None,
    expect: Annotated[
        list[str] | None, Option(metavar="SLOT", help="A slot that the bot has just asked for. Repeatable.")
    ] = None,
    fallback: options.Fallback = None,
    fallback_timeout: options.FallbackTimeout = None,
    endpoint: options.Endpoint = None,
    text_column: options.TextColumn = None,
    ray: Annotated[
        str | None,
        Option(
            metavar="[ADDRESS]",
            help="Spread the work over a Ray cluster: HOST:PORT or auto. With no address, over this machine.",
        ),
    ] = None,
) -> None:
    """Give each text's intent and slots."""
    from meant.bulk.formats.json_lines import JsonLines
    from meant.bulk.job import Job
    from meant.bulk.options import PredictOptions
    from meant.cli.lines import Lines

    if bool(texts) == (source is not None):
        hint = "" if ray is None else " The address after --ray is HOST:PORT or auto."
        raise UsageError(f"Give either texts to classify or --input FILE (- for standard input).{hint}")
    if fallback_timeout is not None and fallback is None:
        raise UsageError("--fallback-timeout needs --fallback MODEL.")
    context = Context.of(
        {"now": now, "timezone": timezone, "locale": locale, "expected_slots": expect or None}
    )
    loaded = meant.load(model, endpoint=endpoint, fallback=fallback, fallback_timeout=fallback_timeout)
    Job(
        loaded,
        texts or str(source),
        output,
        PredictOptions(top, reject, early, split, context),
        as_json,
        text_column,
        ray,
        JsonLines(ascii_only=not stdout_is_utf8()) if as_json else Lines.of(loaded, (top or 1) > 1),
    ).run()
