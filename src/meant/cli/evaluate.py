from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

import meant
from meant.cli import options
from meant.cli.display import percent, print_table, to_json
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.read_options import ReadOptions

if TYPE_CHECKING:
    from meant.analysis.evaluation import Evaluation
    from meant.core.metrics import Tally


def evaluate(
    model: options.ModelFolder,
    data: options.Data,
    as_json: options.AsJson = False,
    report: options.Report = None,
    reject: options.Reject = None,
    early: options.Early = False,
    endpoint: options.Endpoint = None,
    **reading: Unpack[ReadOptions],
) -> None:
    """Score a model on labelled examples."""
    result = meant.evaluate(
        model,
        data,
        reject=reject,
        early=early,
        report=report,
        endpoint=endpoint,
        **reading,
    )
    if as_json:
        print(to_json(result.to_dict()))
        return
    _print_tallies("Intent", result.per_intent)
    if result.slots:
        _print_tallies("Slot", result.slots.per_slot)
    if result.confusions:
        print_table(
            ("Commonest confusions", "Taken for", "Rows"),
            (
                (each.expected or OUT_OF_SCOPE, each.predicted or OUT_OF_SCOPE, f"{each.count:,}")
                for each in result.confusions
            ),
            text_columns=2,
        )
    print_table(("", ""), _headlines(result))


def _print_tallies(heading: str, tallies: Mapping[str, "Tally"]) -> None:
    print_table(
        (heading, "Precision", "Recall", "F1", "Rows"),
        (
            (name, percent(each.precision), percent(each.recall), percent(each.f1), f"{each.support:,}")
            for name, each in sorted(tallies.items(), key=lambda item: -item[1].f1)
        ),
    )


def _headlines(result: "Evaluation") -> list[tuple[str, str]]:
    nulls, slots = result.out_of_scope, result.slots
    shares = {
        "Accuracy": result.accuracy,
        "Accuracy on in-scope rows": result.in_scope_accuracy if nulls else None,
        "Accuracy with nothing rejected": result.closed_set_accuracy,
        "Macro F1": result.macro_f1,
        "Micro F1": result.micro_f1,
        "In-scope rows turned away": result.rejected,
        "Out-of-scope precision": nulls.precision if nulls else None,
        "Out-of-scope recall": nulls.recall if nulls else None,
        "Slot precision": slots.precision if slots else None,
        "Slot recall": slots.recall if slots else None,
        "Slot F1": slots.f1 if slots else None,
        "Whole sentence right": slots.sentence_accuracy if slots else None,
        **{f"Accuracy on {question}": share for question, share in (result.questions or {}).items()},
        "Share of the text read": result.share_read,
    }
    rows = [("Examples", f"{result.examples:,}")]
    rows += [(name, percent(share)) for name, share in shares.items() if share is not None]
    if result.calibration_error is not None:
        rows.append(("Calibration error", f"{result.calibration_error:.3f}"))
    return rows
