import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Argument, Option

import meant
from meant.cli import options
from meant.core.read_options import ReadOptions
from meant.core.text import counted, printable
from meant.methods.table import DEFAULT_METHOD, NAMES, get_method

if TYPE_CHECKING:
    from meant.runtime.summary import Summary

_NAMES_SHOWN = 5


def train(
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The folder to save the model in.")
    ],
    data: Annotated[list[Path] | None, Argument(metavar="DATA", help="Files or folders of examples.")] = None,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(NAMES)}.")] = DEFAULT_METHOD,
    encoder: options.Encoder = None,
    reject: options.Reject = None,
    precision: Annotated[
        float | None,
        Option(metavar="SHARE", help="The share of answers that must be right. It needs labelled traffic."),
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="Labelled texts that set the threshold and are not learned.")
    ] = None,
    labels: options.Labels = None,
    unlabelled: Annotated[
        Path | None, Option(metavar="FILE", help="Your users' texts, with no labels, to adapt to.")
    ] = None,
    values: Annotated[
        str | None,
        Option(
            metavar="KIND,...", help="Kinds of value to find as slots with no examples, such as money,time."
        ),
    ] = None,
    locale: options.Locale = None,
    tag: Annotated[str | None, Option(metavar="TEXT", help="A note to keep in the model.")] = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    **reading: Unpack[ReadOptions],
) -> None:
    """Train a model on examples, on label names, or on both."""
    from meant.methods.slots import slot_kinds
    from meant.runtime.storage.folder import check_replaceable

    started = time.perf_counter()
    check_replaceable(output)
    model = meant.train(
        data or None,
        method=method,
        encoder=encoder,
        reject=reject,
        precision=precision,
        dev=dev,
        seed=seed,
        settings=options.parse_settings(settings),
        labels=labels,
        unlabelled=unlabelled,
        values=values or (),
        locale=locale,
        tag=tag,
        **reading,
    )
    model.save(output)
    lines = [
        f"Saved the {method} model in {output}, after {time.perf_counter() - started:.1f} s.",
        _learned(model.summary, len(model.intents)),
        *_kinds(slot_kinds(model)),
        *_accuracy(model.summary),
        *_rejection(model.summary, model.decider.reject),
    ]
    print("\n".join(map(printable, lines)))


def _learned(summary: "Summary", intents: int) -> str:
    learned = f"Learned {counted(intents, 'intent')}"
    if summary.slots:
        learned += f" and {counted(len(summary.slots), 'slot')}"
    learned += (
        f" from {counted(summary.examples, 'example')}" if summary.examples else " from the labels alone"
    )
    if summary.out_of_scope_examples:
        learned += f", {summary.out_of_scope_examples:,} of them out of scope"
    return learned + (f", on {summary.encoder}." if summary.encoder else ".")


def _kinds(kinds: dict[str, str]) -> Iterator[str]:
    if kinds:
        yield f"Slots with a parsed value: {', '.join(f'{slot} ({kind})' for slot, kind in kinds.items())}."


def _accuracy(summary: "Summary") -> Iterator[str]:
    if unmeasured := get_method(summary.method).unmeasured:
        yield unmeasured
    elif not summary.examples:
        yield "Could not evaluate it while training. Label some other texts and run meant evaluate."
    elif (estimate := summary.estimate) is None:
        yield "Could not evaluate it: there are too few examples or intents to hold some out."
    else:
        low, high = estimate.interval()
        yield (
            f"Expected accuracy: {estimate.accuracy:.1%} (95% interval: {low:.0%} to {high:.0%}) on texts "
            "like these, "
            f"measured on {counted(estimate.rows, 'held-out example')}."
        )
        if untested := estimate.untested:
            names = ", ".join(untested[:_NAMES_SHOWN]) + (", ..." if len(untested) > _NAMES_SHOWN else "")
            yield f"Could not evaluate {counted(len(untested), 'intent')}, with too few examples: {names}"


def _rejection(summary: "Summary", reject: float | None) -> Iterator[str]:
    if not reject or get_method(summary.method).abstains:
        return
    if summary.examples:
        share = f"{reject * 100:g}%"
        yield f"To catch out-of-scope texts it rejects about {share} of in-scope ones (--reject)."
        if summary.reject_reason:
            yield summary.reject_reason
    else:
        yield "With no examples it can only guess what is out of scope. If nothing is, pass --reject 0."
