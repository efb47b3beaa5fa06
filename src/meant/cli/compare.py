from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Option

import meant
from meant.cli import options
from meant.cli.display import print_table, to_json
from meant.core.errors import MeantError
from meant.core.read_options import ReadOptions
from meant.core.text import counted, printable

if TYPE_CHECKING:
    from meant.analysis.comparison import Comparison
    from meant.analysis.result import Result

_SHARES = {
    "accuracy": "Accuracy",
    "closed_set_accuracy": "In-scope rows with the right intent ranked first",
    "macro_f1": "Macro F1",
    "rejected": "In-scope rows rejected",
    "out_of_scope_recall": "Out-of-scope recall",
    "out_of_scope_precision": "Out-of-scope precision",
    "slot_f1": "Slot F1",
}
_METHODS_A_TABLE = 3


def compare(
    data: options.Data,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Examples to test on. By default, a fifth of DATA.")
    ] = None,
    methods: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="By default fast,tfidf,embedding. Settings follow a name: finetune:epochs=2:shots=8.",
        ),
    ] = None,
    as_json: options.AsJson = False,
    report: options.Report = None,
    mlflow: Annotated[
        str | None, Option(metavar="URI", help="Log runs and models there, such as sqlite:///mlflow.db.")
    ] = None,
    encoder: options.Encoder = None,
    reject: options.Reject = None,
    labels: options.Labels = None,
    seed: options.Seed = 0,
    endpoint: options.Endpoint = None,
    **reading: Unpack[ReadOptions],
) -> None:
    """Train several methods on one split, and say which to choose."""
    comparison = meant.compare(
        data,
        test=test,
        methods=methods,
        report=report,
        mlflow=mlflow,
        encoder=encoder,
        reject=reject,
        labels=labels,
        seed=seed,
        endpoint=endpoint,
        **reading,
    )
    if as_json:
        print(to_json(comparison.to_dict()))
    elif comparison.choice:
        _print(comparison)
    if not comparison.choice:
        raise MeantError("Every method failed. The warnings above say why.")


def _print(comparison: "Comparison") -> None:
    print(
        f"Trained on {counted(comparison.training_rows, 'row')} and tested on {comparison.test_rows:,}. "
        "Brackets hold 95% intervals.\n"
    )
    finished = [result for result in comparison.results if not result.error]
    for first in range(0, len(finished), _METHODS_A_TABLE):
        results = finished[first : first + _METHODS_A_TABLE]
        columns = [_cells(result) for result in results]
        rows = [(heading, *(column[heading] for column in columns)) for heading in columns[0]]
        print_table(
            ("", *(result.method for result in results)), (row for row in rows if set(row[1:]) != {"-"})
        )
    for result in comparison.results:
        if result.error:
            print(printable(f"{result.method} failed. {result.error}"))
    print(printable(f"Choose {comparison.choice}. {comparison.reason}"))


def _cells(result: "Result") -> dict[str, str]:
    def share(figure: str) -> str:
        if (value := getattr(result, figure)) is None:
            return "-"
        interval = result.intervals.get(figure)
        return f"{value:.1%}" + (f" [{interval[0] * 100:.0f}, {interval[1] * 100:.0f}]" if interval else "")

    return {heading: share(figure) for figure, heading in _SHARES.items()} | {
        "Training": f"{result.training_seconds:,.1f} s",
        "Texts a second": f"{result.texts_per_second:,.{0 if (result.texts_per_second or 0) >= 10 else 1}f}",
        "One text": f"{result.milliseconds_a_text:,.2f} ms",
        "Size": f"{(result.size_bytes or 0) / 1e6:,.1f} MB",
    }
