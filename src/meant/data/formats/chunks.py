"""Utterances that are given in pieces, as Snips and Dialogflow give them."""

from collections.abc import Iterable
from typing import NamedTuple

from meant.core.dataset import Span
from meant.data.built_in import is_built_in
from meant.data.reading import Reading


class Chunk(NamedTuple):
    text: str
    slot: str | None = None
    entity: str | None = None


def joined(chunks: Iterable[Chunk]) -> tuple[str, list[Span]]:
    pieces, spans, length = [], [], 0
    for text, slot, entity in chunks:
        name = slot or entity
        if name and text.strip():
            start, end = length + len(text) - len(text.lstrip()), length + len(text.rstrip())
            spans.append(Span(start, end, name, entity=None if entity == name else entity or None))
        pieces.append(text)
        length += len(text)
    return "".join(pieces), spans


def add_built_ins(spans: Iterable[Span], place: str, reading: Reading) -> None:
    for span in spans:
        if is_built_in(entity := span.entity or span.name):
            reading.add_built_in(entity, place)


def lists_its_keys(values: list[tuple[str, list[str]]]) -> bool:
    """Whether each canonical value is among its own spellings, on a platform that matches only those."""
    return all(not others or value.casefold() in map(str.casefold, others) for value, others in values)
