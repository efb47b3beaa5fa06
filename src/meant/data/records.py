"""Rows with named fields to examples: the same for tables, JSON Lines, DataFrames and dicts."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import chain
from typing import Any

from meant.core.dataset import Example, Span
from meant.core.errors import DataError
from meant.core.progress import log
from meant.data.cells import Intent, intent_in, intents_named, is_missing, scalar_text
from meant.data.columns import LABEL, TEXT, plain_name
from meant.data.documents import entry_at
from meant.data.reading import Reading, split_named
from meant.data.tables import Line, filled, find_layout

Record = Mapping[str, Any]

_SPAN_FIELDS = [field.name for field in fields(Span)]
_intent_in = lru_cache(maxsize=8192)(intent_in)
plain_span = lru_cache(maxsize=65536)(Span)
"""Equal spans are common, and finding one is several times faster than making it."""


def record_of(example: Example) -> dict[str, Any]:
    """An example as our JSON Lines spell it."""
    slots = [
        {name: value for name in _SPAN_FIELDS if (value := getattr(span, name)) is not None}
        for span in example.slots
    ]
    labels = None if example.labels is None else dict(example.labels)
    optional = {"slots": slots or None, "labels": labels, "clean": example.clean, "split": example.split}
    given = {key: value for key, value in optional.items() if value is not None}
    return {"text": example.text, "intent": example.intent, **given}


def read_table(lines: Sequence[Line], name: str, reading: Reading) -> None:
    if (layout := find_layout(lines, reading.columns, name)) is None:
        return
    if layout.header:
        for number, cells in lines[: layout.start - 1]:
            if filled(cells) >= filled(layout.header):
                reading.pass_over("rows above the header", f"{name}:{number}")
    # Files that were joined end to end repeat their header.
    lines = [line if line[1] != layout.header else (line[0], []) for line in lines]
    records = [(f"{name}:{number}", record) for number, record in layout.records(lines)]
    questions = _questions_column(layout.columns, records)
    label = None if layout.label == questions else layout.label
    if (
        label == "intent"
        and "predicted_intent" in layout.columns
        and not filled(row.get(label, "") for _, row in records)
    ):
        label = "predicted_intent"
    reader = _Fields.among(layout.columns, layout.text, label, questions, name, reading)
    for place, record in records:
        if record[layout.text].strip():
            reader.read(record, place, reading)
        elif filled(record.values()):
            reading.pass_over("rows with no text", place)


def read_records(records: Sequence[tuple[str, Record]], reading: Reading) -> None:
    """Takes each record with its place."""
    if not records:
        return
    first = records[0][0]
    names = field_names(record for _, record in records)
    questions = _questions_column(names, records)
    if (text := TEXT.choose(names, reading.columns.text, first)) is None:
        raise TEXT.not_found(names, first)
    label = LABEL.choose(
        [name for name in names if name not in (text, questions)], reading.columns.label, first
    )
    if label is None and questions is None:
        raise LABEL.not_found(names, first)
    reader = _Fields.among(names, text, label, questions, first, reading)
    for place, record in records:
        reader.read(record, place, reading)


def field_names(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def text_in(value: Any, place: str) -> str | None:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Iterable):
        raise DataError(f"{place}: found a {type(value).__name__} where a text belongs. Give one string.")
    return None if is_missing(value) else scalar_text(value)


def _questions_column(names: Sequence[str], records: Sequence[tuple[str, Record]]) -> str | None:
    """`labels` holds several decisions where it maps questions to values. Elsewhere it is a label column."""
    if "labels" in names and any(isinstance(_decoded(row.get("labels")), Mapping) for _, row in records):
        return "labels"
    return None


@dataclass(frozen=True)
class _Fields:
    text: str
    label: str | None
    questions: str | None
    slots: str | None
    clean: str | None
    split: str | None
    confidence: str | None
    """Set where the labels are a model's answers."""

    @classmethod
    def among(
        cls,
        names: Sequence[str],
        text: str,
        label: str | None,
        questions: str | None,
        place: str,
        reading: Reading,
    ) -> "_Fields":
        others = {plain_name(name): name for name in names if name not in (text, label, questions)}

        def first(*usual: str) -> str | None:
            return next((others[name] for name in usual if name in others), None)

        rivals = LABEL.candidates((name for name in others.values() if name != "intent"), None)
        if rivals and reading.columns.label is None:
            log.info("%s: the labels are from %r. For %r, use --label-column.", place, label, rivals[0])
        # Beside `predicted_intent`, an `intent` is the user's own and the confidence is not about it.
        is_answer = str(label).removeprefix("predicted_") in ("intent", "intents")
        is_answer = is_answer and not first(f"predicted {label}")
        confidence = first("predicted confidence", "confidence") if is_answer else None
        slots, split = first("slots", "entities"), first("split", "partition", "dataset")
        return cls(text, label, questions, slots, first("clean"), split, confidence)

    def read(self, record: Record, place: str, reading: Reading) -> None:
        text = record.get(self.text)
        if type(text) is not str and (text := text_in(text, place)) is None:
            return reading.pass_over("rows with no text", place)
        answers = _answers(record.get(self.questions), place) if self.questions else None
        label = record.get(self.label, "") if self.label else ""
        intent = _intent_in(label) if type(label) is str else _intent(label, place)
        if intent == "" and answers is None:
            return reading.pass_over("rows with no label", place)
        if intent is None and self.confidence and _is_unsure(record.get(self.confidence)):
            # A model that was unsure has not shown that the text is out of scope.
            return reading.pass_over(
                "rows that a model turned away (clear the confidence to keep one)", place
            )
        slots = _spans(record.get(self.slots), text, place, reading) if self.slots else ()
        clean = record.get(self.clean) if self.clean else None
        split = split_named(record.get(self.split)) if self.split else None
        transcript = clean if isinstance(clean, str) and clean else None
        return reading.keep(Example(text, intent or None, slots, answers, transcript, split, place))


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


def _decoded(value: Any) -> Any:
    """What a cell holds as JSON. Other values stay as they are."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def _answers(value: Any, place: str) -> dict[str, str | None] | None:
    if isinstance(answers := _decoded(value), Mapping):
        return {str(question): text_in(answer, place) for question, answer in answers.items()}
    if is_missing(value) or value == "":
        return None
    raise DataError(f"{place}: 'labels' is not a mapping, as in other rows. Map each question to its value.")


def _spans(value: Any, text: str, place: str, reading: Reading) -> tuple[Span, ...]:
    items = _decoded(value)
    if type(items) is not list:
        if not isinstance(items, Iterable) or (isinstance(items, str) and not items.strip()):
            return ()
        items = [items] if isinstance(items, str) else list(items)
    spans = []
    for item in items:
        if type(item) is dict and len(item) == 3:
            start, end, name = item.get("start"), item.get("end"), item.get("name")
            if type(start) is int and type(end) is int and type(name) is str and name:
                spans.append(plain_span(start, end, name))
                continue
        if isinstance(item, Span):
            spans.append(item)
        elif isinstance(item, Mapping) and "start" in item:
            spans.append(span_in(item, text, place))
        else:
            reading.pass_over("slots that are not a JSON list of start, end and name", place)
    return tuple(spans)


def span_in(item: Record, text: str, place: str, offset: int = 0) -> Span:
    """`text` starts at `offset`. Rasa's `entity`, or an annotation tool's `label`, stands in for a name."""
    entry = entry_at(place)
    entry.update(item)
    start, end = entry.integer("start"), entry.integer("end")
    entity = entry.optional_text("entity")
    name = entry.optional_text("name") or entity or entry.optional_text("label")
    if not name:
        raise DataError(f"{place}: the span from {start} to {end} has no name. Give it one.")
    value, given, surface = (
        entry.get("value"),
        entry.optional_text("text"),
        text[start - offset : end - offset],
    )
    if given is not None and given != surface:
        raise DataError(
            f"{place}: the span {name!r} is given as {given[:40]!r}, but its offsets hold "
            f"{surface[:40]!r}. Correct them; they count code points."
        )
    if value is not None and not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return Span(
        start,
        end,
        name,
        None if value == surface else value,
        None if entity == name else entity,
        entry.optional_text("role"),
        entry.optional_text("group"),
    )
