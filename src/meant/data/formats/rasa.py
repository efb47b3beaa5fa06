"""What Rasa's formats share: annotations in a text, and the four kinds of section."""

import json
import re
from collections.abc import Iterable
from itertools import chain, groupby
from pathlib import PurePosixPath, PureWindowsPath

from meant.core.dataset import Span
from meant.core.errors import DataError
from meant.data.files import File
from meant.data.reading import Reading
from meant.data.spans import plain_span, span_in

KINDS = ("intent", "synonym", "regex", "lookup")

_OBJECT = r'\{(?:[^{}"\\]|"(?:[^"\\]|\\.)*+")*+\}'
_ANNOTATION = re.compile(
    r"\[(?P<surface>[^\[\]]++)\]"
    r"(?:\((?P<entity>[^:()]++)(?::(?P<value>[^)]{1,1000}+))?\)"
    rf"|(?P<json>{_OBJECT}|\[\s*+{_OBJECT}(?:\s*+,\s*+{_OBJECT})*+\s*+\]))"
)


def add_section(kind: str, name: str, items: Iterable[tuple[str, str]], reading: Reading) -> None:
    """`items` pairs each place with what is written there."""
    name = name.strip()
    if kind in ("lookup", "regex"):
        reading.needs_marks.add(name)
    if kind == "intent":
        for place, item in items:
            text, spans = without_markup(item, place)
            reading.add(text, name, spans, place)
            if _is_malformed(text):
                reading.pass_over("malformed annotations, which stay in the text", place)
    elif kind == "synonym":
        reading.add_synonyms(name, (item for _, item in items))
    elif kind == "lookup":
        reading.add_lookup(name, ((item, ()) for _, item in items))
    else:
        for place, item in items:
            reading.add_pattern(name, item, place, foreign=True)


def _is_malformed(text: str) -> bool:
    """Takes a text without its well-formed markup. `[x]` alone is literal, in Rasa too."""
    if "[" not in text and "]" not in text:
        return False
    is_unclosed = text.count("[") != text.count("]") and ("(" in text or "{" in text)
    return is_unclosed or bool(re.search(r"\] ?[({]|\)\[|\]\w++\)", text))


def without_markup(marked: str, place: str) -> tuple[str, list[Span]]:
    if "[" not in marked:
        return marked, []
    pieces, spans, length, done = [], [], 0, 0
    for match in _ANNOTATION.finditer(marked):
        surface, value = match["surface"], match["value"]
        pieces += [marked[done : match.start()], surface]
        start = length + match.start() - done
        length, done = start + len(surface), match.end()
        if match["json"]:
            spans += _json_spans(match["json"], surface, start, place)
        else:
            spans.append(
                plain_span(start, length, match["entity"].strip(), None if value == surface else value)
            )
    return "".join(pieces) + marked[done:], spans


def _json_spans(annotation: str, surface: str, start: int, place: str) -> list[Span]:
    try:
        given = json.loads(annotation)
    except (ValueError, RecursionError):
        raise DataError(
            f"{place}: the annotation of {surface[:40]!r} is not valid JSON. "
            'Write it as [text]{"entity": "name"}, with plain double quotes.'
        ) from None
    offsets = {"start": start, "end": start + len(surface)}
    items = given if isinstance(given, list) else [given]
    return [span_in(item | offsets, surface, place, start) for item in items]


def with_markup(text: str, spans: Iterable[Span]) -> str:
    """Leaves out a span that overlaps another or holds a bracket: the markup has no way to say it."""
    pieces, done = [], 0
    for (start, end), group in groupby(sorted(spans, key=_extent), key=_extent):
        surface = text[start:end]
        if start >= done and not re.search(r"[\[\]]", surface):
            pieces += [text[done:start], f"[{surface}]", _annotation(list(group))]
            done = end
    return "".join(pieces) + text[done:]


def _extent(span: Span) -> tuple[int, int]:
    return span.start, span.end


def _annotation(spans: list[Span]) -> str:
    fields = [
        {"entity": span.name, "role": span.role, "group": span.group, "value": span.value} for span in spans
    ]
    given = [{key: value for key, value in each.items() if value is not None} for each in fields]
    if given == [{"entity": spans[0].name}] and re.fullmatch(r"[\w./-]+", spans[0].name):
        return f"({spans[0].name})"
    return json.dumps(given if len(given) > 1 else given[0], ensure_ascii=False)


def lookup_file(path: str, file: File, place: str, reading: Reading) -> list[tuple[str, str]]:
    """The lines of a lookup's file. Rasa takes the path from the project, which may lie above the data."""
    relative = PureWindowsPath(path)
    if relative.anchor:
        raise DataError(
            f"{place}: a lookup's path leads out of the data folder. Copy the file into the folder."
        )
    tails = (PurePosixPath(*relative.parts[skipped:]) for skipped in range(min(len(relative.parts), 20)))
    beside = filter(File.exists, (file.beside(str(tail)) for tail in tails))
    named_alike = (
        other
        for other in reading.files
        if other.root == file.root and PurePosixPath(other.name).parts[-2:] == relative.parts[-2:]
    )
    if (found := next(chain(beside, named_alike), None)) is None:
        reading.pass_over("lookup files that are not in the data folder", place)
        return []
    reading.taken.add(found.name)
    lines = list(found.lines())
    reading.count_characters(len(found.text) + 100 * len(lines), place)
    return lines
