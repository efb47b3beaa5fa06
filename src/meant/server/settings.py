"""What `meant serve` was asked to do. Each worker process gets a copy."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from meant.core.context import NO_CONTEXT, Context
from meant.core.dataset import Example
from meant.core.errors import UsageError
from meant.core.read_options import ReadOptions


@dataclass(frozen=True)
class Settings:
    models: Mapping[str, Path]
    """Folders by the name that they are served under. The first is the default."""
    examples: Sequence[Example] = ()
    """What the workbench shows."""
    data: Sequence[Path] = ()
    """The files that `examples` came from."""
    train: Sequence[Path] = ()
    """What the workbench retrains the first model on."""
    training_texts: Sequence[str] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)
    traffic: Sequence[Path] = ()
    save_to: Path | None = None
    context: Context = NO_CONTEXT
    """Every text's defaults."""
    reject: float | None = None
    endpoint: str | None = None
    fallback: Path | None = None
    fallback_timeout: float | None = None
    log: Path | None = None
    max_waiting: int = 10_000
    workers: int = 1
    instance: str = field(default_factory=lambda: os.urandom(8).hex())
    """The same for all workers, and new at each start, so that an open page notices a restart."""


def check_labelling(settings: Settings) -> None:
    """Refuses, before the server starts, what would fail at the first decision."""
    if settings.train and not settings.save_to:
        raise UsageError("--train is for retraining on new labels. Name a file for them with --save-to.")
    if not (settings.save_to or settings.traffic):
        return
    from meant.traffic.label_file import check_label_file
    from meant.traffic.reading import read_traffic

    if settings.workers > 1:
        raise UsageError(
            "--traffic and --save-to need --workers 1, since each worker would have an inbox of its own. "
            "Start a second server to label."
        )
    log = [settings.log] if settings.log else []
    for path in settings.traffic:
        next(read_traffic(path), None)
    if settings.save_to:
        check_label_file(settings.save_to, [*settings.data, *settings.train, *settings.traffic, *log])


def named_folders(arguments: Sequence[str]) -> dict[str, Path]:
    """Reads arguments that are FOLDER or NAME=FOLDER."""
    folders: dict[str, Path] = {}
    for argument in arguments:
        name, named, folder = argument.partition("=")
        if not (name and named) or Path(argument).exists():
            name, folder = os.path.basename(os.path.abspath(argument)), argument  # noqa: PTH100, PTH119 (a link keeps its own name)
        if name in folders:
            raise UsageError(
                f"Two models are named {name!r}. Name them apart, as in: meant serve old=FOLDER new=FOLDER"
            )
        folders[name] = Path(folder).expanduser()
    return folders
