"""Choosing texts to label, and finding new intents."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from meant.api.loading import load
from meant.core.errors import UsageError
from meant.core.progress import log
from meant.core.text import counted
from meant.runtime.model import Model

if TYPE_CHECKING:
    from meant.data import Source
    from meant.traffic.discovery import Discovery
    from meant.traffic.reading import Traffic

PathLike = str | os.PathLike[str]


def review(
    model: Model | PathLike,
    traffic: "Traffic",
    *,
    pick: int = 50,
    output: PathLike | None = None,
    exclude: "Source | None" = None,
    text_column: str | None = None,
    endpoint: str | None = None,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """The texts most worth labelling, best first, as rows that `train` takes once `intent` is filled in.

    `traffic` is a file, a folder, several of them, or an iterable of texts. `exclude` is labelled data whose
    texts are never picked, such as the test set. `output` is a file to write the rows to.
    """
    from meant.data import read
    from meant.traffic.reading import read_traffic
    from meant.traffic.review import pick_texts
    from meant.traffic.writing import write_picks

    _check_output(output, model, traffic)
    loaded = model if isinstance(model, Model) else load(model, endpoint=endpoint)
    skipped = [] if exclude is None else [example.text for example in read(exclude).examples]
    result = pick_texts(loaded, read_traffic(traffic, text_column), pick, skip=skipped, seed=seed)
    rows = [each.to_dict() for each in result.picks]
    if not result.rows:
        log.info("The traffic is empty.")
    elif not rows:
        log.info("The traffic has nothing new: every row is blank, junk, or a text that is already labelled.")
    else:
        log.info(
            "The traffic has %s, with %s.",
            counted(result.rows, "row"),
            counted(result.distinct, "distinct text"),
        )
    if rows and output:
        write_picks(rows, Path(output))
    return rows


def discover(
    traffic: "Traffic",
    *,
    model: Model | PathLike | None = None,
    groups: int | None = None,
    output: PathLike | None = None,
    encoder: PathLike | None = None,
    text_column: str | None = None,
    endpoint: str | None = None,
    llm: str | None = None,
    seed: int = 0,
) -> "Discovery":
    """Groups the traffic that `model` does not serve into candidate intents. With no model, all of it.

    `groups` is how many to make; left out, the number is chosen and noise is dropped. `output` is a file of
    examples to edit and train on. With `endpoint`, the LLM there that is called `llm` names the groups.
    """
    from meant.traffic.discovery import discover_groups
    from meant.traffic.naming import LlmNamer
    from meant.traffic.reading import read_traffic
    from meant.traffic.writing import write_groups

    if llm and not endpoint:
        raise UsageError("--llm names a model on a server. Give the server's URL with --endpoint.")
    _check_output(output, model, traffic)
    result = discover_groups(
        read_traffic(traffic, text_column),
        model if model is None or isinstance(model, Model) else load(model, endpoint=endpoint),
        count=groups,
        encoder=None if encoder is None else os.fspath(encoder),
        namer=LlmNamer(endpoint, llm) if endpoint else None,
        seed=seed,
    )
    if result.groups and output:
        write_groups(result.groups, Path(output))
    return result


def _check_output(output: PathLike | None, model: Model | PathLike | None, traffic: "Traffic") -> None:
    from meant.traffic.reading import sources_of
    from meant.traffic.writing import check_output

    if output is not None:
        folders = [] if model is None or isinstance(model, Model) else [Path(model)]
        check_output(Path(output), [*sources_of(traffic), *folders])
