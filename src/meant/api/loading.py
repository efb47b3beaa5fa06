"""Opening a saved model."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from meant.runtime.deciding.decider import check_reject
from meant.runtime.model import Model, load_model

if TYPE_CHECKING:
    pass


def load(
    folder: str | os.PathLike[str], *, reject: float | None = None, endpoint: str | None = None
) -> Model:
    """Opens a saved model. `reject` replaces the share that it was trained with."""
    check_reject(reject)
    model = load_model(Path(folder))
    if reject is not None:
        model.decider.reject = reject
    model.endpoint = endpoint
    return model
