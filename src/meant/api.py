"""What users call, and what the command, the server and the estimator call."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from meant.runtime.decider import check_reject
from meant.runtime.model import Model, load_model

if TYPE_CHECKING:
    from meant.analysis.evaluation import Evaluation
    from meant.data import Source


def train(
    data: "Source | None" = None,
    *,
    method: str = "fast",
    encoder: str | os.PathLike[str] | None = None,
    reject: float | None = None,
    dev: "Source | None" = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    labels: Any = None,
    unlabelled: Any = None,
    text_column: str | None = None,
    label_column: str | None = None,
    language: str | None = None,
) -> Model:
    """Trains on a path, several paths, a DataFrame or an iterable of dicts.

    The keywords mirror the flags of `meant train`; `settings` holds what `--set` does. `labels` is a file, a
    list, or a mapping of label to description. `unlabelled` is a file or an iterable of texts.
    """
    from meant.core.dataset import Dataset
    from meant.data import read
    from meant.data.labels import read_labels
    from meant.methods.training import Recipe

    recipe = Recipe.checked(method, settings, None if encoder is None else os.fspath(encoder), reject, seed)
    options = {"text_column": text_column, "label_column": label_column, "language": language}
    return recipe.train(
        Dataset() if data is None else read(data, **options),
        dev=[] if dev is None else read(dev, **options).examples,
        descriptions={} if labels is None else read_labels(labels),
        unlabelled=_texts(unlabelled, text_column),
    )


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


def evaluate(
    model: Model | str | os.PathLike[str],
    data: "Source",
    *,
    reject: float | None = None,
    early: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    language: str | None = None,
) -> "Evaluation":
    """Scores a model on labelled examples: those marked as test data if any are, else all."""
    from meant.analysis.evaluation import evaluate_examples
    from meant.data import read

    examples = read(data, text_column=text_column, label_column=label_column, language=language).examples
    return evaluate_examples(model if isinstance(model, Model) else load(model), examples, reject, early)


def list_methods() -> list[dict[str, Any]]:
    """The table of methods, as `meant methods --json` prints it."""
    from meant.methods.table import NAMES, get_method

    return [get_method(name).to_dict() for name in NAMES]


def _texts(source: Any, text_column: str | None) -> list[str]:
    from meant.data.texts import open_texts

    if isinstance(source, str | os.PathLike):
        with open_texts(source, text_column=text_column) as rows:
            return [row.text for row in rows]
    return [] if source is None else list(source)
