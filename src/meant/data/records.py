"""Rows with named fields to examples: the same for tables, JSON Lines, DataFrames and dicts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

from meant.core.context import NO_CONTEXT
from meant.core.dataset import Example, Span
from meant.core.errors import DataError
from meant.data.cells import Intent, context_in, decoded, intent_in, intents_named, is_missing, text_in
from meant.data.columns import LABEL, TEXT
from meant.data.fields import Fields, field_names, fields_among, questions_column
from meant.data.joined import joined_tables
from meant.data.reading import Reading, split_named
from meant.data.sheets import read_columns, ungrouped, with_one_text_column
from meant.data.spans import spans_in
from meant.data.tables import Layout, Line, filled, find_layout

Record = Mapping[str, Any]

_SPAN_FIELDS = [field.name for field in fields(Span)]
_intent_in = lru_cache(maxsize=8192)(intent_in)


def record_of(example: Example) -> dict[str, Any]:
    """An example as our JSON Lines spell it."""
    slots = [
        {name: value for name in _SPAN_FIELDS if (value := getattr(span, name)) is not None}
        | ({"parsed": dict(span.parsed)} if span.parsed else {})
        for span in example.slots
    ]
    labels = None if example.labels is None else dict(example.labels)
    optional = {"slots": slots or None, "labels": labels, "clean": example.clean, "split": example.split}
    optional["context"] = example.context.to_dict() or None
    given = {key: value for key, value in optional.items() if value is not None}
    return {"text": example.text, "intent": example.intent, **given}


def read_table(lines: Sequence[Line], name: str, reading: Reading) -> None:
    wanted = reading.columns
    if wanted.layout == "columns":
        return read_columns(lines, name, reading)
    lines = with_one_text_column(lines, wanted)
    if (layout := find_layout(lines, wanted, name)) is None:
        return None
    first, *others = joined_tables(lines, layout, wanted)
    _read_rows(first, layout, reading)
    for table in others:
        _read_rows(table, find_layout(table, wanted, name) or layout, reading)
    return None


def _read_rows(lines: Sequence[Line], layout: Layout, reading: Reading) -> None:
    name = layout.name
    if layout.header:
        for number, cells in lines[: layout.start - 1]:
            if filled(cells) >= filled(layout.header):
                reading.pass_over("rows above the header", f"{name}:{number}")
    numbered = list(layout.records(lines))
    records = [record for _, record in numbered]
    questions = questions_column(layout.columns, records)
    label = None if layout.label == questions else layout.label
    is_asked = reading.columns.label is not None
    found = fields_among(layout.columns, records, layout.text, label, questions, is_asked, name)
    for number, record in ungrouped(numbered, layout.columns, found, name, reading):
        if record[layout.text].strip():
            _read_record(record, found, f"{name}:{number}", reading)
        elif filled(record.values()):
            reading.pass_over("rows with no text", f"{name}:{number}")


def read_records(placed: Sequence[tuple[str, Record]], reading: Reading, *, is_table: bool = False) -> None:
    """Takes each record with its place. A null label is out of scope, but in a table it is an empty cell."""
    if not placed:
        return
    first, records, wanted = placed[0][0], [record for _, record in placed], reading.columns
    names = field_names(records)
    questions = questions_column(names, records)
    if (text := TEXT.choose(names, wanted.text, first)) is None:
        raise TEXT.not_found(names, first)
    label = LABEL.choose([name for name in names if name not in (text, questions)], wanted.label, first)
    if label is None and questions is None:
        raise LABEL.not_found(names, first)
    found = fields_among(names, records, text, label, questions, wanted.label is not None, first)
    for place, record in placed:
        if is_table and found.label and is_missing(record.get(found.label)):
            record = {**record, found.label: ""}
        _read_record(record, found, place, reading)


def _read_record(record: Record, found: Fields, place: str, reading: Reading) -> None:
    text = record.get(found.text)
    if type(text) is not str and (text := text_in(text, place)) is None:
        return reading.pass_over("rows with no text", place)
    answers = _answers(record.get(found.questions), place) if found.questions else None
    label = record.get(found.label, "") if found.label else ""
    intent = _intent_in(label) if type(label) is str else _intent(label, place)
    if intent == "" and answers is None:
        return reading.pass_over("rows with no label", place)
    if intent is None and found.confidence and _is_unsure(record.get(found.confidence)):
        # A model that was unsure has not shown that the text is out of scope.
        return reading.pass_over("rows that a model rejected (clear the confidence to keep one)", place)
    slots = spans_in(record.get(found.slots), text, place, reading) if found.slots else ()
    clean = record.get(found.clean) if found.clean else None
    split = split_named(record.get(found.split)) if found.split else None
    transcript = clean if isinstance(clean, str) and clean else None
    context = context_in(record.get(found.context), place) if found.context else NO_CONTEXT
    is_unchecked = not slots and "suggested_slots" in record  # a row from `meant review`
    return reading.keep(
        Example(text, intent or None, slots, answers, transcript, split, place, context, None, is_unchecked)
    )


def _is_unsure(confidence: Any) -> bool:
    """A model's null shows under 0.5. Beside any other value, it was a person who wrote out-of-scope."""
    try:
        return float(str(confidence).replace(",", ".")) < 0.5
    except ValueError:
        return False


def _intent(label: Any, place: str) -> Intent:
    if isinstance(label, Mapping):
        if "name" not in label:
            raise DataError(f"{place}: the label is a mapping. Give a name, a list of names, or null.")
        label = label["name"]
    if isinstance(label, Iterable) and not isinstance(label, str | bytes):
        names = [text_in(name, place) or "" for name in label]
        return intents_named(sorted(names) if isinstance(label, set | frozenset) else names)
    name = text_in(label, place)
    return None if name is None else intent_in(name)


def _answers(value: Any, place: str) -> dict[str, str | None] | None:
    if isinstance(answers := decoded(value), Mapping):
        return {str(question): text_in(answer, place) for question, answer in answers.items()}
    if is_missing(value) or value == "":
        return None
    raise DataError(f"{place}: 'labels' is not a mapping, as in other rows. Map each question to its value.")
