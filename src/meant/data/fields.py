"""What each column of a table holds, where a person's labels may stand beside a model's answers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from meant.core.progress import log
from meant.data.cells import cell_of, decoded
from meant.data.columns import LABEL, ColumnError, plain_name

_Records = Sequence[Mapping[str, Any]]

_MOST_RIVALS = 20
_BY_A_PERSON = re.compile(
    r"labels?|(label|intent) (name|text)|(true|gold|correct|corrected|expected|human) (label|intent)s?"
)


@dataclass(frozen=True)
class Fields:
    text: str
    label: str | None
    questions: str | None
    slots: str | None
    clean: str | None
    split: str | None
    context: str | None
    confidence: str | None
    """Set where the labels are a model's answers."""


def field_names(records: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def questions_column(names: Sequence[str], records: _Records) -> str | None:
    """`labels` holds several decisions where it maps questions to values. Elsewhere it is a label column."""
    if "labels" in names and any(isinstance(decoded(row.get("labels")), Mapping) for row in records):
        return "labels"
    return None


def fields_among(
    names: Sequence[str],
    records: _Records,
    text: str,
    label: str | None,
    questions: str | None,
    is_asked: bool,
    place: str,
) -> Fields:
    """`label` is the column that the user asked for, or else the one with the likeliest name."""
    names = [name for name in names if name not in (text, questions)]
    answers = _answer_columns(names)
    if label and not is_asked:
        label = _label_column(label, names, answers, records, place)
    if answers and label not in answers:
        # What `predict` wrote after its answer is the model's too, and says nothing of a person's label.
        after = set(names[names.index(answers[0]) :])
        names = [name for name in names if name not in after or plain_name(name) != "slots"]
    others = {plain_name(name): name for name in names if name != label}

    def first(*usual: str) -> str | None:
        return next((others[name] for name in usual if name in others), None)

    confidence = first("predicted confidence", "confidence") if label in answers else None
    slots, split = first("slots", "entities"), first("split", "partition", "dataset")
    return Fields(text, label, questions, slots, first("clean"), split, first("context"), confidence)


def _answer_columns(names: Sequence[str]) -> list[str]:
    """`predict` writes `intent` and `confidence`, with `predicted_` before a name that is taken."""
    plain = {name: plain_name(name) for name in names}
    predicted = [name for name in names if plain[name] in ("predicted intent", "predicted intents")]
    if predicted or not {"confidence", "predicted confidence"} & set(plain.values()):
        return predicted
    return [name for name in names if plain[name] in ("intent", "intents")]


def _label_column(
    likeliest: str, names: Sequence[str], answers: Sequence[str], records: _Records, place: str
) -> str:
    """A person's labels come before a model's answers, and a column that is filled before an empty one."""
    taken = {likeliest, "intent", *answers}
    rivals = [name for name in names if name not in taken and LABEL.rank(name) is not None]
    rivals = [name for name in rivals[:_MOST_RIVALS] if _is_filled(name, records)]
    if answers and not _is_filled(likeliest, records):
        likeliest = LABEL.candidates(answers, None)[0]
    if not rivals:
        return likeliest
    persons = [name for name in rivals if _BY_A_PERSON.fullmatch(plain_name(name))]
    if likeliest in answers and persons:
        chosen, other = LABEL.choose(persons, None, place) or likeliest, likeliest
    else:
        for rival in rivals if likeliest in answers else persons:
            if _disagree(likeliest, rival, records):
                raise ColumnError(
                    f"{place}: the columns {likeliest!r} and {rival!r} use the same labels, and differ on "
                    f"some rows. Name the right one with {LABEL.flag}."
                )
        chosen, other = likeliest, LABEL.candidates(rivals, None)[0]
    log.info("%s: the labels are from %r. For %r, use %s.", place, chosen, other, LABEL.flag)
    return chosen


def _is_filled(column: str, records: _Records) -> bool:
    return any(cell_of(row.get(column)).strip() for row in records)


def _disagree(one: str, other: str, records: _Records) -> bool:
    pairs = {(cell_of(row.get(one)).strip(), cell_of(row.get(other)).strip()) for row in records}
    both = [pair for pair in pairs if all(pair)]
    is_one_scheme = bool({first for first, _ in both} & {second for _, second in both})
    return is_one_scheme and any(first != second for first, second in both)
