"""Files and folders that appear whole or not at all: each is written as a draft, and then renamed."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_file(target: Path) -> Iterator[BinaryIO]:
    """A stream to a draft, which takes the place and the permissions of `target` if the block succeeds."""
    with _renaming(_new_draft(target), target) as draft, synced_file(draft) as stream:
        if target.exists():
            shutil.copymode(target, draft)
        yield stream


@contextmanager
def atomic_folder(target: Path, draft: Path | None = None) -> Iterator[Path]:
    """An empty draft, which takes the place of `target` if the block succeeds. That is absent or empty."""
    with _renaming(draft or _new_draft(target), target) as draft:
        draft.mkdir()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        if target.exists():
            target.rmdir()  # Windows renames onto no folder


@contextmanager
def synced_file(path: Path) -> Iterator[BinaryIO]:
    """A new file, which is on the disk when the block ends. The block may close the stream."""
    with path.open("xb") as owner:
        with open(owner.fileno(), "wb", closefd=False) as stream:
            yield stream
        os.fsync(owner.fileno())


def drafts_of(target: Path) -> list[Path]:
    """Those of runs that were killed, or are still going."""
    return list(target.parent.glob(f"{_draft_prefix(target)}-????????"))


def _new_draft(target: Path) -> Path:
    return target.with_name(f"{_draft_prefix(target)}-{os.urandom(4).hex()}")


def _draft_prefix(target: Path) -> str:
    return f".meant-draft-{zlib.crc32(os.fsencode(target.name)):08x}"


@contextmanager
def _renaming(draft: Path, target: Path) -> Iterator[Path]:
    try:
        yield draft
        if not draft.exists():
            raise OSError("a later run is writing to the same place")
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)
