"""Text files in a folder: `LABEL/any.txt` with an example a file, or `LABEL.txt` with one a line."""

from collections.abc import Mapping
from pathlib import PurePath

from meant.data.files import File
from meant.data.folders import Parts
from meant.data.reading import Reading, split_named

_NOT_LABELS = ("readme", "license", "licence", "requirements")


def read(files: Mapping[Parts, File], reading: Reading) -> None:
    texts = {
        parts: file
        for parts, file in files.items()
        if file.suffix in (".txt", "", ".eml") and PurePath(parts[-1]).stem.lower() not in _NOT_LABELS
    }
    tops = {parts[0].lower() for parts in texts if len(parts) > 1}
    # `train` beside `bus` is a label. Only beside `test` or `dev` alone is it a split.
    is_split = "train" in tops and all(top == "train" or split_named(top) for top in tops)
    paths = {parts: parts[is_split:] for parts in texts if len(parts) > is_split}
    nested = any(len(path) > 1 for path in paths.values())
    for parts, path in paths.items():
        file, split = texts[parts], split_named(parts[0]) if is_split else None
        if nested and len(path) > 1:
            text = "\n".join(line for _, line in file.lines()).strip()
            reading.add(text, "/".join(path[:-1]), (), f"{file.name}:1", split)
        elif not nested and file.suffix == ".txt":
            for place, line in file.lines():
                if line.strip():
                    reading.add(line.strip(), PurePath(path[0].removesuffix(".gz")).stem, (), place, split)
        else:
            continue
        reading.taken.add(file.name)
