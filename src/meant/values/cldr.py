"""What the Unicode CLDR knows of a locale, through Babel, which is imported only when one is asked."""

from functools import cache
from typing import TYPE_CHECKING, Any

from meant.values.periods import SECONDS
from meant.values.tokens import tokenize

if TYPE_CHECKING:
    from babel import Locale


def _locale(language: str, region: str | None) -> "Locale | None":
    from babel import Locale, UnknownLocaleError

    for territory in (region, None):
        try:
            return Locale(language, territory)
        except (UnknownLocaleError, ValueError):
            continue
    return None


def conventions(language: str, region: str | None) -> dict[str, Any]:
    """How the locale writes decimals and dates, under the keys of a language's table."""
    if (locale := _locale(language, region)) is None:
        return {}
    pattern = locale.date_formats["short"].pattern
    return {
        "decimal_mark": locale.number_symbols["latn"]["decimal"],
        "month_first": pattern.find("M") < pattern.find("d"),
    }


def names(language: str, region: str | None) -> dict[str, Any]:
    """The names of months, weekdays and units of time, as a language's table."""
    if (locale := _locale(language, region)) is None:
        return {}
    table: dict[str, Any] = {}
    for category, calendar in (("MONTH", locale.months), ("WEEKDAY", locale.days)):
        table[category] = {
            str(number): " | ".join(
                f"{calendar[context][width][number].rstrip('.')}{mark}"
                for context in ("format", "stand-alone")
                for width, mark in (("abbreviated", ".?"), ("wide", ""))
            )
            for number in calendar["format"]["wide"]
        }
    table["UNIT"] = {unit: " | ".join(_unit_names(locale, unit)) for unit in SECONDS if unit != "quarter"}
    return table


def _unit_names(locale: "Locale", unit: str) -> set[str]:
    from babel.units import format_unit

    spelled = (format_unit(count, f"duration-{unit}", "long", locale=locale) for count in (1, 2, 5))
    return {"".join(letter for letter in text if not letter.isdigit()).strip() for text in spelled}


@cache
def currency_names(language: str) -> dict[tuple[str, ...], str]:
    """Today's ISO 4217 codes, by the words of their names: "swiss francs", "canada dollar"."""
    from babel.core import get_global
    from babel.numbers import get_currency_name

    if (locale := _locale(language, None)) is None:
        return {}
    names = {}
    for region in get_global("territory_currencies"):
        if code := currency(region):
            for count in (1, 2):
                words = tokenize(get_currency_name(code, count, locale)).words
                names[tuple(words)] = code
                names[(*tokenize(locale.territories.get(region, region)).words, words[-1])] = code
    return names


@cache
def currency(region: str) -> str | None:
    from babel.numbers import get_territory_currencies

    return next(iter(get_territory_currencies(region)), None)
