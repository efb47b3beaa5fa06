"""A label with a list of texts, in JSON or YAML: `intents.json`, nlp.js corpora and plain mappings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from meant.core.dataset import OUT_OF_SCOPE
from meant.core.errors import DataError
from meant.data.cells import text_in
from meant.data.columns import LABEL, TEXT, Role, ShapeError, Wanted
from meant.data.documents import Entry, Scalar, entry_at
from meant.data.fields import field_names
from meant.data.files import File
from meant.data.folders import splits_by_name
from meant.data.reading import Reading
from meant.data.records import Record, read_records
from meant.data.templates.syntax import Slot

_TEXTS = Role("text", TEXT.flag, ("patterns?", *TEXT.usual_names[:4], "samples|expressions|user says"))
_LABEL = Role(
    "label", LABEL.flag, (*LABEL.usual_names[:4], "tag", *LABEL.usual_names[4:7], "name|display name")
)
_WRAPPERS = ("intents", "data", "labels", "examples", "categories")
_REFERENCE = re.compile(r"(?<!\w)@(\w+)")


class Group(NamedTuple):
    label: Any
    texts: list[Any]
    place: str
    description: Any = None


def recognises(file: File) -> bool:
    return bool(_named_groups(file.document, Wanted()) or _mapped_groups(file.document))


def read(file: File, reading: Reading) -> None:
    document = file.document
    if not (by_key := _named_groups(document, reading.columns)):
        by_key = {"": _mapped_groups(document)}
        # Responses, synonyms and settings have this shape too.
        if not (reading.columns.may_guess and by_key[""]):
            raise ShapeError(f"{file.name} has no list of texts under the name that --text-column gives.")
    is_corpus = isinstance(document, Entry) and {"locale", "data"} <= document.keys() and "data" in by_key
    entities = _add_corpus_entities(document, reading) if is_corpus else set()
    for groups, split in zip(by_key.values(), splits_by_name([(key,) for key in by_key]), strict=True):
        with reading.holding_out(split):
            for group in groups:
                is_none = is_corpus and group.label == "None"
                _add_group(group._replace(label=OUT_OF_SCOPE) if is_none else group, reading, entities)


def read_rows(placed: Sequence[tuple[str, Record]], reading: Reading) -> None:
    """Rows that each have a text, or that each have a list of texts."""
    if not (groups := _groups_in(placed, reading.columns)):
        read_records(placed, reading)
    for group in groups:
        _add_group(group, reading)


def _add_group(group: Group, reading: Reading, entities: set[str] | None = None) -> None:
    """`@name` in a text stands for a value of one of `entities`."""
    label = text_in(group.label, group.place) or ""
    reading.declare_intent(
        label, group.place, group.description if isinstance(group.description, str) else None
    )
    for item in group.texts:
        place = f"{group.place.rpartition(':')[0]}:{item.line}" if isinstance(item, Scalar) else group.place
        text = text_in(_text_of(item), place) or ""
        pieces = _REFERENCE.split(text) if entities else [text]
        if entities and pieces[1:] and entities.issuperset(pieces[1::2]):
            parts = tuple(Slot(piece) if at % 2 else piece for at, piece in enumerate(pieces))
            reading.add_template(parts, label, place, foreign=True)
        else:
            reading.add(text, label, (), place)


def _text_of(item: Any) -> Any:
    """An item may be an object with its text, as in `{"text": "hello"}`."""
    keys = TEXT.candidates(item, None) if isinstance(item, Mapping) else []
    return item[keys[0]] if keys else item


def _groups_in(placed: Sequence[tuple[str, Record]], wanted: Wanted) -> list[Group]:
    """Empty unless the records each have a label and a list of texts."""
    records = [record for _, record in placed]
    names = field_names(records[:1000])
    if not any(isinstance(value, list) for record in records[:1000] for value in record.values()):
        return []
    texts, *others = _TEXTS.candidates(names, wanted.text) or [""]
    label = next(iter(_LABEL.candidates([name for name in names if name != texts], wanted.label)), "")
    lists = [record[texts] for record in records if isinstance(record.get(texts), list)]
    if not label or 2 * len(lists) <= sum(texts in record for record in records):
        return []
    if any(isinstance(record.get(label), list | Mapping) for record in records):
        return []
    # Rows of tokens have the same shape, but their labels repeat and no item has a space.
    repeats = len(records) > 2 * len({record.get(label) for record in records})
    if repeats and not any(" " in str(item) for each in lists for item in each):
        return []
    return [
        Group(
            record.get(label),
            [item for key in (texts, *others) for item in _as_list(record.get(key))],
            place,
            record.get("description"),
        )
        for place, record in placed
    ]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _named_groups(document: Any, wanted: Wanted) -> dict[str, list[Group]]:
    """Objects that name their texts with a key such as `patterns`, by the key that they stand under."""
    found = {}
    for key, value in [("", document), *(document.items() if isinstance(document, Entry) else ())]:
        records: list[tuple[str, Record]] = []
        if isinstance(value, list) and all(isinstance(item, Entry) for item in value):
            records = [(item.place, item) for item in value]
        elif isinstance(value, Entry) and key in ("", *_WRAPPERS):
            inner = {label: each for label, each in value.items() if isinstance(each, Entry)}
            is_mapping = len(inner) == len(value)
            records = [
                (each.place, {**each, "intents": label}) for label, each in inner.items() if is_mapping
            ]
            records = records or ([] if key else [(value.place, value)])
        if groups := _groups_in(records, wanted):
            found[key] = groups
    return {"": found[""]} if "" in found else found


def _mapped_groups(document: Any) -> list[Group]:
    """A plain mapping of label to texts. One whose keys are the names of columns is no such thing."""
    if not isinstance(document, Entry):
        return []
    document = next((document[key] for key in _WRAPPERS if isinstance(document.get(key), Entry)), document)
    lists = [value for value in document.values() if value]
    if not lists or not all(isinstance(each, list) for each in lists):
        return []
    if any(isinstance(item, list | Entry) for each in lists for item in each):
        return []
    if document.keys() & {*_WRAPPERS, "text", "texts", "label", "intent", "entities"}:
        return []
    return [Group(label, texts or [], document.place) for label, texts in document.items()]


def _add_corpus_entities(corpus: Entry, reading: Reading) -> set[str]:
    """An nlp.js corpus has lists and patterns, which match under every intent. Returns their names."""
    reading.add_settings(corpus.optional_text("locale"), None, corpus.place)
    entities, lexicon = corpus.entry("entities"), reading.dataset.lexicon
    names = list(map(str, entities))
    for name in names:
        given = entities[name]
        entity = given if isinstance(given, Entry) else entry_at(entities.place, regex=given)
        options = entity.entry("options")
        reading.add_lookup(name, [(str(value), options.texts(value)) for value in options], closed=True)
        for pattern in _patterns(entity.get("regex"), entity.place):
            reading.add_pattern(name, pattern, entity.place, foreign=True)
        reading.pass_over("entities found between words", entity.place, "trim" in entity)
    lexicon.global_slots |= {*names} & {*lexicon.lookups, *lexicon.patterns}
    return set(names)


def _patterns(given: Any, place: str) -> Iterator[str]:
    """JavaScript writes `/pattern/flags`."""
    for written in _as_list(given):
        if not isinstance(written, str):
            raise DataError(f'{place}: an entity\'s pattern is not text. Write it as "/pattern/gi".')
        literal = re.fullmatch(r"/(.*)/([a-z]{0,8})", written, re.DOTALL)
        yield "(?i)" * ("i" in literal[2]) + literal[1] if literal else str(written)
