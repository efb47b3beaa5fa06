"""Training a model."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from meant.core.read_options import ReadOptions
from meant.runtime.inputs import checked_batches
from meant.runtime.model import Model

if TYPE_CHECKING:
    from meant.data import Source

_FILE_NAME = re.compile(r"(?i)\S+\.(?:txt|csv|tsv|jsonl?|xlsx|parquet|log)(?:\.gz)?")


def train(
    data: "Source | None" = None,
    *,
    method: str = "fast",
    encoder: str | os.PathLike[str] | None = None,
    reject: float | None = None,
    precision: float | None = None,
    dev: "Source | None" = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    labels: Any = None,
    unlabelled: Any = None,
    values: str | Sequence[str] = (),
    locale: str | None = None,
    tag: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Model:
    """Trains on a path, several paths, a DataFrame or an iterable of dicts.

    The keywords mirror the flags of `meant train`; `settings` holds what `--set` does. `labels` is a file, a
    list, or a mapping of label to description. `unlabelled` is a file, a list of files, or an iterable of
    texts.
    """
    from meant.core.dataset import Dataset
    from meant.data import read
    from meant.data.labels import read_labels
    from meant.methods.slots import with_value_options
    from meant.methods.training import Recipe

    recipe = Recipe.checked(
        method, settings, None if encoder is None else os.fspath(encoder), reject, seed, precision
    )
    dataset = Dataset() if data is None else read(data, **reading)
    return recipe.train(
        with_value_options(dataset, values, locale),
        dev=[] if dev is None else read(dev, **reading).examples,
        descriptions={} if labels is None else read_labels(labels),
        unlabelled=_texts(unlabelled, reading.get("text_column")),
        tag=tag,
    )


def list_methods() -> list[dict[str, Any]]:
    """The table of methods, as `meant methods --json` prints it."""
    from meant.methods.table import NAMES, get_method

    return [get_method(name).to_dict() for name in NAMES]


def _texts(source: Any, text_column: str | None) -> list[str]:
    from meant.data.texts import open_texts

    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        source = [source]
    elif not (isinstance(source, list | tuple) and all(map(_names_a_file, source))):
        return [text for batch in checked_batches(source) for text, _ in batch]
    texts = []
    for path in source:
        with open_texts(path, text_column=text_column) as rows:
            texts += [row.text for row in rows]
    return texts


def _names_a_file(given: object) -> bool:
    """Whether an item of a list is a path, and no text. A missing file is then reported, and not learned."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    return bool(_FILE_NAME.fullmatch(given)) or ("." in given and os.path.isfile(given))  # noqa: PTH113
