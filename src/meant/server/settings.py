"""What `meant serve` was asked to do. Each worker process gets a copy."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from meant.core.context import NO_CONTEXT, Context
from meant.core.dataset import Example
from meant.core.errors import UsageError


@dataclass(frozen=True)
class Settings:
    models: Mapping[str, Path]
    """Folders by the name that they are served under. The first is the default."""
    examples: Sequence[Example] = ()
    """What the workbench shows."""
    context: Context = NO_CONTEXT
    """Every text's defaults."""
    reject: float | None = None
    endpoint: str | None = None
    fallback: Path | None = None
    fallback_timeout: float | None = None
    log: Path | None = None
    max_waiting: int = 10_000
    workers: int = 1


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
