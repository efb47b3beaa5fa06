"""Our own YAML: what is known about slots beside the examples, and templates."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from meant.core.context import Context
from meant.core.dataset import Dataset, Lookup
from meant.core.errors import DataError, UsageError
from meant.data.documents import Entry, Scalar, entry_at, line_of
from meant.data.files import File
from meant.data.reading import Reading
from meant.data.templates.syntax import parse

_MAPPINGS = ("templates", "expansion_rules", "synonyms", "lookups", "patterns", "kinds", "value_slots")
_LISTS = ("hints", "global_slots")
_SETTINGS = ("locale", "timezone")
_KEYS = (*_MAPPINGS, *_LISTS, *_SETTINGS)
_LOOKUP_DEFAULTS = asdict(Lookup())


def recognises(file: File) -> bool:
    return any(map(_is_ours, file.yaml_with(f"""({"|".join(_KEYS)})["']? *:""")))


def _is_ours(document: Entry) -> bool:
    if document and document.keys() <= {*_LISTS, *_SETTINGS}:
        return True
    # In an old Rasa domain, `templates` holds the bot's responses.
    return any(isinstance(document.get(key), Entry) for key in _MAPPINGS) and not (
        document.keys() & {"intents", "actions", "nlu", "language"}
    )


def read(file: File, reading: Reading) -> None:
    lexicon = reading.dataset.lexicon
    for document in file.yaml:
        _refuse_other_keys(document, _KEYS)
        synonyms, lookups, patterns = map(document.entry, ("synonyms", "lookups", "patterns"))
        for value in synonyms:
            reading.add_synonyms(str(value), _one_or_more(synonyms, value))
        for name, given in lookups.items():
            is_long_form = isinstance(given, Entry) and "values" in given
            _add_lookup(str(name), given if is_long_form else entry_at(lookups.place, values=given), reading)
        for name in patterns:
            for pattern in _one_or_more(patterns, name):
                reading.add_pattern(str(name), pattern, f"{file.name}:{line_of(name)}")
        lexicon.kinds.update(_kinds(document.entry("kinds")))
        lexicon.value_slots.update(_kinds(document.entry("value_slots")))
        lexicon.hints.update(_one_or_more(document, "hints"))
        lexicon.global_slots.update(_one_or_more(document, "global_slots"))
        _set_defaults(document, reading.dataset)
        _add_templates(document, file.name, reading)


def _add_lookup(name: str, lookup: Entry, reading: Reading) -> None:
    _refuse_other_keys(lookup, tuple(_LOOKUP_DEFAULTS))
    if isinstance(given := lookup["values"], Entry):
        values = [(str(value), _one_or_more(given, value)) for value in given]
    else:
        values = [(value, []) for value in lookup.texts("values")]
    reading.add_lookup(
        name,
        values,
        closed=lookup.flag("closed"),
        strictness=lookup.share("strictness"),
        matches_canonical=lookup.flag("matches_canonical", default=True),
    )


def _kinds(section: Entry) -> Iterator[tuple[str, str]]:
    for name in section:
        from meant.values import KINDS

        if (kind := section.text(name).strip().lower()) not in KINDS:
            raise DataError(
                f"{section.place}: there is no kind {kind[:40]!r}. Use one of {', '.join(KINDS)}."
            )
        yield str(name), kind


def _set_defaults(document: Entry, dataset: Dataset) -> None:
    try:
        given = Context.of({key: document.optional_text(key) for key in _SETTINGS})
    except UsageError as error:
        raise DataError(f"{document.place}: {error}") from None
    dataset.locale, dataset.timezone = given.locale or dataset.locale, given.timezone or dataset.timezone


def _add_templates(document: Entry, name: str, reading: Reading) -> None:
    templates, written_rules = document.entry("templates"), document.entry("expansion_rules")
    rules = {str(rule): written_rules.text(rule) for rule in written_rules}
    for intent, given in templates.items():
        reading.declare_intent(intent, f"{name}:{line_of(intent)}")
        for place, text in _template_lines(given, name, line_of(intent)):
            reading.add_template(parse(text, place, rules=rules), intent, place)


def _template_lines(given: Any, name: str, line: int) -> Iterator[tuple[str, str]]:
    """A list of templates, or a block with one on each line, in which nothing needs quotes."""
    for item in given if isinstance(given, list) else [given]:
        if not isinstance(item, Scalar):
            raise DataError(
                f"{name}:{line}: YAML takes a template here for a list or a mapping. "
                "Put quotes round one that starts with [ or {, or has a colon and a space in it."
            )
        for index, text in enumerate(item.split("\n")):
            if text := text.strip().removeprefix("- "):
                yield f"{name}:{item.line + index}", text


def _one_or_more(entry: Entry, key: str) -> list[str]:
    return [entry.text(key)] if isinstance(entry.get(key), str) and entry[key] else entry.texts(key)


def _refuse_other_keys(entry: Entry, known: tuple[str, ...]) -> None:
    for key in entry.keys() - set(known):
        raise DataError(f"{entry.place}: a lexicon has no key {key!r} here. Use one of {', '.join(known)}.")


def lexicon_yaml(dataset: Dataset) -> str:
    """All that a dataset has beside its examples. Empty where there is nothing."""
    import yaml

    sections = {"locale": dataset.locale, "timezone": dataset.timezone} | asdict(dataset.lexicon)
    sections |= {key: sorted(getattr(dataset.lexicon, key)) for key in _LISTS}
    sections["lookups"] = {
        name: {key: value for key, value in asdict(lookup).items() if value != _LOOKUP_DEFAULTS[key]}
        for name, lookup in dataset.lexicon.lookups.items()
    }
    if not (given := {key: value for key, value in sections.items() if value}):
        return ""
    return yaml.safe_dump(given, allow_unicode=True, sort_keys=False, default_flow_style=None, width=110)
