"""Opening a saved model."""

import os
from pathlib import Path

from meant.runtime.deciding.decider import check_reject
from meant.runtime.fallback import Fallback, ModelWithFallback
from meant.runtime.model import Model, load_model


def load(
    folder: str | os.PathLike[str],
    *,
    reject: float | None = None,
    endpoint: str | None = None,
    fallback: Model | str | os.PathLike[str] | None = None,
    fallback_timeout: float | None = None,
) -> Model:
    """Opens a saved model. `reject` replaces the share that it was trained with.

    `fallback` is a second model, or its folder, for the texts that this one rejects. If it fails, or gives
    no answer for `fallback_timeout` seconds (5 by default), the first answer stands. `endpoint` is where
    either model sends texts, if it is an `llm` model.
    """
    check_reject(reject)
    model = load_model(Path(folder))
    if reject is not None:
        model.decider.reject = reject
    model.endpoint = endpoint
    if fallback is None:
        return model
    second = fallback if isinstance(fallback, Model) else load(fallback, endpoint=endpoint)
    return ModelWithFallback.of(model, Fallback(second, fallback_timeout))
