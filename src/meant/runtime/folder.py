"""The model folder: a JSON manifest of parts, one file of arrays, and the parts' own files."""

import json
import os
import shutil
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from meant.core.errors import ModelError
from meant.runtime.part import File, Part, part_class

FORMAT = 1
MANIFEST = "meant.json"
_ARRAYS = "arrays.safetensors"


def save_folder(part: Part, folder: Path) -> None:
    """Writes beside `folder` and then swaps, so that a failure leaves what was there."""
    check_replaceable(folder)
    target = folder.resolve()
    files = _pack(part)
    draft = target.with_name(f".{target.name}.new-{os.urandom(4).hex()}")
    try:
        draft.mkdir(parents=True)
        for name, data in files.items():
            with (draft / name).open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
        _swap(draft, target)
    except OSError as error:
        raise ModelError(
            f"Could not save to {folder}: {error.strerror}. Nothing there was changed."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def check_replaceable(folder: Path) -> None:
    """Refuses a place where saving would destroy anything but a model."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise ModelError(f"{folder} is a file, and a model is a folder. Choose another name.")
    try:
        own = {MANIFEST, *_read_manifest(folder)["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        own = set()
    others = sorted({entry.name for entry in folder.iterdir()} - own - {".DS_Store"})
    if others:
        raise ModelError(
            f"{folder} holds {others[0]}, which is not part of a readable meant model, and saving replaces "
            "the whole folder. Choose another folder, or move that away."
        )


def load_folder(folder: Path) -> Part:
    if not (folder / MANIFEST).is_file():
        found = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
        raise ModelError(f"No model found: {folder} {found}. Make one with: meant train DATA -o {folder}")
    try:
        manifest = _read_manifest(folder)
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"{folder} has model format {manifest['format']}, and this meant reads up to {FORMAT}. "
                "Upgrade meant."
            )
        files = {name: _read_checked(folder, name, checksum) for name, checksum in manifest["files"].items()}
        return _unpack(manifest["root"], safetensors.numpy.load(files.pop(_ARRAYS)), files)
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        RecursionError,
        SafetensorError,
    ) as error:
        raise damaged(folder, error) from error


def damaged(folder: Path, cause: Exception) -> ModelError:
    detail = f"{cause} is missing" if isinstance(cause, KeyError) else cause
    return ModelError(f"The model in {folder} is damaged ({detail}). Copy it again, or train a new one.")


def _swap(draft: Path, target: Path) -> None:
    previous = target.with_name(f".{target.name}.old-{os.urandom(4).hex()}")
    try:
        if target.exists():
            target.rename(previous)
        draft.rename(target)
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
        shutil.rmtree(previous, ignore_errors=True)


def _read_manifest(folder: Path) -> dict[str, Any]:
    return json.loads((folder / MANIFEST).read_bytes())


def _read_checked(folder: Path, name: str, checksum: int) -> bytes:
    path = folder / name
    if path.resolve().parent != folder.resolve() or not path.is_file():
        raise ValueError(f"{name} is not a file in the folder")
    data = path.read_bytes()
    if zlib.crc32(data) != checksum:
        raise ValueError(f"{name} has changed since it was saved")
    return data


def _pack(root: Part) -> dict[str, bytes]:
    arrays: dict[str, np.ndarray] = {}
    files: dict[str, bytes] = {}
    names: dict[int, str] = {}

    def describe(value: Any, name: str) -> Any:
        match value:
            case Part() if id(value) in names:
                return {"same": names[id(value)]}
            case Part():
                names[id(value)] = name
                keys = [field.name for field in fields(value) if field.init]  # type: ignore[arg-type]
                described = {key: describe(getattr(value, key), f"{name}.{key}") for key in keys}
                return {"kind": value.kind, "name": name, "fields": described}
            case np.ndarray():
                arrays[name] = np.ascontiguousarray(value)
                return {"array": name}
            case File():
                files[name + value.suffix] = value.data
                return {"file": name + value.suffix}
            case dict():
                # Keys may be users' text, so files are named by position.
                entries = enumerate(value.items())
                return {"map": {key: describe(item, f"{name}.{index}") for index, (key, item) in entries}}
            case list() | tuple():
                return [describe(item, f"{name}.{index}") for index, item in enumerate(value)]
            case np.generic():
                return value.item()
            case _:
                return value

    description = describe(root, root.kind)
    files[_ARRAYS] = safetensors.numpy.save(arrays)
    checksums = {name: zlib.crc32(data) for name, data in files.items()}
    manifest = {"format": FORMAT, "files": checksums, "root": description}
    return files | {MANIFEST: json.dumps(manifest, indent=1).encode()}


def _unpack(root: Any, arrays: dict[str, np.ndarray], files: dict[str, bytes]) -> Part:
    parts: dict[str, Part] = {}

    def build(description: Any) -> Any:
        match description:
            case {"kind": kind, "name": name, "fields": members}:
                part = part_class(kind)
                if part is None:
                    raise ModelError(f"The model has a part of kind {kind!r}, unknown here. Upgrade meant.")
                parts[name] = part(**{key: build(member) for key, member in members.items()}).shared()
                return parts[name]
            case {"same": name}:
                return parts[name]
            case {"array": name}:
                return arrays[name]
            case {"file": name}:
                return File(Path(name).suffix, files[name])
            case {"map": entries}:
                return {key: build(item) for key, item in entries.items()}
            case list():
                return [build(item) for item in description]
            case _:
                return description

    build(root)
    return parts[root["name"]]
