"""The YAML training data of Rasa 2 and 3."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TextIO

from meant.core.dataset import Dataset, Example
from meant.core.errors import DataError
from meant.data.documents import Entry, Scalar, line_of
from meant.data.files import File
from meant.data.formats import rasa
from meant.data.output import SURROGATE
from meant.data.reading import Reading

HOLDS_LEXICON = True

_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PLAIN_NAME = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)\Z)[^\W\d][\w/+.-]*", re.IGNORECASE)


def recognises(file: File) -> bool:
    # In endpoints.yml, `nlu` is a mapping that names a server.
    return any(isinstance(document.get("nlu"), list) for document in file.yaml_with("""nlu["']? *:"""))


def read(file: File, reading: Reading) -> None:
    for document in file.yaml:
        for key, value in document.items():
            if key not in ("nlu", "version") and isinstance(value, list | Entry):
                reading.pass_over("stories, rules and responses", f"{file.name}:{line_of(key)}", len(value))
        for section in document.entries("nlu"):
            if kind := next((kind for kind in rasa.KINDS if kind in section), None):
                rasa.add_section(kind, section.text(kind), _items(section, file.name, reading), reading)
            else:
                reading.pass_over("sections that are no intent, synonym, regex or lookup", section.place)


def _items(section: Entry, name: str, reading: Reading) -> Iterator[tuple[str, str]]:
    examples = section.get("examples")
    reading.pass_over("metadata", section.place, "metadata" in section)
    if not examples:
        reading.pass_over("sections with no examples", section.place)
    elif isinstance(examples, Scalar):
        if examples.style == ">" and " - " in examples:
            raise DataError(
                f"{name}:{examples.line}: YAML joins these examples into one. Write `examples: |`."
            )
        for index, line in enumerate(map(str.strip, examples.split("\n"))):
            place = f"{name}:{examples.line + index * (examples.style == '|')}"
            if line.startswith("-"):
                yield place, line[1:].lstrip()
            elif line and not line.startswith("#"):
                reading.pass_over("lines with no dash in front", place)
    else:
        for item in section.items_of("examples"):
            if isinstance(item, Entry):
                reading.pass_over("metadata", item.place, "metadata" in item)
                yield f"{name}:{item['text'].line}" if item.text("text") else item.place, item["text"].strip()
            elif isinstance(item, Scalar):
                yield f"{name}:{item.line}", item.strip()
            else:
                raise DataError(f"{section.place}: YAML takes an example for a list. Write `examples: |`.")


def write(dataset: Dataset, stream: TextIO, suffix: str) -> Counter[str]:
    lost: Counter[str] = Counter()
    intents = defaultdict(list)
    slots_of = defaultdict(set)
    for example in dataset.examples:
        if marked := _marked(example, lost):
            intents["+".join(example.intents) or "out_of_scope"].append(marked)
        for span in example.slots:
            slots_of[span.entity or span.name].add(span.name)

    lexicon = dataset.lexicon
    synonyms = {value: list(spellings) for value, spellings in lexicon.synonyms.items()}
    sections = [("intent", name, examples) for name, examples in intents.items()]
    # Rasa ties a lookup or a pattern to the name that the spans carry.
    for entity, lookup in lexicon.lookups.items():
        lost["closed lookups, written as open"] += lookup.closed
        lost["lookups that match in part, written as exact"] += lookup.strictness < 1
        spellings = [
            each
            for value, others in lookup.values.items()
            for each in ([value, *others] if lookup.matches_canonical else others)
        ]
        sections += [("lookup", name, spellings) for name in sorted(slots_of[entity] or [entity])]
        for value, others in lookup.values.items():
            synonyms.setdefault(value, []).extend(others)
    for entity, patterns in lexicon.patterns.items():
        sections += [("regex", name, patterns) for name in sorted(slots_of[entity] or [entity])]
    sections += [("synonym", value, others) for value, others in synonyms.items() if others]

    lost["locales and time zones"] += bool(dataset.locale) + bool(dataset.timezone)
    kinds = {*lexicon.kinds, *lexicon.value_slots}
    lost["built-in kinds, which Rasa takes from Duckling in its config.yml"] += len(kinds)
    marked_names = {name for entity, names in slots_of.items() if names for name in (entity, *names)}
    unmarked = {*lexicon.lookups, *lexicon.patterns} - marked_names - lexicon.hints
    lost["lookups and patterns that no example marks, which are only hints to Rasa"] += len(unmarked)

    stream.write('version: "3.1"\n\nnlu:\n')
    for kind, name, items in sections:
        stream.write(f"- {kind}: {name if _PLAIN_NAME.fullmatch(name) else _quoted(name)}\n")
        stream.writelines(_example_lines(kind, items, lost))
    return +lost


def _marked(example: Example, lost: Counter[str]) -> str:
    lost["null intents, written as out_of_scope"] += example.intent is None
    lost["lists of intents, joined with +"] += isinstance(example.intent, tuple)
    lost["test and dev marks (those rows are written as training data)"] += example.split is not None
    lost["answers to several questions"] += example.labels is not None
    lost["contexts"] += bool(example.context.to_dict())
    lost["parsed values"] += sum(span.parsed is not None for span in example.slots)
    lost["reference transcripts"] += example.clean is not None
    lost["entity types that differ from the slot's name"] += sum(bool(span.entity) for span in example.slots)
    lost["spaces round a text"] += example.text != example.text.strip()
    marked = rasa.with_markup(example.text, example.slots).strip()
    with suppress(DataError):
        text, spans = rasa.without_markup(marked, "")
        if marked and text.strip() == example.text.strip():
            lost["spans that overlap or hold a bracket"] += max(len(example.slots) - len(spans), 0)
            return marked
    lost["examples that are blank, or whose text reads as an annotation"] += 1
    return ""


def _example_lines(kind: str, items: list[str], lost: Counter[str]) -> Iterable[str]:
    lost["halves of surrogate pairs, written as U+FFFD"] += len(SURROGATE.findall("".join(items)))
    plain = [SURROGATE.sub("\ufffd", item) for item in items if not _UNWRITABLE.search(item)]
    if len(plain) < len(items) and kind == "intent":
        return ["  examples:\n", *(f"  - text: {_quoted(item)}\n" for item in items)]
    lost["lexicon entries with a line break or control character"] += len(items) - len(plain)
    return ["  examples: |\n", *(f"    - {item}\n" for item in plain)]


def _quoted(text: str) -> str:
    quoted = json.dumps(SURROGATE.sub("\ufffd", text), ensure_ascii=False)
    return _UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)
