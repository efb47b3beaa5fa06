import os
import select
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import meant
from meant.cli import options
from meant.cli.results import choose_writer
from meant.core.batches import batches
from meant.core.errors import UsageError
from meant.core.progress import log, progress
from meant.core.text import counted


def predict(
    model: options.ModelFolder,
    texts: Annotated[list[str] | None, Argument(metavar="TEXT...", help="Texts to classify.")] = None,
    source: Annotated[
        str | None,
        Option(
            "--input", "-i", metavar="FILE|-", help="A table, JSON Lines or plain lines; - is standard input."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv or .tsv keeps the input's columns; else JSON Lines.",
        ),
    ] = None,
    as_json: options.AsJson = False,
    top: Annotated[
        int | None, Option(metavar="N", min=1, help="How many intents to rank; 3 by default.")
    ] = None,
    reject: options.Reject = None,
    early: options.Early = False,
    endpoint: options.Endpoint = None,
    text_column: options.TextColumn = None,
) -> None:
    """Give each text's intent and slots."""
    from meant.data.output import replacing
    from meant.data.texts import Row, Texts, open_texts
    from meant.runtime.model import DEFAULT_TOP

    if bool(texts) == (source is not None):
        raise UsageError("Give either texts to classify or --input FILE (- for standard input).")
    loaded = meant.load(model, reject=reject, endpoint=endpoint)
    done = 0
    with ExitStack() as stack:
        if source is None:
            rows = Texts((Row(text, {"text": text}) for text in texts or ()), lambda: ["text"], "text")
        else:
            rows = stack.enter_context(open_texts(source, text_column=text_column))
        stream, advance = sys.stdout, None
        if output:
            stream = stack.enter_context(replacing(output, inputs=[model, *([source] if source else [])]))
            advance = stack.enter_context(progress("Predicting", None))
        write = choose_writer(loaded, rows, stream, output, as_json, ranks=top or 1, early=early)
        for batch in batches(rows, lambda row: len(row.text), _input_pauses if source == "-" else None):
            write(
                batch, loaded.predict_many([row.text for row in batch], top=top or DEFAULT_TOP, early=early)
            )
            stream.flush()
            done += len(batch)
            if advance:
                advance(len(batch))
    if output:
        log.info("Wrote %s to %s.", counted(done, "prediction"), output)


def _input_pauses() -> bool:
    """A person or a program on standard input may be waiting for the answers so far."""
    return sys.stdin.isatty() or (os.name == "posix" and not select.select([sys.stdin], [], [], 0)[0])
