import sys
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import meant
from meant.cli import options
from meant.cli.ray_option import Command
from meant.core.errors import UsageError, require_extra
from meant.core.progress import log, progress
from meant.core.text import counted

__all__ = ["Command", "predict"]

_PIECES_A_WORKER = 4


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
    from meant.cli import folders, pieces
    from meant.cli.results import Forms
    from meant.data.output import is_special, replacing
    from meant.runtime.costly import CostlyPredictor
    from meant.runtime.predictor import DEFAULT_TOP
    from meant.runtime.storage.folder import MANIFEST

    _check_sources(texts, source, ray)
    loaded = meant.load(model, reject=reject, endpoint=endpoint)
    loaded.request(early=early)  # refuses --early where the model cannot
    if ray is not None and loaded.predictor.remote:
        raise UsageError(
            "An llm model waits on its endpoint, and --ray would only hand its examples to the cluster. "
            "Leave --ray out: the model's concurrency setting makes requests side by side."
        )
    answer: pieces.Answer = partial(loaded.predict_many, top=top or DEFAULT_TOP, early=early)
    costly = loaded.predictor if isinstance(loaded.predictor, CostlyPredictor) else None

    folder = Path(source) if source and source != "-" and Path(source).is_dir() else None
    outputs = folders.outputs_of(folder, output, model, as_json) if folder else {source or "": output}
    # Slow answers go a few at a time, so that a failure takes few with it.
    most_rows = _PIECES_A_WORKER * costly.pace.texts * costly.pace.workers if costly else None
    inputs = pieces.Inputs(outputs, Forms.of(loaded, as_json, top or 1, early), text_column, texts, most_rows)
    if output and not folder:
        _check_writable(output, [model, *filter(None, [source])])
    if folder or ray is not None:
        inputs.check(quietly=ray is None)

    with ExitStack() as stack:
        advance = stack.enter_context(progress("Predicting", None)) if output else _no_bar
        open_output: pieces.OpenOutput = replacing
        if costly and ray is None and output and (folder or not is_special(output)):
            from meant.cli.resume import resuming, spooling

            # The manifest has a checksum of every other file of the model.
            manifest, origin = (model / MANIFEST).read_bytes(), costly.origin(endpoint)
            answers = stack.enter_context(resuming(output, (manifest, origin, top or DEFAULT_TOP, reject)))
            answer, advance = partial(answers.predict, answer, costly.pace, advance), _no_bar
            open_output = spooling
        if folder and output:
            open_output = stack.enter_context(folders.drafting(output))
        pieces.collect_seldom()
        work, stdout = partial(pieces.answered, answer), sys.stdout
        if ray is None:
            results = (work(batch) for batch in inputs.read())
        else:
            from meant.cli.cluster import connected

            stack.enter_context(connected(ray))
            from meant.cli.spread import spread

            results = spread(inputs.read, work)
        done = pieces.write(stack.enter_context(closing(results)), open_output, stdout, advance)
    if output:
        log.info("Wrote %s to %s.", counted(done, "prediction"), output)


def _check_sources(texts: list[str] | None, source: str | None, ray: str | None) -> None:
    from meant.data.output import is_special

    if ray is not None:
        path = Path(source or "-")
        if texts or source in (None, "-") or (is_special(path) and not path.is_dir()):
            raise UsageError(
                "--ray reads a file or folder, named by --input. Its address is HOST:PORT or auto."
            )
        require_extra("ray", "--ray")
    if bool(texts) == (source is not None):
        raise UsageError("Give either texts to classify or --input FILE (- for standard input).")


def _check_writable(output: Path, inputs: list[str | Path]) -> None:
    """Refuses a bad output before anything is started or paid for. Opening a pipe would end it."""
    from meant.data.output import is_special, refuse_inputs, replacing

    if output.is_dir() or not is_special(output):
        with suppress(_Rehearsal), replacing(output, inputs=inputs):
            raise _Rehearsal
    else:
        refuse_inputs(output, inputs)


class _Rehearsal(Exception):
    pass


def _no_bar(_rows: int) -> None:
    pass
