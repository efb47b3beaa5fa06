"""The Dataset that formats fill, and the checks that all of them get."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from typing import Literal

from meant.core.context import check_locale, parse_timezone
from meant.core.dataset import Dataset, Example, Lookup, Span
from meant.core.errors import DataError, UsageError
from meant.core.limits import MAX_FILE_BYTES, MAX_INTENTS, MAX_TEXT_CHARACTERS
from meant.core.patterns import problem_with
from meant.core.progress import log
from meant.core.text import printable
from meant.data.built_in import kind_of, type_named
from meant.data.cells import intent_named
from meant.data.columns import Wanted, listed
from meant.data.files import File
from meant.data.templates.expansion import Template, expand
from meant.data.templates.syntax import MAX_ALL_PARTS, Parts, size_of
from meant.data.templates.values import SlotValues

Split = Literal["dev", "test"]

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class NoExamplesError(DataError):
    """A source that could be read, and holds no labelled text."""


def split_named(name: object) -> Split | None:
    return _SPLITS.get(name.strip().lower()) if isinstance(name, str) else None


def check_length(text: str, place: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise DataError(f"{place}: a text is over the limit of {MAX_TEXT_CHARACTERS:,} characters. Split it.")


@dataclass
class Reading:
    columns: Wanted = field(default_factory=Wanted)
    language: str | None = None
    keep_bad_spans: bool = False
    dataset: Dataset = field(default_factory=Dataset)
    files: list[File] = field(default_factory=list)
    """Every file of the source, for formats whose files depend on each other."""
    taken: set[str] = field(default_factory=set)
    """The names of the files that have been read, so that none is read twice."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """Each intent that a source declares, with or without examples, and its description or ""."""
    needs_marks: set[str] = field(default_factory=set)
    """Lookups and patterns that are only hints unless an example marks a slot of their name."""
    regex_extractor: Literal["cased", "uncased"] | None = None
    """Set where Rasa's pipeline extracts the marked ones of those under every intent."""
    _declared_at: dict[str, str] = field(default_factory=dict)
    _templates: list[Template] = field(default_factory=list)
    _template_parts: int = 0
    _types: dict[str, str] = field(default_factory=dict)
    _built_ins: set[str] = field(default_factory=set)
    _locales: set[str] = field(default_factory=set)
    _split: Split | None = None
    _first_places: dict[str, str] = field(default_factory=dict)
    _characters: int = 0

    @property
    def size(self) -> int:
        """How many examples and templates there are so far."""
        return len(self.dataset.examples) + len(self._templates)

    def add(
        self, text: str, label: str | None, spans: Iterable[Span], place: str, split: Split | None = None
    ) -> None:
        """An example from a bot's file, where an absent label or text is a gap and not an answer."""
        if not label or label.isspace():
            self.pass_over("examples with no intent", place)
        elif not text or text.isspace():
            self.pass_over("examples with no text", place)
        else:
            self.keep(Example(text, intent_named(label), tuple(spans), split=split, place=place))

    def add_template(self, parts: Parts, label: str, place: str, *, foreign: bool = False) -> None:
        """Its sentences come last, when every file has given its lookups."""
        self._template_parts += size_of(parts)
        if self._template_parts > MAX_ALL_PARTS:
            raise DataError(f"{place}: the templates have over {MAX_ALL_PARTS:,} pieces in all. Use fewer.")
        if all(isinstance(part, str) for part in parts) or not label.strip():
            self.add(" ".join("".join(map(str, parts)).split()), label, (), place)
        else:
            self._templates.append(Template(parts, intent_named(label), place, self._split, foreign))

    def declare_intent(self, label: str, place: str, description: str | None = None) -> None:
        """If it ends with no example, it is counted as lost."""
        if intent := intent_named(label):
            self._declared_at.setdefault(intent, place)
            self.descriptions[intent] = description or self.descriptions.get(intent, "")

    def keep(self, example: Example) -> None:
        check_length(example.text, example.place)
        for span in example.slots:
            if not (span.lies_in(example.text) or self.keep_bad_spans):
                raise DataError(
                    f"{example.place}: the span {span.name!r} runs from {span.start} to {span.end}, which is "
                    f"no part of a text of {len(example.text)} characters. Correct its offsets."
                )
        if self._split and not example.split:
            example = replace(example, split=self._split)
        self.dataset.examples.append(example)

    def count_characters(self, count: int, place: str) -> None:
        """For text that a file brings in by naming it, which it may do any number of times."""
        self._characters += count
        if self._characters > MAX_FILE_BYTES:
            raise DataError(
                f"{place}: with the values filled in, the data is over the limit of "
                f"{MAX_FILE_BYTES >> 30} GB. Use a part of it."
            )

    @contextmanager
    def holding_out(self, split: Split | None) -> Iterator[None]:
        """Marks what is read meanwhile, where a file or sheet is named as a split."""
        outer, self._split = self._split, split or self._split
        try:
            yield
        finally:
            self._split = outer

    def add_synonyms(self, value: str, spellings: Iterable[str]) -> None:
        if others := _others(value, spellings):
            self.dataset.lexicon.synonyms.setdefault(value, []).extend(others)

    def add_lookup(
        self,
        name: str,
        values: Iterable[tuple[str, Iterable[str]]],
        closed: bool = False,
        *,
        strictness: float = 1.0,
        matches_canonical: bool = True,
    ) -> None:
        """`values` pairs each canonical value with its spellings. Lookups of one name add up."""
        lookups = self.dataset.lexicon.lookups
        lookup = lookups.get(name, Lookup({}, closed, strictness, matches_canonical))
        lookup.closed &= closed
        lookup.strictness = min(lookup.strictness, strictness)
        if lookup.matches_canonical and not matches_canonical:
            lookup.values = {value: [value, *others] for value, others in lookup.values.items()}
            lookup.matches_canonical = False
        for value, spellings in values:
            if value := value.strip():
                known = lookup.values.setdefault(value, [])
                if lookup.matches_canonical:
                    known += _others(value, spellings)
                else:
                    known += _others("", [value, *spellings] if matches_canonical else spellings)
        if lookup.values:
            lookups[name] = lookup

    def add_built_in(self, name: str, place: str, *, of: str | None = None, everywhere: bool = False) -> None:
        """An entity is a platform's built-in type, or is `of` one. `everywhere` finds it without marks."""
        lexicon, type_ = self.dataset.lexicon, type_named(of or name)
        if type_:
            self._types.setdefault(name, type_)
        if kind := kind_of(type_):
            lexicon.kinds.setdefault(name, kind)
            if everywhere:
                lexicon.value_slots.setdefault(name, kind)
        elif type_ != "free text" and (of or name) not in self._built_ins:
            self._built_ins.add(of or name)
            self.pass_over("built-in entity types that meant learns from the examples alone", place)

    def add_settings(self, locale: str | None, timezone: str | None, place: str) -> None:
        """An export's own locale and time zone. One that is not known here is counted."""
        try:
            if locale:
                language, *rest = check_locale(locale).split("-")
                self._locales.add("-".join([language.lower(), *(each.upper() for each in rest)]))
            if timezone:
                self.dataset.timezone = self.dataset.timezone or parse_timezone(timezone).key
        except UsageError:
            self.pass_over("locales and time zones that are not known", place)

    def add_pattern(self, name: str, pattern: str, place: str, *, foreign: bool = False) -> None:
        """Another platform's dialect is not the user's mistake, so a `foreign` pattern may be passed over."""
        if not (problem := problem_with(pattern)):
            self.dataset.lexicon.patterns.setdefault(name, []).append(pattern)
        elif foreign:
            self.pass_over("patterns that do not compile", place)
        else:
            raise DataError(f"{place}: a pattern of {name!r} does not compile ({problem}). Correct it.")

    def pass_over(self, kind: str, place: str, count: int = 1) -> None:
        if count:
            self.dataset.passed_over[kind] += count
            self._first_places.setdefault(kind, place)

    def take_json(self, file: File, folder: str) -> list[File]:
        """The JSON files of a folder beside `file`, which no other format will then read."""
        found = [file.beside(f"{folder}/{name}") for name in file.names_in(folder) if name.endswith(".json")]
        self.taken.update(each.name for each in found)
        return found

    def take_alike(self, file: File, recognises: Callable[[File], bool]) -> list[File]:
        """`file` and the other unread YAML files of its format, to be read together."""
        others = (each for each in self.files if each.suffix in (".yml", ".yaml") and each is not file)
        found = [file, *(each for each in others if each.name not in self.taken and recognises(each))]
        self.taken.update(each.name for each in found)
        return found

    def pass_folder(self, file: File, folder: str, kind: str) -> None:
        """Counts the unread files under a folder beside `file`, and keeps them from being opened."""
        top = PurePath(file.name).parent / folder
        for each in self.files:
            if each.name not in self.taken and PurePath(each.name).is_relative_to(top):
                self.taken.add(each.name)
                self.pass_over(kind, each.name)

    def asks_for(self, language: str) -> bool:
        """`--language pt` asks for `pt-BR` too."""
        asked, given = (each.lower().replace("_", "-") for each in (self.language or "", language))
        return given == asked or given.startswith(f"{asked}-")

    def chosen_language(self, languages: Iterable[str], name: str) -> str | None:
        """The one of an export's languages that the user asked for. `pt` finds `pt-br`."""
        known = list(dict.fromkeys(map(str.lower, languages)))
        if self.language is None or not known:
            return None
        asked = self.language.lower().replace("_", "-")
        found = [asked] if asked in known else list(filter(self.asks_for, known))
        if len(found) != 1:
            raise DataError(
                f"{name} has no language {self.language!r}. Give --language one of {listed(known)}."
            )
        return found[0]

    def labels(self) -> dict[str, str]:
        """Each intent, with or without examples, and its description or ""."""
        templated = filter(None, (template.intent for template in self._templates))
        return self.descriptions | {
            intent: self.descriptions.get(intent, "") for intent in (*self.dataset.intents, *templated)
        }

    def finish(self, source: str) -> Dataset:
        dataset, lexicon = self.dataset, self.dataset.lexicon
        dataset.locale = dataset.locale or _shared_locale(self._locales)
        self._expand_templates()
        self._settle_hints()
        for intent in sorted(self._declared_at.keys() - dataset.intents) if self._declared_at else ():
            self.pass_over("intents with no examples", self._declared_at[intent])
        passed_over = "; ".join(
            f"{kind}: {dataset.passed_over[kind]:,} (first at {printable(place)})"
            for kind, place in self._first_places.items()
        )
        if not dataset.examples:
            reason = f" Passed over {passed_over}." if passed_over else ""
            raise NoExamplesError(f"No example found in {source}.{reason} Give labelled texts, or --labels.")
        if (count := len(dataset.intents)) > MAX_INTENTS:
            raise DataError(
                f"{source} has {count:,} intents; the limit is {MAX_INTENTS:,}. "
                "If the wrong column was taken for the labels, name the right one with --label-column."
            )
        for lists in (
            lexicon.synonyms,
            lexicon.patterns,
            *(each.values for each in lexicon.lookups.values()),
        ):
            lists.update({key: list(dict.fromkeys(values)) for key, values in lists.items() if values[1:]})
        if passed_over:
            log.warning("Passed over %s.", passed_over)
        return dataset

    def _expand_templates(self) -> None:
        if self._templates:
            lacking = partial(self.pass_over, "template slots with no values, filled with stand-ins")
            for example in expand(self._templates, SlotValues(self.dataset, self._types, lacking)):
                self.count_characters(len(example.text), example.place)
                self.keep(example)

    def _settle_hints(self) -> None:
        lexicon = self.dataset.lexicon
        if named := self.needs_marks & {*lexicon.lookups, *lexicon.patterns}:
            spans = (span for example in self.dataset.examples for span in example.slots)
            marked = named & {name for span in spans for name in (span.name, span.entity)}
            lexicon.hints |= named - marked - lexicon.global_slots
            if self.regex_extractor:
                lexicon.global_slots |= marked - lexicon.hints
            for name in marked & lexicon.patterns.keys() if self.regex_extractor == "uncased" else ():
                lexicon.patterns[name] = [f"(?i){pattern}" for pattern in lexicon.patterns[name]]


def _shared_locale(locales: set[str]) -> str | None:
    """The one locale, or the language that several have in common."""
    shared = {locale.partition("-")[0] for locale in locales} if len(locales) > 1 else locales
    return next(iter(shared)) if len(shared) == 1 else None


def _others(value: str, spellings: Iterable[str]) -> list[str]:
    return [spelling for spelling in map(str.strip, spellings) if spelling and spelling != value]
