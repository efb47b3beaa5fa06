"""The `.lu` files of LUIS and the Bot Framework. An utterance may use an entity of another file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from meant.core.errors import DataError
from meant.data.documents import Entry, entry_at
from meant.data.files import File
from meant.data.formats.lu_entities import Entities
from meant.data.formats.luis_app import App
from meant.data.reading import Reading
from meant.data.templates.syntax import MAX_DEPTH

_START = re.compile(r"(?:\s*+>.*+)*+\s*+(?:@ (?:ml|list|prebuilt|regex) |#++ *+\S.*+\s++[-*+] )")
_CULTURE = re.compile(r">\s*+!#\s*+@app\.culture\s*+=\s*+(\S+)")
_LINK = re.compile(r"\[[^\]]*+\]\(([^)|]*+)\)")
_LABEL_TOKEN = re.compile(r"\\[\\\[\]{}()|]|\{[^{}=]*+=\s*+|\s*+\}|[^\\{}\s]++|\s++|.")
_LABEL = re.compile(r"(?<!\\)\{[^{}=]*+=")
_PATTERN_MARK = re.compile(r"(?<!\\)(?:[{\[]|\([^()|]*+\|)")


@dataclass
class _Parsed:
    app: Entry
    entities: Entities
    utterances: list[tuple[str, str, str]] = field(default_factory=list)
    """Each one's intent, place and text as written."""


def recognises(file: File) -> bool:
    return file.suffix == ".lu" or (
        file.suffix not in (".yml", ".yaml", ".csv", ".tsv") and bool(_START.match(file.text))
    )


def read(file: File, reading: Reading) -> None:
    app = entry_at(file.name, intents=[])
    parsed = _Parsed(app, Entities(app))
    waiting = [file, *(each for each in reading.files if each.suffix == ".lu" and each.root == file.root)]
    for each in waiting:
        if each.name not in reading.taken:
            reading.taken.add(each.name)
            waiting += _parse(each, parsed, reading)
    luis = App(app, reading)
    luis.add_entities()
    for intent, place, written in parsed.utterances:
        if _PATTERN_MARK.search(written) and not _LABEL.search(written):
            luis.add_pattern(written, intent, place)
        else:
            text, entities = _without_labels(written, place, luis)
            luis.add_utterance(entry_at(place, text=text, intent=intent, entities=entities), is_utf16=False)


def _parse(file: File, parsed: _Parsed, reading: Reading) -> list[File]:
    """Returns the files that it refers to."""
    linked: list[File] = []
    section, intent = "", ""
    for place, raw in file.lines():
        line = raw.strip()
        item = line[1:].strip() if line.startswith(("-", "*", "+")) else None
        if culture := _CULTURE.match(line):
            parsed.app["culture"] = culture[1]
        elif not line or line.startswith(">"):
            continue
        elif re.match(r"#+\s*\?", line):
            section = "question"
            reading.pass_over("questions and answers", place)
        elif line.startswith("#"):
            section, intent = "intent", line.lstrip("#").strip()
            parsed.app["intents"].append(entry_at(place, name=intent))
        elif line.startswith(("@", "$")):
            section = "entity"
            parsed.entities.define(line, place)
        elif link := _LINK.fullmatch(line):
            linked += _linked(link[1], file, place, reading)
        elif section == "entity" and item is not None:
            parsed.entities.add_item(item, len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip()), place)
        elif section == "intent" and item and _LINK.fullmatch(item):
            reading.pass_over("references to a part of another file", place)
        elif section == "intent" and item is not None:
            parsed.utterances.append((intent, place, item))
        elif section != "question":
            reading.pass_over("lines that are no item of an intent or entity", place)
    return linked


def _linked(path: str, file: File, place: str, reading: Reading) -> Iterator[File]:
    """A whole file at or below this one's folder. Files in the data folder are read in any case."""
    path = path.strip().removeprefix("./")
    if re.fullmatch(r"(?:[\w -][\w .-]*+/)*+[\w .-]+\.lu", path) and (target := file.beside(path)).exists():
        yield target
    else:
        reading.pass_over("references that were not followed (give those files too)", place)


def _without_labels(written: str, place: str, app: App) -> tuple[str, list[Entry]]:
    """The text of `{@order = {@size = large} pizza}`, and its labels as LUIS nests them."""
    pieces, length = [], 0
    opened = [entry_at(place, children=[])]
    for token in _LABEL_TOKEN.findall(written):
        if token[0] == "{" and token[1:] and len(opened) <= MAX_DEPTH:
            name, role = app.name_and_role(token[1:].rstrip()[:-1])
            opened.append(entry_at(place, entity=name, role=role, startPos=length, children=[]))
        elif token.strip() == "}" and opened[1:]:
            label = opened.pop()
            label["endPos"] = length - 1
            if length > label["startPos"]:
                opened[-1]["children"].append(label)
        elif token.strip() in ("{", "}") or token[0] == "{":
            break
        else:
            pieces.append(token[1:] or token if token[0] == "\\" else token)
            length += len(pieces[-1])
    else:
        if not opened[1:]:
            return "".join(pieces), opened[0]["children"]
    raise DataError(
        f"{place}: the labels do not parse. Write each as {{@entity = text}}, and a plain brace as \\{{."
    )
