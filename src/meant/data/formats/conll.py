"""CoNLL columns: a token a line with its tag, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from meant.core.dataset import Span
from meant.core.errors import DataError
from meant.core.progress import log
from meant.data.files import File
from meant.data.formats.tags import TAG, tagged, words_of
from meant.data.reading import Reading

ONLY_INTENT = "default"
"""For a file that has slots and no intents."""

_COMMENT = re.compile(r"#\s*([\w-]+)\s*[:=](.*)")


@dataclass
class _Sentence:
    place: str = ""
    rows: list[list[str]] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)

    @property
    def is_numbered(self) -> bool:
        return all(len(row) > 2 and row[0] == str(number) for number, row in enumerate(self.rows, 1))

    @property
    def intent(self) -> str | None:
        """From a comment or a line of its own, or else from xSID's third column."""
        has_column = self.is_numbered and {tuple(row[2:-1]) for row in self.rows} == {(self.rows[0][2],)}
        return self.comments.get("intent") or (
            self.rows[0][2] if has_column and self.rows[0][2] != "_" else None
        )


def recognises(file: File) -> bool:
    rows = [row for sentence in _sentences(islice(file.lines(), 500)) for row in sentence.rows]
    tags = [row[-1] for row in rows if len(row) > 1 and TAG.fullmatch(row[-1]) and not TAG.fullmatch(row[0])]
    # A table's labels may look like tags, but its texts are not single tokens.
    return len(tags) > 0.8 * len(rows) and 2 * sum(" " in row[0] for row in rows) < len(rows)


def read(file: File, reading: Reading) -> None:
    sentences = list(_sentences(file.lines()))
    has_intents = any(sentence.intent for sentence in sentences)
    if not has_intents:
        log.warning("%s names no intent, so every sentence gets the intent %r.", file.name, ONLY_INTENT)
    for sentence in sentences:
        if any(len(row) < 2 for row in sentence.rows):
            raise DataError(f"{sentence.place}: a token of this sentence has no tag. Give it one, such as O.")
        at = int(sentence.is_numbered)
        tokens = [row[at] for row in sentence.rows]
        text, spans = tagged(tokens, [row[-1] for row in sentence.rows], sentence.place)
        text, spans = _as_written(sentence.comments.get("text", text), tokens, spans) or (text, spans)
        reading.add(text, sentence.intent if has_intents else ONLY_INTENT, spans, sentence.place)


def _as_written(text: str, tokens: list[str], spans: list[Span]) -> tuple[str, list[Span]] | None:
    """Moves spans onto the sentence with its own spacing, if the tokens spell it."""
    moved, spaced, done = {}, 0, 0
    for token in tokens:
        start = text.find(token, done)
        if start < 0 or text[done:start].strip():
            return None
        done = start + len(token)
        moved[spaced], moved[spaced + len(token)] = start, done
        spaced += len(token) + 1
    return text, [replace(span, start=moved[span.start], end=moved[span.end]) for span in spans]


def _sentences(lines: Iterator[tuple[str, str]]) -> Iterator[_Sentence]:
    sentence = _Sentence()
    for place, line in chain(lines, [("", "")]):
        row = (
            [cell.strip(" ") for cell in line.strip(" \t").split("\t")]
            if "\t" in line.strip()
            else words_of(line)
        )
        if not row:
            if len(sentence.rows) > 1 and len(sentence.rows[-1]) == 1:
                sentence.comments["intent"] = sentence.rows.pop()[0]
            if sentence.rows:
                yield sentence
            sentence = _Sentence()
        elif not sentence.rows and (comment := _COMMENT.fullmatch(line)) and not _is_token(row):
            sentence.comments[comment[1].lower()] = comment[2].strip()
        elif row[0] != "-DOCSTART-" and (not line.startswith("#") or _is_token(row)):
            sentence.place = sentence.place or place
            sentence.rows.append(row)


def _is_token(row: list[str]) -> bool:
    """`#` opens a comment, but is also a token."""
    return bool(TAG.fullmatch(row[-1])) and not _COMMENT.match(" ".join(row[:-1]))
