"""The files of a folder or a zip archive, and which of them are held out."""

import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path, PurePosixPath

from meant.core.errors import DataError
from meant.data.files import File, input_errors
from meant.data.files import is_litter as is_litter
from meant.data.reading import Reading, Split, split_named

Parts = tuple[str, ...]
"""A path from the folder's top."""

_TRAINING = ("train", "training")


def folder_files(folder: Path, reading: Reading) -> dict[Parts, File]:
    files = {}
    with input_errors(str(folder)):
        for path in _walk(folder):
            file = File(path, str(path), folder)
            if path.is_symlink() and (not path.is_file() or file.leaves_root()):
                reading.pass_over("links to folders, or out of the data folder", file.name)
            elif path.is_file():
                files[path.relative_to(folder).parts] = file
    return dict(sorted(files.items(), key=itemgetter(0)))


def archive_files(archive: zipfile.ZipFile, name: str) -> dict[Parts, File]:
    files = {}
    top = zipfile.Path(archive)
    total = sum(each.file_size + 1 for each in archive.infolist())
    for member in archive.namelist():
        path = PurePosixPath(member)
        if path.is_absolute() or ".." in path.parts:
            raise DataError(f"{name} holds a path that leads out of it, {member!r}. Pack it again.")
        if path.parts and not member.endswith("/") and not any(map(is_litter, path.parts)):
            share = (archive.getinfo(member).file_size + 1) / total
            files[path.parts] = File(top / member, f"{name}/{member}", share=share)
    if len({parts[0] for parts in files}) == 1 and all(len(parts) > 1 for parts in files):
        files = {parts[1:]: file for parts, file in files.items()}
    return dict(sorted(files.items(), key=itemgetter(0)))


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise DataError(f"{error.filename} cannot be read: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=fail):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not is_litter(name)]
        yield from (Path(parent, name) for name in (*folders, *names) if not is_litter(name))


def splits_by_name(paths: Sequence[Parts]) -> list[Split | None]:
    """`x_test.csv` is held out only beside `x_train.csv`, and `dev/` beside `train/`.

    Anywhere else the word may be a topic, as in `test_drive.yml`.
    """
    forms = [[(parts[:depth], *_split_word(part)) for depth, part in enumerate(parts)] for parts in paths]
    trained = {(parent, rest) for path in forms for parent, word, rest in path if word in _TRAINING}
    return [
        next((split_named(word) for parent, word, rest in path if (parent, rest) in trained and word), None)
        for path in forms
    ]


def split_texts(files: dict[Parts, File]) -> set[Parts]:
    """`train.txt`, alone or beside `test.txt`, is a data file and not the examples of an intent `train`."""
    texts: list[Parts] = [parts for parts, file in files.items() if file.suffix == ".txt" and len(parts) == 1]
    named = {parts for parts in texts if _split_word(parts[0])[0]}
    return named if len(texts) == 1 or any(splits_by_name(texts)) else set()


def _split_word(name: str) -> tuple[str, Parts]:
    """The word in a name that tells its split, and the other words, without numbers or the ending."""
    name = re.sub(r"(\.(?!train|dev|val|test)\w+)?(\.gz)?$", "", name.lower(), count=1)
    words = [word for word in re.findall(r"[^\W_]+", name) if word.isalpha()]
    found = next((word for word in words if word in _TRAINING or split_named(word)), "")
    return found, tuple(word for word in words if word != found)
