"""Predicting over a file or a folder."""

import os
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from meant.api.loading import load
from meant.bulk.job import Job
from meant.bulk.options import PredictOptions
from meant.core.context import Context
from meant.runtime.model import Model


def predict_file(
    model: Model | str | os.PathLike[str],
    source: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    top: int | None = None,
    reject: float | None = None,
    intents: Collection[str] | None = None,
    early: bool = False,
    split: bool = False,
    now: str | datetime | None = None,
    timezone: str | None = None,
    locale: str | None = None,
    expected_slots: Collection[str] | None = None,
    text_column: str | None = None,
    ray: str | None = None,
) -> int:
    """Writes a prediction for each row of a file or folder, as `meant predict` does, and returns how many.

    The ending of `output` chooses the format, and the input's columns are kept. The output appears whole or
    not at all. `ray` is `local`, `auto` or a cluster's address. The other keywords are `Model.predict`'s,
    and a row's own `context` counts over them.
    """
    given = {"now": now, "timezone": timezone, "locale": locale, "expected_slots": expected_slots}
    options = PredictOptions(top, reject, early, split, Context.of(given | {"intents": intents}))
    loaded = model if isinstance(model, Model) else load(model)
    return Job(loaded, os.fspath(source), Path(output), options, text_column=text_column, ray=ray).run()
