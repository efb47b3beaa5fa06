import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import meant
from meant.cli import options
from meant.core.text import counted, printable
from meant.methods.table import DEFAULT_METHOD, NAMES

if TYPE_CHECKING:
    from meant.runtime.model import Model

_NAMES_SHOWN = 5


def train(
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The folder to save the model in.")
    ],
    data: Annotated[
        list[Path] | None, Argument(metavar="DATA...", help="Files or folders of examples.")
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(NAMES)}.")] = DEFAULT_METHOD,
    encoder: options.Encoder = None,
    reject: options.Reject = None,
    dev: Annotated[Path | None, Option(metavar="FILE", help="Examples to tune on, and not to learn.")] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Label names or descriptions; examples are then optional.")
    ] = None,
    unlabelled: Annotated[Path | None, Option(metavar="FILE", help="Raw texts to adapt to.")] = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    language: options.Language = None,
) -> None:
    """Train a model on examples, on label names, or on both."""
    from meant.runtime.folder import check_replaceable

    started = time.perf_counter()
    check_replaceable(output)
    model = meant.train(
        data or None,
        method=method,
        encoder=encoder,
        reject=reject,
        dev=dev,
        seed=seed,
        settings=options.parse_settings(settings),
        labels=labels,
        unlabelled=unlabelled,
        text_column=text_column,
        label_column=label_column,
        language=language,
    )
    model.save(output)
    lines = [
        f"Saved a {method} model in {output}, after {time.perf_counter() - started:.1f} s.",
        *_report(model),
    ]
    print("\n".join(map(printable, lines)))


def _report(model: "Model") -> list[str]:
    summary, estimate = model.summary, model.summary.estimate
    learned = f"Learned {counted(len(model.intents), 'intent')}"
    if summary.slots:
        learned += f" and {counted(len(summary.slots), 'slot')}"
    learned += (
        f" from {counted(summary.examples, 'example')}" if summary.examples else " from the labels alone"
    )
    if summary.out_of_scope_examples:
        learned += f", {summary.out_of_scope_examples:,} of them out of scope"
    lines = [learned + (f", on {summary.encoder}." if summary.encoder else ".")]

    if summary.method == "llm":
        lines.append("Nothing was sent anywhere. To predict or evaluate, name the server with --endpoint.")
    elif not summary.examples or summary.method == "nli":
        lines.append("Could not evaluate it while training. Label some other texts and run meant evaluate.")
    elif estimate is None:
        lines.append("Could not evaluate it: there are too few examples or intents to hold some out.")
    else:
        lines.append(
            f"Expected accuracy: {estimate.accuracy:.1%} on texts like these, "
            f"measured on {counted(estimate.rows, 'held-out example')}."
        )
        if untested := estimate.untested:
            names = ", ".join(untested[:_NAMES_SHOWN]) + (", ..." if len(untested) > _NAMES_SHOWN else "")
            lines.append(
                f"Could not evaluate {counted(len(untested), 'intent')}, with too few examples: {names}"
            )
    if (reject := model.decider.reject) and summary.method != "llm":
        lines.append(
            f"To catch out-of-scope texts it turns away about {reject * 100:g}% of in-scope ones (--reject)."
        )
    return lines
