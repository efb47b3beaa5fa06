"""The Markdown training data of Rasa 1 and 2."""

import re

from meant.data.files import File
from meant.data.formats import rasa
from meant.data.reading import Reading

_HEADER = re.compile(rf"## *({'|'.join(rasa.KINDS)}):(.*)")
_ANY_HEADER = re.compile(rf"(?:^|[\r\n])[ \t]*+{_HEADER.pattern}")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def recognises(file: File) -> bool:
    is_markdown = file.suffix == ".md" or re.match(r"\s*(#|<!--)", file.text)
    return bool(is_markdown and not file.name.lower().endswith("readme.md") and _ANY_HEADER.search(file.text))


def read(file: File, reading: Reading) -> None:
    def line_breaks(comment: re.Match[str]) -> str:
        return "\n" * comment[0].count("\n") if comment[0].endswith("-->") else comment[0]

    sections: list[tuple[str, str, list[tuple[str, str]]]] = []
    kind = ""
    text = _COMMENT.sub(line_breaks, "\n".join(line for _, line in file.lines()))
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        place = f"{file.name}:{number}"
        if header := _HEADER.match(line):
            kind = header[1]
            sections.append((kind, header[2], []))
        elif line.startswith("##"):
            kind = ""
        elif kind and line.startswith(("-", "*", "+")):
            sections[-1][2].append((place, line[1:].lstrip()))
        elif line and not line.startswith("#"):
            if kind == "lookup":
                sections[-1][2].extend(rasa.lookup_file(line, file, place, reading))
            else:
                reading.pass_over("lines that are no item of an intent, synonym, regex or lookup", place)
    for kind, name, items in sections:
        rasa.add_section(kind, name, items, reading)
