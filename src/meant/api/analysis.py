"""Evaluating, checking, explaining and comparing."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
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
    against: Model | str | os.PathLike[str] | None = None,
    fail_if_worse: bool = False,
    fail_under: Mapping[str, float | str] | None = None,
    reject: float | None = None,
    early: bool = False,
    report: str | os.PathLike[str] | None = None,
    endpoint: str | None = None,
    **reading: Unpack[ReadOptions],
) -> "Evaluation":
    """Scores a model on labelled examples: those marked as test data if any are, else all.

    `against` is an earlier model to compare with. `fail_if_worse` and `fail_under`, such as
    `{"accuracy": 0.9}`, fill the result's `failures`. `report` is an HTML file to write. `endpoint` is for
    an `llm` model that is given as a folder.
    """
    from meant.analysis.evaluation import answer_examples, summarise
    from meant.analysis.gates import Gates
    from meant.analysis.overlap import count_trained_on
    from meant.data import read

    gates = Gates.checked(fail_if_worse, fail_under or {}, against is not None)
    loaded = _loaded(model, endpoint)
    earlier = None if against is None else _loaded(against, endpoint)
    examples = read(data, **reading).examples
    with _reporting(report, [model, against, data]) as write_report:
        pairs = answer_examples(loaded, examples, reject, early)
        tested = [example for example, _ in pairs]
        with_slots = any(each.summary.slots for each in (loaded, earlier) if each)
        result = replace(
            summarise(pairs, with_slots), trained_on=count_trained_on(loaded, tested, "The model")
        )
        if earlier:
            from meant.analysis.changes import compare_answers

            count_trained_on(earlier, tested, "The old model")
            before = answer_examples(earlier, tested, reject, early, "The old model")
            result = replace(result, against=compare_answers(before, pairs, with_slots))
        result = replace(result, failures=gates.failures(result))
        if report and against is not None:
            from meant.analysis.changes_page import render_changes

            write_report(render_changes(result, _name(model), _name(against), _paths([data])))
        elif report:
            from meant.analysis.report import render_report
            from meant.analysis.views import build_views, describe

            views = build_views(
                loaded,
                examples,
                pairs,
                trained_on=result.trained_on,
                reject=reject,
                early=early,
                for_report=True,
            )
            write_report(render_report([describe(_name(model), loaded) | {"views": views}], _paths([data])))
    return result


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

    loaded = _loaded(model, endpoint)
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
            from meant.analysis.report import file_names, render_report

            shown = comparison.to_dict() | {"trained_on": file_names(_paths([data]))}
            tested_on = _paths([data if test is None else test])
            write_report(render_report(comparison.models, tested_on, shown))
    return comparison


def _loaded(model: Model | str | os.PathLike[str], endpoint: str | None) -> Model:
    return model if isinstance(model, Model) else load(model, endpoint=endpoint)


def _name(model: Model | str | os.PathLike[str]) -> str:
    return model.summary.method if isinstance(model, Model) else Path(model).resolve().name


def _paths(sources: Sequence[Any]) -> list[str]:
    """The files and folders among sources that may also be lists, models or data in memory."""
    named = (
        each
        for source in sources
        for each in (source if isinstance(source, list | tuple | set) else [source])
    )
    return [os.fspath(each) for each in named if isinstance(each, str | os.PathLike)]


@contextmanager
def _reporting(
    report: str | os.PathLike[str] | None, sources: Sequence[Any]
) -> Iterator[Callable[[str], object]]:
    """Opens the report before the work, so that a bad place for it shows at once."""
    if not report:
        yield lambda _page: None
        return

    from meant.data.output import replacing

    with replacing(report, inputs=_paths(sources)) as stream:
        yield stream.write
    log.info("Wrote the report to %s.", report)
