"""Evaluating, checking, explaining and comparing."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from meant.api.loading import load
from meant.core.progress import log
from meant.core.read_options import ReadOptions
from meant.runtime.model import Model

if TYPE_CHECKING:
    from meant.analysis.checking import DataCheck
    from meant.analysis.comparison import Comparison
    from meant.analysis.evaluation import Evaluation
    from meant.analysis.explanation import Explanation
    from meant.data import Source


def evaluate(
    model: Model | str | os.PathLike[str],
    data: "Source",
    *,
    reject: float | None = None,
    early: bool = False,
    report: str | os.PathLike[str] | None = None,
    endpoint: str | None = None,
    **reading: Unpack[ReadOptions],
) -> "Evaluation":
    """Scores a model on labelled examples: those marked as test data if any are, else all.

    `report` is an HTML file to write. `endpoint` is for an `llm` model that is given as a folder.
    """
    from meant.analysis.evaluation import answer_examples, summarise
    from meant.data import read

    loaded = model if isinstance(model, Model) else load(model, endpoint=endpoint)
    examples = read(data, **reading).examples
    with _reporting(report, [model, data]) as write_report:
        pairs = answer_examples(loaded, examples, reject, early)
        if report:
            from meant.analysis.views import build_views, describe

            name = loaded.summary.method if isinstance(model, Model) else Path(model).resolve().name
            shown = describe(name, loaded) | {"views": build_views(loaded, examples, pairs, early)}
            write_report({"models": [shown if reject is None else shown | {"reject": reject}]})
    return summarise(pairs, bool(loaded.summary.slots))


def check(
    data: "Source",
    *,
    encoder: str | os.PathLike[str] | None = None,
    **reading: Unpack[ReadOptions],
) -> "DataCheck":
    """Finds what in the data will hurt a model, each with its place."""
    from meant.analysis.checking import check_data
    from meant.data import read

    dataset = read(data, keep_bad_spans=True, **reading)
    return check_data(dataset, None if encoder is None else os.fspath(encoder))


def explain(
    model: Model | str | os.PathLike[str],
    text: str,
    *,
    data: "Source | None" = None,
    reject: float | None = None,
    endpoint: str | None = None,
    **reading: Unpack[ReadOptions],
) -> "Explanation":
    """The prediction for a text, the words that moved it most, and the examples of `data` nearest to it."""
    from meant.analysis.explanation import explain_text
    from meant.analysis.neighbours import Neighbours
    from meant.data import read

    loaded = model if isinstance(model, Model) else load(model, endpoint=endpoint)
    if data is None:
        return explain_text(loaded, text, None, reject)
    examples = read(data, **reading).examples
    return explain_text(loaded, text, Neighbours.among_training(loaded, examples), reject)


def compare(
    data: "Source",
    *,
    test: "Source | None" = None,
    methods: str | Sequence[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    mlflow: str | None = None,
    encoder: str | os.PathLike[str] | None = None,
    reject: float | None = None,
    labels: Any = None,
    seed: int = 0,
    endpoint: str | None = None,
    **reading: Unpack[ReadOptions],
) -> "Comparison":
    """Trains and tests several methods on one split. The keywords mirror the flags of `meant compare`."""
    from meant.analysis.comparison import Contest
    from meant.analysis.entries import parse_entries
    from meant.analysis.splitting import split_examples
    from meant.analysis.tracking import Tracker
    from meant.data import read
    from meant.data.labels import read_labels

    entries = parse_entries(methods, None if encoder is None else os.fspath(encoder), reject, seed)
    dataset = read(data, **reading)
    learned, tested = split_examples(
        dataset.examples, None if test is None else read(test, **reading).examples, seed
    )
    contest = Contest(
        dataset.with_examples(learned), tested, {} if labels is None else read_labels(labels), seed, endpoint
    )
    with _reporting(report, [data, test, labels, encoder]) as write_report:
        comparison = contest.compare(entries, bool(report), Tracker(mlflow).record if mlflow else None)
        if report:
            write_report({"comparison": comparison.to_dict(), "models": comparison.models})
    return comparison


@contextmanager
def _reporting(
    report: str | os.PathLike[str] | None, sources: Sequence[Any]
) -> Iterator[Callable[[dict[str, Any]], object]]:
    """Opens the report before the work, so that a bad place for it shows at once."""
    if not report:
        yield lambda _content: None
        return

    from meant.analysis.report import render_page
    from meant.data.output import replacing

    named = [
        each
        for source in sources
        for each in (source if isinstance(source, list | tuple | set) else [source])
    ]
    with replacing(report, inputs=[each for each in named if isinstance(each, str | os.PathLike)]) as stream:
        yield lambda content: stream.write(render_page({"kind": "report", **content}))
    log.info("Wrote the report to %s.", report)
