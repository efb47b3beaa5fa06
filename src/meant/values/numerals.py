"""The readings of a token of digits, such as 1.200,50 or 9/3 or 6.45."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from meant.values.dates import Date, Either
from meant.values.times import Clock, Moment

_LONGEST = 40
_EXACT_DIGITS = 15
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])(?:\d\d\1)*\d{3})(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_DECIMAL = re.compile(r"(\d*)([.,])(\d+)")
_SCIENTIFIC = re.compile(r"\d+\.\d+e[+-]?\d+")
_CLOCK = re.compile(r"(\d\d?)([:.])([0-5]\d)(?::([0-5]\d))?")
_DATE = re.compile(r"(\d{1,4})([./-])(\d{1,4})(?:\2(\d{1,4}))?")


class Reading(NamedTuple):
    category: str
    value: Any = None
    sure: bool = False
    cost: int = 0


@lru_cache(maxsize=4096)
def readings(token: str, decimal_mark: str, month_first: bool) -> tuple[Reading, ...]:
    if len(token) > _LONGEST:
        return ()
    if token.isdecimal():
        # A card or account number is no amount, and many JSON readers would round it.
        return (Reading("DIGITS", token, True),) if len(token) <= _EXACT_DIGITS else ()
    return (*_numbers(token, decimal_mark), *_clocks(token), *_dates(token, decimal_mark, month_first))


def full_year(digits: str) -> int | None:
    if len(digits) == 2:
        return int(digits) + (2000 if int(digits) < 50 else 1900)
    return int(digits) if len(digits) == 4 and 1000 <= int(digits) < 3000 else None


def _numbers(token: str, decimal_mark: str) -> Iterator[Reading]:
    """The locale decides only what could be read both ways, such as 1.200."""
    grouped, decimal = _GROUPED.fullmatch(token), _DECIMAL.fullmatch(token)
    if _SCIENTIFIC.fullmatch(token):
        yield Reading("NUMBER", float(token), True)
    elif grouped and not (decimal and decimal[2] == decimal_mark):
        whole = token[: grouped.start(2) - 1] if grouped[2] else token
        digits = whole.replace(grouped[1], "")
        yield Reading("NUMBER", float(f"{digits}.{grouped[2]}") if grouped[2] else int(digits), True)
    elif decimal and (
        decimal[2] == decimal_mark or (decimal[1] and len(decimal[3]) <= 2) or decimal[2] == "."
    ):
        yield Reading("NUMBER", float(f"{decimal[1]}.{decimal[3]}"), True)
    elif (fraction := _DATE.fullmatch(token)) and fraction[2] == "/" and not fraction[4] and int(fraction[3]):
        above, below = int(fraction[1]), int(fraction[3])
        yield Reading("FRACTION", above / below, above < below <= 4 and len(token) == 3)


def _clocks(token: str) -> Iterator[Reading]:
    if (match := _CLOCK.fullmatch(token)) and (clock := Clock.written(match[1], int(match[3]))):
        if match[4]:
            clock = clock._replace(seconds=clock.seconds + int(match[4]), grain="second")
        yield Reading("DIAL", clock, match[2] == ":", int(match[2] == "."))
    elif "t" in token:
        try:
            stamp = datetime.fromisoformat(token.upper())
        except ValueError:
            return
        grain = "second" if token[16:17] == ":" else "minute"
        clock = Clock(stamp.hour, stamp.minute * 60 + stamp.second, grain, exact=True, zone=stamp.tzinfo)
        yield Reading("MOMENT", Moment(Date(stamp.year, stamp.month, stamp.day), clock=clock), True)


def _dates(token: str, decimal_mark: str, month_first: bool) -> Iterator[Reading]:
    if not (match := _DATE.fullmatch(token)):
        return
    first, mark, second, third = match.groups()
    if len(first) == 4:
        if (year := full_year(first)) and 1 <= int(second) <= 12 and (third or mark != "."):
            yield Reading("DATE", Date(year, int(second), int(third) if third else None), True)
    elif len(second) == 4:
        if (year := full_year(second)) and not third and 1 <= int(first) <= 12:
            yield Reading("DATE", Date(year, int(first)), mark == "/", 1)
    elif (year := full_year(third) if third else None) or not third:
        if mark == "/" and len(token) == 5 and 1 <= int(first) <= 12 and 20 < int(second) < 50:
            yield Reading("EXPIRY", Date(full_year(second), int(first)))
        orders = [(int(first), int(second)), (int(second), int(first))][:: 1 if month_first else -1]
        dates = [Date(year, month, day) for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31]
        if dates and token != "24/7":
            date = Either(*dates) if len(set(dates)) == 2 else dates[0]
            if third:  # 12-03-45 may be a bank's sort code, and 1.2.10 a version
                yield Reading(
                    "DATE", date, len(third) == 4 or mark == "/" or (mark == "." and len(token) == 8)
                )
            elif mark == "/":
                yield Reading("DATE", date, True, 1)
            else:
                yield Reading("LOOSE_DATE", date, False, 2)
