"""Writes a Dataset in the format that a file's name asks for."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from meant.core.dataset import Dataset
from meant.core.errors import UsageError
from meant.core.progress import log
from meant.data.files import suffix_of
from meant.data.formats import FORMATS
from meant.data.formats.lexicon import lexicon_yaml
from meant.data.output import is_special, replacing


def write(
    dataset: Dataset, path: str | os.PathLike[str], *, inputs: Iterable[str | os.PathLike[str]] = ()
) -> list[Path]:
    """Returns the files that hold it: the lexicon goes beside a format that has no room for it.

    Logs what the format cannot hold, and never writes over one of `inputs`.
    """
    path, inputs = Path(path), list(inputs)
    suffix = suffix_of(path) or (".jsonl" if is_special(path) else "")
    writers = {ending: each for each in FORMATS for ending in each.writes}
    if suffix not in writers:
        raise UsageError(f"Cannot tell what to write as {path}. End its name in one of {', '.join(writers)}.")
    writer = writers[suffix].module
    lexicon = "" if writer.HOLDS_LEXICON else lexicon_yaml(dataset)
    written = [path]
    with ExitStack() as outputs:
        stream = outputs.enter_context(replacing(path, inputs=inputs))
        lost = writer.write(dataset, stream, suffix)
        stream.flush()  # a full disk shows before the lexicon is replaced
        if lexicon and is_special(path):
            lost["lexicons, which need a file of their own"] = 1
        elif lexicon:
            written.append(_write_lexicon(lexicon, path, inputs))
    if lost:
        log.warning(
            "%s cannot hold %s.", path, "; ".join(f"{kind}: {count:,}" for kind, count in lost.items())
        )
    return written


def _write_lexicon(text: str, beside: Path, inputs: list[str | os.PathLike[str]]) -> Path:
    path = beside.with_name(Path(beside.name.removesuffix(".gz")).stem + ".lexicon.yml")
    # Converting `bot.jsonl` and its lexicon to `bot.csv` leads to the same name, and needs no writing.
    if path.is_file() and path.read_bytes() == text.encode():
        return path
    with replacing(path, inputs=inputs) as stream:
        if path.exists() and not beside.exists():
            raise UsageError(f"{path} is there already, with another lexicon. Name another output.")
        stream.write(text)
    return path
