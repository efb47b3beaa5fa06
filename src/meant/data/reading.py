"""The Dataset that formats fill, and the checks that all of them get."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from meant.core.dataset import Dataset, Example, Lookup, Span
from meant.core.errors import DataError
from meant.core.limits import MAX_FILE_BYTES, MAX_INTENTS, MAX_TEXT_CHARACTERS
from meant.core.patterns import problem_with
from meant.core.progress import log
from meant.core.text import printable
from meant.data.cells import intent_named
from meant.data.columns import Wanted, listed
from meant.data.files import File

Split = Literal["dev", "test"]

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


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
    _first_places: dict[str, str] = field(default_factory=dict)
    _characters: int = 0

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

    def keep(self, example: Example) -> None:
        check_length(example.text, example.place)
        for span in example.slots:
            if not (span.lies_in(example.text) or self.keep_bad_spans):
                raise DataError(
                    f"{example.place}: the span {span.name!r} runs from {span.start} to {span.end}, which is "
                    f"no part of a text of {len(example.text)} characters. Correct its offsets."
                )
        self.dataset.examples.append(example)

    def count_characters(self, count: int, place: str) -> None:
        """For text that a file brings in by naming it, which it may do any number of times."""
        self._characters += count
        if self._characters > MAX_FILE_BYTES:
            raise DataError(
                f"{place}: with the values filled in, the data is over the limit of "
                f"{MAX_FILE_BYTES >> 30} GB. Use a part of it."
            )

    def hold_out(self, first: int, split: Split | None) -> None:
        """Marks the examples from the given index on, where their file or sheet is named as a split."""
        examples = self.dataset.examples
        if split:
            examples[first:] = [
                replace(example, split=example.split or split) for example in examples[first:]
            ]

    def add_synonyms(self, value: str, spellings: Iterable[str]) -> None:
        if others := _others(value, spellings):
            self.dataset.lexicon.synonyms.setdefault(value, []).extend(others)

    def add_lookup(
        self, name: str, values: Iterable[tuple[str, Iterable[str]]], closed: bool = False
    ) -> None:
        """`values` pairs each canonical value with its spellings."""
        lookups = self.dataset.lexicon.lookups
        lookup = lookups.get(name, Lookup(closed=closed))
        lookup.closed &= closed
        for value, spellings in values:
            if value := value.strip():
                lookup.values.setdefault(value, []).extend(_others(value, spellings))
        if lookup.values:
            lookups[name] = lookup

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

    def pass_built_in(self, place: str) -> None:
        self.pass_over("built-in entity types, which are learned from the examples alone", place)

    def chosen_language(self, languages: Iterable[str], name: str) -> str | None:
        """The one of an export's languages that the user asked for. `pt` finds `pt-br`."""
        known = list(dict.fromkeys(map(str.lower, languages)))
        if self.language is None or not known:
            return None
        asked = self.language.lower().replace("_", "-")
        found = [asked] if asked in known else [each for each in known if each.startswith(f"{asked}-")]
        if len(found) != 1:
            raise DataError(
                f"{name} has no language {self.language!r}. Give --language one of {listed(known)}."
            )
        return found[0]

    def finish(self, source: str) -> Dataset:
        dataset, lexicon = self.dataset, self.dataset.lexicon
        passed_over = "; ".join(
            f"{kind}: {dataset.passed_over[kind]:,} (first at {printable(place)})"
            for kind, place in self._first_places.items()
        )
        if not dataset.examples:
            reason = f" Passed over {passed_over}." if passed_over else ""
            raise DataError(f"No example found in {source}.{reason} Give labelled texts, or --labels.")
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


def _others(value: str, spellings: Iterable[str]) -> list[str]:
    return [spelling for spelling in map(str.strip, spellings) if spelling and spelling != value]
