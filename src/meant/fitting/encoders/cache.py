"""Keeps what is built from a pretrained model in the user's cache, so that it is built once."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from meant.core.errors import ModelError
from meant.fitting.encoders.checkpoint import check_family, read_json, read_weights, to_checkpoint
from meant.fitting.encoders.conventions import read_conventions
from meant.fitting.encoders.hub import WEIGHTS, cache_folder, locate
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.storage.folder import load_folder, save_folder
from meant.runtime.storage.part import Part

Built = TypeVar("Built", bound=Part)


def load_encoder(source: str) -> Encoder:
    """The int8 form of a hub id or a folder."""
    folder = locate(source)

    def build() -> Encoder:
        from meant.fitting.encoders.build import build_encoder

        config = read_json(folder / "config.json")
        check_family(config, source)
        checkpoint = to_checkpoint(config, read_weights(folder / WEIGHTS))
        return build_encoder(checkpoint, read_conventions(source, folder))

    return built_once(Encoder, build, source, folder)


def built_once(
    kind: type[Built], build: Callable[[], Built], key: str, folder: Path, package: str = __package__
) -> Built:
    """Builds again when `key`, the model's `folder`, or the code of this package or `package` has changed."""
    digest = hashlib.sha256(os.fsencode(key))
    family = digest.hexdigest()[:12]
    for path in sorted([*folder.glob("*.*"), *folder.glob("*/config.json"), *folder.glob(f"*/{WEIGHTS}")]):
        status = path.stat()
        digest.update(ascii((path.resolve(), status.st_size, status.st_mtime_ns)).encode())
    code = [file for name in {__package__, package} for file in files(name).iterdir() if file.is_file()]
    digest.update(b"".join(sorted(file.read_bytes() for file in code)))
    place = cache_folder() / f"{family}-{digest.hexdigest()[:12]}"

    with suppress(ModelError):  # absent or damaged
        if isinstance(kept := load_folder(place).part, kind):
            return kept
    built = build()
    with suppress(ModelError):  # a cache that cannot be written only costs time
        save_folder(built, place)
        for outdated in set(place.parent.glob(f"{family}-*")) - {place}:
            shutil.rmtree(outdated, ignore_errors=True)
    return built.shared()
