"""Our own YAML for synonyms, lookups and patterns."""

from dataclasses import asdict

from meant.core.dataset import Lexicon
from meant.core.errors import DataError
from meant.data.documents import Entry, entry_at, line_of
from meant.data.files import File
from meant.data.reading import Reading

_SECTIONS = ("synonyms", "lookups", "patterns")


def recognises(file: File) -> bool:
    documents = file.yaml_with(f"""({"|".join(_SECTIONS)})["']? *:""")
    return any(isinstance(document.get(key), Entry) for document in documents for key in _SECTIONS)


def read(file: File, reading: Reading) -> None:
    for document in file.yaml:
        _refuse_other_keys(document, _SECTIONS)
        synonyms, lookups, patterns = map(document.entry, _SECTIONS)
        for value in synonyms:
            reading.add_synonyms(str(value), _one_or_more(synonyms, value))
        for name, given in lookups.items():
            is_long_form = isinstance(given, Entry) and "values" in given
            lookup = given if is_long_form else entry_at(lookups.place, values=given)
            _refuse_other_keys(lookup, ("values", "closed"))
            reading.add_lookup(str(name), _values(lookup), lookup.flag("closed"))
        for name in patterns:
            for pattern in _one_or_more(patterns, name):
                reading.add_pattern(str(name), pattern, f"{file.name}:{line_of(name)}")


def _values(lookup: Entry) -> list[tuple[str, list[str]]]:
    if isinstance(values := lookup["values"], Entry):
        return [(str(value), _one_or_more(values, value)) for value in values]
    return [(value, []) for value in lookup.texts("values")]


def _one_or_more(entry: Entry, key: str) -> list[str]:
    return [entry.text(key)] if isinstance(entry[key], str) else entry.texts(key)


def _refuse_other_keys(entry: Entry, known: tuple[str, ...]) -> None:
    for key in entry.keys() - set(known):
        raise DataError(f"{entry.place}: a lexicon has no key {key!r} here. Use {' or '.join(known)}.")


def lexicon_yaml(lexicon: Lexicon) -> str:
    import yaml

    sections = {key: value for key, value in asdict(lexicon).items() if value}
    return yaml.safe_dump(sections, allow_unicode=True, sort_keys=False, default_flow_style=None, width=110)
