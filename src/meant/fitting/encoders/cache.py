"""Keeps built encoders, so that each is quantised once."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from meant.core.errors import ModelError
from meant.fitting.encoders.checkpoint import check_family, read_json, read_weights, to_checkpoint
from meant.fitting.encoders.conventions import read_conventions
from meant.fitting.encoders.hub import WEIGHTS, locate
from meant.runtime.encoder import Encoder
from meant.runtime.folder import load_folder, save_folder


def load_encoder(source: str) -> Encoder:
    """The int8 form of a hub id or a folder. It is built once and then kept in the user's cache."""
    folder = locate(source)
    cached = _cache_folder() / _fingerprint(source, folder)
    with suppress(ModelError):  # absent or damaged: build it again
        encoder = load_folder(cached)
        if isinstance(encoder, Encoder):
            return encoder

    from meant.fitting.encoders.build import build_encoder

    config = read_json(folder / "config.json")
    check_family(config, source)
    checkpoint = to_checkpoint(config, read_weights(folder / WEIGHTS))
    encoder = build_encoder(checkpoint, read_conventions(source, folder))
    with suppress(ModelError):  # a cache that cannot be written only costs time
        save_folder(encoder, cached)
    return encoder.shared()


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "meant" / "encoders"


def _fingerprint(source: str, folder: Path) -> str:
    """Changes with the encoder's files, and with the code that builds from them."""
    digest = hashlib.sha256(os.fsencode(source))
    for path in sorted([*folder.glob("*.*"), *folder.glob("*/config.json")]):
        status = path.stat()
        digest.update(ascii((path.resolve(), status.st_size, status.st_mtime_ns)).encode())
    for path in sorted(Path(__file__).parent.glob("*.*")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]
