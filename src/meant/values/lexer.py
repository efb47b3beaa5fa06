"""Gives each word, numeral and fixed phrase of a text its meanings, which the rules then combine."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from meant.values import cldr
from meant.values.chart import Item
from meant.values.language import Language
from meant.values.numerals import Reading, readings
from meant.values.tokens import Tokens


@cache
def _zones_by_city() -> dict[str, str]:
    from zoneinfo import available_timezones

    names = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc"))
    return {name.rpartition("/")[2].lower(): name for name in names}


class Lexer(NamedTuple):
    text: str
    tokens: Tokens
    language: Language
    alias: Callable[[str, Language], list[Reading]]
    """Parses the phrase that an alias stands for."""

    def items(self) -> Iterator[Item]:
        """In the order of their ends. `dash` and `joined` take up no token: they say how two tokens meet."""
        words, starts, ends, hyphens = self.tokens
        for position, word in enumerate(words):
            if position in hyphens:
                yield Item("dash", position, position, None, False, 0, position)
            touches = position > 0 and starts[position] == ends[position - 1]
            if touches and (word[0].isdigit() or words[position - 1][-1].isdigit()):
                yield Item("joined", position, position, None, False, 0, position)
            if word in self.language.phrases or not word.isalpha():
                for start, (category, value, sure, cost) in self._meanings(position):
                    yield Item(category, start, position + 1, value, sure, cost, start)

    def _meanings(self, position: int) -> Iterator[tuple[int, Reading]]:
        words, language = self.tokens.words, self.language
        word = words[position]
        if word[-1].isdigit() or word[0].isdigit():
            for reading in readings(word, language.decimal_mark, language.month_first):
                yield position, reading
            yield from self._loose_dates(position)
        elif word == "-" and self._is_sign(position):
            yield position, Reading("sign")
        for before, meanings in language.phrases.get(word, ()):
            start = position - len(before)
            if before and (start < 0 or words[start:position] != before):
                continue
            for reading in meanings:
                if reading.category == "ALIAS":
                    yield from (
                        (start, each._replace(sure=reading.sure, cost=-1 - len(before)))
                        for each in self.alias(reading.value, language)
                    )
                    continue
                yield start, reading
                if reading.category == "zone_suffix" and start and self._may_name_a_place(start - 1):
                    yield from self._city_zones(position)
                if reading.category == "CURRENCY" and start and self._may_name_a_place(start - 1):
                    yield from self._currency_names(position)

    def _loose_dates(self, position: int) -> Iterator[tuple[int, Reading]]:
        """Dates of digits that are several tokens: "20 02 2027", "2 / 15" and "17-2"."""
        words, language = self.tokens.words, self.language
        if position < 2 or not words[position - 2].isdecimal():
            return
        first, middle, last = words[position - 2 : position + 1]
        if middle in ("/", "-") or (middle.isdecimal() and 4 in (len(first), len(last))):
            joined = "/".join(filter(str.isdecimal, (first, middle, last)))
            for reading in readings(joined, language.decimal_mark, language.month_first):
                if reading.category == "DATE":
                    yield position - 2, Reading("LOOSE_DATE", reading.value, False, 2)

    def _is_sign(self, position: int) -> bool:
        """A minus stands against its number, and not between two."""
        words, starts, ends, _ = self.tokens
        before = self.text[starts[position] - 1] if position else " "
        after_number = position > 0 and words[position - 1][-1].isdigit()
        return (
            not before.isalnum()
            and not after_number
            and starts[position + 1 : position + 2] == [ends[position]]
        )

    def _city_zones(self, position: int) -> Iterator[tuple[int, Reading]]:
        """As in "5 pm Moscow time", for any city that names an IANA zone."""
        words = self.tokens.words
        for start in range(max(position - 2, 1), position):
            follows_a_clock = any(word[-1].isdigit() for word in words[max(start - 4, 0) : start])
            if follows_a_clock and (zone := _zones_by_city().get("_".join(words[start:position]))):
                yield start, Reading("ZONE", zone, True)

    def _may_name_a_place(self, position: int) -> bool:
        word = self.tokens.words[position]
        return word.isalpha() and word not in self.language.phrases

    def _currency_names(self, position: int) -> Iterator[tuple[int, Reading]]:
        names = cldr.currency_names(self.language.code)
        for start in range(max(position - 4, 0), position):
            if code := names.get(tuple(self.tokens.words[start : position + 1])):
                yield start, Reading("CURRENCY", code, True)
