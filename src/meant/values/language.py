"""Loads a locale's words from the tables in `languages/`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from meant.core.context import check_locale
from meant.values import cldr
from meant.values.currencies import CODES, WORDLIKE_CODES
from meant.values.numerals import Reading
from meant.values.tokens import Tokens, fold, tokenize

_TABLES = Path(__file__).parent / "languages"
_NUMBER_KEY = re.compile(r"-?\d+(\.\d+)?")
_STANDS_ALONE = frozenset(
    [
        "NUMBER",
        "WORDS",
        "ONE",
        "SCALE",
        "GROUP",
        "NTH",
        "NTH_TENS",
        "MONTH",
        "WEEKDAY",
        "SEASON",
        "DAYS_AHEAD",
        "NOW",
        "NOON",
        "PART",
        "EASTER",
        "UNITS",
        "ALIAS",
        "HALF",
        "QUARTER",
        "weekend",
        "grand",
    ]
)
_SOUTHERN = frozenset(("AR", "AU", "BO", "CL", "NZ", "PE", "PY", "UY", "ZA"))
_COUNTED = frozenset(("UNIT", "CURRENCY", "MEASURE"))
_IN_COMPOUNDS = frozenset(("WORDS", "ONE", "SCALE", "NTH", "and_before_tens", "plus_half", "PART"))
_LOOKED_UP = ("no_noun", "plural", "clause_start", "counted", "after_pronoun", "_cue", "_tense")
"""The endings of the categories that only give context, and are in no rule's pattern."""

Phrase = tuple[str, ...]
Tense = Literal["past", "future"]


class Language:
    """The words and conventions of one locale."""

    def __init__(self, code: str, region: str | None) -> None:
        self.code, self.region = code, region
        own = _read(code)
        settings = own if own and region in (None, own["home"]) else own | cldr.conventions(code, region)
        self.decimal_mark: str = settings.get("decimal_mark", ".")
        self.month_first: bool = settings.get("month_first", False)
        self.past_ending: str | None = own.get("past_ending")
        self.abbreviations: set[str] = set()
        self.triggers: set[str] = set()
        """A text with no digit holds a value only if it holds one of these words."""
        self.classes: dict[str, set[str]] = {}
        """The categories of each word, for the rules that look at their neighbours."""
        self.phrases: dict[str, list[tuple[list[str], list[Reading]]]] = {}
        """By their last word: the words before it, and what the whole may mean."""
        self.tenses: dict[str, list[tuple[list[str], Tense]]] = {}
        """Likewise, the phrases that show a tense."""
        self.aliases: dict[str, list[Reading]] = {}
        """What the aliases that have been met so far stand for."""
        meanings: dict[Phrase, dict[str, Reading]] = {}
        codes = {"CODE": {each: each for each in CODES} | {each: f"{each}?" for each in WORDLIKE_CODES}}
        # The English table spells these names out, so that English starts without Babel.
        names = {} if code == "en" else cldr.names(code, region)
        for table in (codes, _read("any"), names, own, own.get("regions", {}).get(region, {})):
            for phrase, reading in self._entries(table):
                meanings.setdefault(phrase, {})[reading.category] = reading
        for phrase, readings in meanings.items():
            self._index(phrase, list(readings.values()))
        pieces = [
            phrase[0]
            for phrase, readings in meanings.items()
            if len(phrase) == 1 and any(map(_joins_compounds, readings.values()))
        ]
        longest_first = "|".join(sorted(pieces, key=len, reverse=True))
        self.piece = re.compile(longest_first) if own.get("compound_numbers") else None
        self.compound_starts = frozenset(piece[:3] for piece in pieces if self.piece)

    def tokenize(self, text: str) -> Tokens:
        return tokenize(
            text, self.abbreviations, self.split if self.piece else None, self.decimal_mark == ","
        )

    def split(self, word: str) -> Sequence[str]:
        """Cuts a compound, such as "einundzwanzig" or "Freitagabend"."""
        if word[:3] not in self.compound_starts or word in self.phrases or self.piece is None:
            return (word,)
        pieces = self.piece.findall(word)
        return pieces if "".join(pieces) == word else (word,)

    def _entries(self, table: dict[str, Any]) -> Iterator[tuple[Phrase, Reading]]:
        for section, rows in table.items():
            if not isinstance(rows, dict) or section == "regions":
                continue
            for key, spellings in rows.items():
                if section == "words":
                    category, value = key, None
                else:
                    category, value = ("ALIAS", key) if section == "aliases" else (section, _value(key))
                if category == "SEASON" and self.region in _SOUTHERN:
                    value = (int(key) + 5) % 12 + 1
                for spelling in map(str.strip, spellings.split("|")):
                    sure = value is not None and not spelling.endswith("?")
                    stem, _, endings = spelling.removesuffix("?").removesuffix("]").partition("[")
                    for ending in ("", *endings.split()):
                        if phrase := self._words(stem + ending):
                            yield phrase, Reading(category, value, sure)

    def _words(self, spelling: str) -> Phrase:
        if spelling.isalpha():
            return (fold(spelling),)
        dotted = set(re.findall(r"(\w+)\.", fold(spelling)))
        self.abbreviations |= dotted
        return tuple(tokenize(spelling, dotted).words)

    def _index(self, phrase: Phrase, readings: list[Reading]) -> None:
        if len(phrase) == 1:
            self.classes[phrase[0]] = {each.category for each in readings}
        if parsed := [each for each in readings if not each.category.endswith(_LOOKED_UP)]:
            self.phrases.setdefault(phrase[-1], []).append((list(phrase[:-1]), parsed))
        for each in readings:
            if each.category.endswith("_tense"):
                tense: Tense = "past" if each.category == "past_tense" else "future"
                self.tenses.setdefault(phrase[-1], []).append((list(phrase[:-1]), tense))
        if any(
            each.category in _STANDS_ALONE or (each.sure and each.category in _COUNTED) for each in readings
        ):
            self.triggers.add(max(phrase, key=len))


def language_of(locale: str | None) -> Language:
    """With no locale, it is English as written in the United States."""
    return _language("en", None) if locale is None else _language_of_code(check_locale(locale))


@lru_cache(maxsize=256)
def _language_of_code(locale: str) -> Language:
    code, *subtags = locale.split("-")
    region = next((tag.upper() for tag in subtags[:2] if len(tag) == 2 or tag.isdigit()), None)
    return _language(code.lower(), region)


_language = lru_cache(maxsize=32)(Language)


def _joins_compounds(reading: Reading) -> bool:
    """A doubtful name of a weekday is too short to be looked for inside words."""
    return reading.category in _IN_COMPOUNDS or (reading.category == "WEEKDAY" and reading.sure)


def _read(name: str) -> dict[str, Any]:
    import tomllib

    path = _TABLES / f"{name}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}


def _value(key: str) -> Any:
    """A key is a number, a name, or several that start with a number: "2 week"."""
    if not _NUMBER_KEY.match(key):
        return key
    parts = [
        float(part) if "." in part else int(part) if part[-1].isdigit() else part for part in key.split()
    ]
    return parts[0] if len(parts) == 1 else tuple(parts)
