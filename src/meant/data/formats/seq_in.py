"""A folder with the line-aligned files `seq.in` (tokens), `seq.out` (tags) and `label`."""

from pathlib import PurePath

from meant.core.errors import DataError
from meant.data.files import File
from meant.data.formats.tags import tagged, words_of
from meant.data.reading import Reading


def recognises(file: File) -> bool:
    return PurePath(file.name).name == "seq.in"


def read(file: File, reading: Reading) -> None:
    lines = _lines(file)
    labels, tag_file = file.beside("label"), file.beside("seq.out")
    reading.taken.update((labels.name, tag_file.name))
    if not labels.exists():
        raise DataError(f"{labels.name} is missing. It gives the intent of each line of seq.in.")
    label_lines = _aligned(labels, len(lines))
    tag_lines = _aligned(tag_file, len(lines)) if tag_file.exists() else None
    for index, (place, line) in enumerate(lines):
        tokens = words_of(line)
        tags = words_of(tag_lines[index]) if tag_lines else ["O"] * len(tokens)
        tag_place = f"{tag_file.name}:{index + 1}"
        if len(tags) != len(tokens):
            raise DataError(
                f"{tag_place}: {len(tags)} tags for {len(tokens)} tokens. Give each token one tag."
            )
        if tokens or label_lines[index].strip():
            text, spans = tagged(tokens, tags, tag_place)
            reading.add(text, label_lines[index], spans, place)


def _lines(file: File) -> list[tuple[str, str]]:
    lines = list(file.lines())
    while lines and not lines[-1][1].strip():
        lines.pop()
    return lines


def _aligned(file: File, count: int) -> list[str]:
    if len(lines := _lines(file)) != count:
        raise DataError(f"{file.name} has {len(lines):,} lines and seq.in has {count:,}. Make them line up.")
    return [line for _, line in lines]
