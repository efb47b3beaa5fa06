"""The model folder: a JSON manifest of parts, one file of arrays, and the parts' own files.

A save writes into the hidden subfolder `.saving`, renames that to `.saved`, and moves its files up. The one
rename is what replaces the model: from then on a file in `.saved` counts before its namesake in the folder.
So a save can be killed at any moment, and the next one clears up after it.
"""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.numpy

from meant.core.atomic import atomic_folder, synced_file
from meant.core.errors import MeantError, ModelError
from meant.core.limits import MAX_MANIFEST_BYTES, MAX_MODEL_BYTES
from meant.core.model_files import ARRAYS, MANIFEST
from meant.runtime.storage.migration import migrate
from meant.runtime.storage.packing import Packed, pack, unpack
from meant.runtime.storage.part import Part

FORMAT = 2
_SAVING, _SAVED, _LOCK = ".saving", ".saved", ".saving.lock"
_PART_FILE = re.compile(rf"{re.escape(ARRAYS)}|model\.(?:predictor|refiners)(?:\.\w+)+")
_LOAD_TRIES = 5

Stamp = set[tuple[str, int, int, int]]


class Loaded(NamedTuple):
    part: Part
    is_verified: bool
    """Whether checksums show that meant wrote all of it. Format 1 has none of its manifest."""


def save_folder(part: Part, folder: Path) -> None:
    """Whatever befalls it, the folder holds the earlier model or this one, whole."""
    check_replaceable(folder)
    packed = pack(part)
    files = packed.files | {ARRAYS: safetensors.numpy.save(packed.arrays)}
    checksums = {name: zlib.crc32(data) for name, data in files.items()}
    manifest = {
        "format": FORMAT,
        "files": checksums,
        "checksum": _tree_checksum(packed.root),
        "root": packed.root,
    }
    files[MANIFEST] = json.dumps(manifest, indent=1).encode()
    try:
        _check_sizes({name: len(data) for name, data in files.items()})
        with _held(folder):
            _clear_up(folder)
            try:
                with atomic_folder(folder / _SAVED, folder / _SAVING) as draft:
                    for name, data in files.items():
                        with synced_file(draft / name) as stream:
                            stream.write(data)
            finally:
                _clear_up(folder)
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", None) or error
        raise ModelError(f"Could not save to {folder}: {problem}. Nothing there was lost.") from error


def check_replaceable(folder: Path) -> None:
    """Refuses a place where saving would destroy anything but a model."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise ModelError(f"{folder} is a file, and a model is a folder. Choose another name.")
    for _ in range(_LOAD_TRIES):  # another process may be saving there
        own = {*_own_files(folder), *_own_files(folder / _SAVED), ".DS_Store", "lost+found"}
        own |= {name for name in (_SAVING, _SAVED, _LOCK) if not (folder / name).is_symlink()}
        if not (others := sorted({entry.name for entry in folder.iterdir()} - own)):
            return
    raise ModelError(
        f"{folder} holds {others[0]}, which is not part of a readable meant model, and a model needs a "
        "folder of its own. Choose another folder, or move that away."
    )


def load_folder(folder: Path) -> Loaded:
    """Opens the folder, and opens it again if a save got in between."""
    for _ in range(_LOAD_TRIES - 1):
        before = stamp_of(folder)
        try:
            loaded = _load(folder)
        except ModelError:
            if stamp_of(folder) == before:
                raise
        else:
            if stamp_of(folder) == before:
                return loaded
    return _load(folder)


def stamp_of(folder: Path) -> Stamp:
    """Changes when the model's files do. Empty where there are none."""
    stamp = set()
    for place in (folder / _SAVED, folder):
        with suppress(OSError, ValueError):
            for path in place.iterdir():
                if not path.name.startswith("."):
                    with suppress(OSError):
                        status = path.stat()
                        stamp.add((path.name, status.st_ino, status.st_size, status.st_ctime_ns))
    return stamp


def damaged(folder: Path, cause: BaseException) -> ModelError:
    detail = f"{cause} is missing" if isinstance(cause, KeyError) else str(cause) or type(cause).__name__
    return ModelError(f"The model in {folder} is damaged ({detail:.300}). Copy it again, or train a new one.")


@contextmanager
def blaming(folder: Path) -> Iterator[None]:
    """Reports any error as damage. It is for work on what no checksum has covered, which can be anything."""
    try:
        yield
    except (MeantError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except PermissionError as error:
        raise ModelError(f"Cannot read {error.filename or folder}. Allow reading it.") from error
    except BaseException as error:  # a panic of the tokenizer is no Exception
        raise damaged(folder, error) from error


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other saves waiting. One made in vain is removed again."""
    from filelock import FileLock

    is_new = not folder.exists()
    try:
        folder.resolve().mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK):
            try:
                yield
            finally:
                with suppress(OSError):  # whoever waits for the lock notices, and makes another
                    (folder / _LOCK).unlink()
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def _clear_up(folder: Path) -> None:
    """Drops a draft, and completes a save. It can itself be cut short and run again."""
    shutil.rmtree(folder / _SAVING, ignore_errors=True)
    saved = folder / _SAVED
    if not saved.is_dir():
        return
    if kept := _own_files(saved):
        outdated = _own_files(folder) - kept
        for path in [path for path in folder.iterdir() if path.name in outdated]:
            path.unlink()
    # The manifests tell which files are whose, so the new one goes last.
    for path in sorted(saved.iterdir(), key=lambda path: path.name == MANIFEST):
        path.replace(folder / path.name)
    saved.rmdir()


def _own_files(folder: Path) -> set[str]:
    """The files of the model in a folder. Where its manifest is damaged, their names tell."""
    try:
        manifest = _inside(folder, folder / MANIFEST)
    except (OSError, ValueError, RuntimeError):
        return set()
    try:
        return {MANIFEST, *_read_manifest(manifest)["files"].keys()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError):
        named = {path.name for path in folder.iterdir() if _PART_FILE.fullmatch(path.name)}
        return {MANIFEST, *named} if ARRAYS in named else set()


def _load(folder: Path) -> Loaded:
    with blaming(folder):
        if not os.path.lexists(_place_of(MANIFEST, folder)):
            found = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
            raise ModelError(f"No model found: {folder} {found}. Make one with: meant train DATA -o {folder}")
        manifest = _read_manifest(_inside(folder, _place_of(MANIFEST, folder)))
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"{folder} has model format {manifest['format']}, and this meant reads up to {FORMAT}. "
                "Upgrade meant."
            )
        is_verified = manifest["format"] > 1
        if is_verified and manifest["checksum"] != _tree_checksum(manifest["root"]):
            raise ValueError(f"{MANIFEST} has changed since it was saved")
        packed = _read_files(folder, manifest)
    with nullcontext() if is_verified else blaming(folder):
        return Loaded(unpack(migrate(packed, manifest["format"])), is_verified)


def _tree_checksum(root: Any) -> int:
    return zlib.crc32(json.dumps(root).encode())


def _read_files(folder: Path, manifest: dict[str, Any]) -> Packed:
    paths = {name: _inside(folder, _place_of(name, folder)) for name in manifest["files"]}
    _check_sizes({name: path.stat().st_size for name, path in paths.items()})
    arrays = paths.pop(ARRAYS)
    files = {name: path.read_bytes() for name, path in paths.items()}
    checksums = {name: zlib.crc32(data) for name, data in files.items()} | {ARRAYS: _checksum_of(arrays)}
    for name, checksum in checksums.items():
        if checksum != manifest["files"][name]:
            raise ValueError(f"{name} has changed since it was saved")
    # Unlike a mapped or a whole file, this leaves only the arrays themselves in memory.
    return Packed(manifest["root"], safetensors.numpy.load_file(arrays, backend="pread"), files)


def _read_manifest(path: Path) -> dict[str, Any]:
    _check_sizes({MANIFEST: path.stat().st_size})
    return json.loads(path.read_bytes())


def _place_of(name: str, folder: Path) -> Path:
    saved = folder / _SAVED / name
    return saved if os.path.lexists(saved) else folder / name


def _inside(folder: Path, path: Path) -> Path:
    """No pipe, device or link that leads out."""
    if not (path.resolve().is_relative_to(folder.resolve()) and path.is_file()):
        raise ValueError(f"{path.name} is not a file in the folder")
    return path


def _check_sizes(sizes: Mapping[str, int]) -> None:
    if sizes.get(MANIFEST, 0) > MAX_MANIFEST_BYTES:
        raise ValueError(f"{MANIFEST} is over the limit of {MAX_MANIFEST_BYTES >> 20} MB")
    if sum(sizes.values()) > MAX_MODEL_BYTES:
        raise ValueError(f"its files are over the limit of {MAX_MODEL_BYTES >> 30} GB")


def _checksum_of(path: Path) -> int:
    checksum = 0
    with path.open("rb", buffering=0) as stream:
        for block in iter(partial(stream.read, 1 << 18), b""):
            checksum = zlib.crc32(block, checksum)
    return checksum
