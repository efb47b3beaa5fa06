from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Exit, Option, echo

import meant
from meant.cli import options
from meant.cli.display import percent, print_table, to_json
from meant.core.dataset import is_out_of_scope_name
from meant.core.errors import UsageError
from meant.core.read_options import ReadOptions
from meant.core.text import printable

if TYPE_CHECKING:
    from meant.analysis.changes import Changes, Difference
    from meant.analysis.evaluation import Evaluation
    from meant.analysis.slot_figures import ShownSpan, SlotMistake
    from meant.core.metrics import Tally

_SHOWN = 10
_CHARACTERS_SHOWN = 80


def evaluate(
    model: options.ModelFolder,
    data: options.Data,
    against: Annotated[
        Path | None, Option(metavar="MODEL", help="An older model. Lists what was fixed and what broke.")
    ] = None,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit with 1 if it is worse than --against by more than noise.")
    ] = False,
    fail_under: Annotated[
        list[str] | None,
        Option(metavar="METRIC=VALUE", help="Exit with 1 if a figure is lower, as in accuracy=0.9."),
    ] = None,
    as_json: options.AsJson = False,
    report: options.Report = None,
    reject: options.Reject = None,
    early: options.Early = False,
    endpoint: options.Endpoint = None,
    **reading: Unpack[ReadOptions],
) -> None:
    """Score a model on labelled examples, or compare it with an older one."""
    result = meant.evaluate(
        model,
        data,
        against=against,
        fail_if_worse=fail_if_worse,
        fail_under=_floors(fail_under or ()),
        reject=reject,
        early=early,
        report=report,
        endpoint=endpoint,
        **reading,
    )
    if as_json:
        print(to_json(result.to_dict()))
    elif result.against:
        _print_changes(result.against)
    else:
        _print_figures(result)
    for failure in result.failures:
        echo(f"Failed: {printable(failure)}", err=True)
    if result.failures:
        raise Exit(1)


def _floors(pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise UsageError(f"--fail-under takes METRIC=VALUE, such as accuracy=0.9, and got {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


def _print_figures(result: "Evaluation") -> None:
    _print_tallies("Intent", result.per_intent)
    if result.slots:
        _print_tallies("Slot", result.slots.per_slot)
        _print_slot_mistakes(result.slots.mistakes)
    confusions = [
        (_shown(each.expected), _shown(each.predicted), f"{each.count:,}") for each in result.confusions
    ]
    _print_some(("Commonest confusions", "Taken for", "Rows"), confusions, 2)
    print_table(("", ""), _headlines(result))
    if own := next(filter(is_out_of_scope_name, result.per_intent), None):
        print(
            printable(
                f"{own} is an intent of yours, and is scored like any other. It is not null, which the model "
                "answers when it rejects a text. The rejected and out-of-scope figures count only null."
            )
        )


def _print_tallies(heading: str, tallies: Mapping[str, "Tally"]) -> None:
    print_table(
        (heading, "Precision", "Recall", "F1", "Rows"),
        (
            (name, percent(each.precision), percent(each.recall), percent(each.f1), f"{each.support:,}")
            for name, each in sorted(tallies.items(), key=lambda item: -item[1].f1)
        ),
    )


def _print_slot_mistakes(mistakes: Sequence["SlotMistake"]) -> None:
    def cell(span: "ShownSpan | None", with_value: bool) -> str:
        return "no slot" if span is None else f"{span} as {to_json(span.parsed)}" if with_value else str(span)

    rows = [
        (
            each.text[:_CHARACTERS_SHOWN],
            *(cell(span, each.kind == "wrong-value") for span in (each.expected, each.found)),
        )
        for each in mistakes
    ]
    _print_some(("Slot mistakes", "Expected", "Found"), rows, 3)


def _headlines(result: "Evaluation") -> list[tuple[str, str]]:
    from meant.analysis.gates import METRICS, metrics_of

    shares: dict[str, float | None] = {
        METRICS[name].title: share
        for name, share in metrics_of(result).items()
        if name != "in_scope_accuracy" or result.out_of_scope  # or it repeats the accuracy
    }
    shares["In-scope rows rejected"] = result.rejected
    shares |= {f"Accuracy on {question}": share for question, share in (result.questions or {}).items()}
    shares["Share of the text read"] = result.share_read
    rows = [("Examples", f"{result.examples:,}")]
    rows += [(name, percent(share)) for name, share in shares.items() if share is not None]
    if result.calibration_error is not None:
        rows.append(("Calibration error of the answers given", f"{result.calibration_error:.3f}"))
    return rows


def _print_changes(changes: "Changes") -> None:
    from meant.analysis.gates import METRICS

    _print_difference("Intent", changes.intents)
    if changes.slots:
        _print_difference("Slot", changes.slots)
    figures = (
        (METRICS[name].title, percent(changes.old[name]), percent(new)) for name, new in changes.new.items()
    )
    print_table(("", "Old", "New"), figures)
    print(printable(changes.reason))


def _print_difference(noun: str, difference: "Difference") -> None:
    for outcome, changes in (("fixed", difference.fixed), ("broken", difference.broken)):
        rows = [
            (each.text[:_CHARACTERS_SHOWN], *map(_shown, (each.expected, each.old, each.new)))
            for each in changes
        ]
        _print_some((f"{noun}s {outcome}", "Expected", "Old model", "New model"), rows, 4)
    shifts = [
        (_shown(each.name), f"{each.rows:,}", f"{each.fixed:,}", f"{each.broken:,}")
        for each in difference.shifts
    ]
    if shifts:
        print_table((noun, "Rows", "Fixed", "Broken"), shifts)


def _print_some(headings: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> None:
    if rows:
        print_table(headings, rows[:_SHOWN], text_columns)
    if len(rows) > _SHOWN:
        print(f"And {len(rows) - _SHOWN:,} more. --json lists all.\n")


def _shown(intent: str | None) -> str:
    from meant.analysis.evaluation import NULL_INTENT

    return intent or NULL_INTENT
