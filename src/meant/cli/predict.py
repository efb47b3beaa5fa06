import os
import select
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import meant
from meant.cli import options
from meant.cli.results import choose_writer
from meant.core.batches import batches
from meant.core.errors import UsageError
from meant.core.prediction import Prediction
from meant.core.progress import log, progress
from meant.core.text import counted

_Answer = Callable[[list[str]], list[Prediction]]

_PIECES_A_WORKER = 4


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
    from meant.data.output import is_special, replacing
    from meant.data.texts import Row, Texts, open_texts
    from meant.runtime.costly import CostlyPredictor
    from meant.runtime.folder import MANIFEST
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
        predict_many = partial(loaded.predict_many, top=top or DEFAULT_TOP, early=early)
        answer: _Answer = predict_many
        inputs: list[str | Path] = [model, *([source] if source else [])]
        due = _input_pauses if source == "-" else None
        stream = sys.stdout
        costly = loaded.predictor if isinstance(loaded.predictor, CostlyPredictor) else None
        if costly and output and not is_special(output):
            from meant.cli.resume import resuming

            # The manifest has a checksum of every other file of the model.
            circumstances = (
                (model / MANIFEST).read_bytes(),
                costly.origin(endpoint),
                top or DEFAULT_TOP,
                reject,
            )
            stream, answers = stack.enter_context(resuming(output, inputs, circumstances))
            advance = stack.enter_context(progress("Predicting", None))
            answer = partial(answers.predict, predict=predict_many, pace=costly.pace, advance=advance)
        else:
            if output:
                stream = stack.enter_context(replacing(output, inputs=inputs))
                answer = _advancing(answer, stack.enter_context(progress("Predicting", None)))
            if costly:
                due = _every(_PIECES_A_WORKER * costly.pace.texts * costly.pace.workers, due)
        write = choose_writer(loaded, rows, stream, output, as_json, ranks=top or 1, early=early)
        for batch in batches(rows, lambda row: len(row.text), due):
            write(batch, answer([row.text for row in batch]))
            stream.flush()
            done += len(batch)
    if output:
        log.info("Wrote %s to %s.", counted(done, "prediction"), output)


def _input_pauses() -> bool:
    """A person or a program on standard input may be waiting for the answers so far."""
    return sys.stdin.isatty() or (os.name == "posix" and not select.select([sys.stdin], [], [], 0)[0])


def _every(texts: int, due: Callable[[], bool] | None) -> Callable[[], bool]:
    """Slow answers are shown a few at a time, so that a failure takes few with it."""
    seen = count(1)
    return lambda: next(seen) % texts == 0 or bool(due and due())


def _advancing(answer: _Answer, advance: Callable[[int], None]) -> _Answer:
    def advancing(texts: list[str]) -> list[Prediction]:
        predictions = answer(texts)
        advance(len(texts))
        return predictions

    return advancing
