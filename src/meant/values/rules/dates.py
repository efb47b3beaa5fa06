"""Rules for dates of the calendar: days, months, years, seasons and quarters."""

from collections.abc import Sequence

from meant.values.chart import (
    Certainty,
    Chart,
    Item,
    Rule,
    always,
    at_phrase_end,
    if_all,
    if_any_at_phrase_end,
    if_last,
    never,
)
from meant.values.dates import Current, Date, Easter, Expression, Quarter, Season, Weekend
from meant.values.numerals import full_year
from meant.values.relations import Nth, combine


def _day_number(number: int) -> int | None:
    """A little more than any month has, so that "March 32" gives no value rather than March."""
    return number if 1 <= number <= 39 else None


def _near_year(number: int | None) -> int | None:
    return number if number and 1900 <= number < 2100 else None


def _spoken_year(century: int, rest: int) -> int | None:
    return _near_year(century * 100 + rest)


def day(number: int) -> Date | None:
    return Date(day=number) if 1 <= number <= 31 else None


def weekday(number: int) -> Date:
    return Date(weekday=number)


def month(number: int) -> Date:
    return Date(month=number)


def year(number: int) -> Date | None:
    return Date(number) if _near_year(number) else None


def _month_day(month: int, day: int | str) -> Date | None:
    return Date(None, month, int(day)) if _day_number(int(day)) else None


def _day_month(day: int | str, month: int) -> Date | None:
    return _month_day(month, day)


def _weekday_day(weekday: int, day: int, least: int = 1) -> Date | None:
    return Date(day=day, weekday=weekday) if least <= day <= 31 else None


def _weekday_of(number: int, date: Expression) -> Expression | None:
    return combine(weekday(number), date)


def _day_of(number: int, outer: Expression) -> Expression | None:
    return combine(Date(day=number), outer) if outer.grain == "month" and _day_number(number) else None


def _in_year(date: Expression, number: int | None) -> Expression | None:
    return combine(date, Date(number)) if number and date.cycle == "year" else None


def _with_short_year(day: int, month: int, digits: str) -> Date | None:
    """In "3 May 27" the last number is the year, as long as it cannot be an hour."""
    return Date(full_year(digits), month, day) if len(digits) == 2 and 24 < int(digits) < 40 else None


def _day_month_in_digits(day: int, month: str) -> Date | None:
    return _month_day(int(month), day) if len(month) == 2 and 1 <= int(month) <= 12 else None


def _compact(digits: str) -> Date | None:
    """ISO 8601's basic form, such as 20270310."""
    if len(digits) != 8 or not _near_year(int(digits[:4])) or not 1 <= int(digits[4:6]) <= 12:
        return None
    return Date(int(digits[:4]), int(digits[4:6]), int(digits[6:]))


def _quarter(number: int | str, unit: str = "quarter") -> Quarter | None:
    return Quarter(int(number)) if 1 <= int(number) <= 4 and unit == "quarter" else None


def _week(number: int, outer: Expression | None) -> Nth | None:
    outer = outer or Current("year")
    return Nth(number, "week", outer) if 1 <= number <= 53 and outer.grain == "year" else None


def is_no_order(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "the 3rd" from "the 3rd payment", and from "the first", which is seldom a date."""
    return at_phrase_end(chart, parts) and chart.words[parts[-1].first][0].isdigit()


def _counts_nothing(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "June 20" from "in June 20 people came", and a year from "on 3 June 2000 dollars"."""
    return not chart.precedes(parts[-1].end, "counted", "CURRENCY", "SYMBOL", "CODE")


def _is_of_a_card(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """A card that expires 10/31 lasts until 2031, and an offer until 31 October."""
    return all(chart.mentions(parts[0].start, cue) for cue in ("card_cue", "expiry_cue")) or None


def _is_no_hour(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """In "el viernes a las 9", "las 9" is no day."""
    return None if chart.follows(parts[-1].start, "at") else False


def _is_no_clock(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Tells "le 17 02" from "le 17 10 heures"."""
    return None if chart.precedes(parts[-1].end, "oclock") else at_phrase_end(chart, parts)


def _is_no_party(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "3 May 27" from "a table for 3 May 27"."""
    return at_phrase_end(chart, parts) and not chart.follows(parts[0].start, "for", "of")


def _has_a_year(chart: Chart, parts: Sequence[Item]) -> bool:
    return _near_year(parts[-1].value) is not None and _counts_nothing(chart, parts)


def _if_one_date(sure: Certainty) -> Certainty:
    """With a dash, "Monday-Friday next week" is a range. In "Montag morgen", the last word is the morning."""

    def checked(chart: Chart, parts: Sequence[Item]) -> bool | None:
        seam = parts[-1].start
        is_two = chart.follows(seam, "dash") or (len(parts) == 2 and chart.precedes(seam, "PART"))
        return None if is_two else sure(chart, parts)

    return checked


RULES = [
    Rule("DAY", "INTEGER", _day_number, never),
    Rule("DAY", "ORDINAL", _day_number),
    Rule("YEAR", "DIGITS", lambda digits: full_year(digits) if len(digits) == 4 else None, never),
    Rule("YEAR", "WORDS", _near_year, never),
    Rule("YEAR", "WORDS WORDS", lambda a, b: _spoken_year(a, b) if 9 < b < 100 else None, never),
    Rule("YEAR", "WORDS oh WORDS", lambda a, b: _spoken_year(a, b) if b < 10 else None, never),
    Rule("YEAR", "apostrophe DIGITS", full_year, never),
    # One field.
    Rule("DATE", "YEAR", year, never),
    Rule("DATE", "~in YEAR", year, at_phrase_end),
    Rule("DATE", "the? year YEAR", Date, always),
    Rule("DATE", "YEAR era", Date, always),
    Rule("DATE", "MONTH", month),
    Rule("DATE", "~on|in MONTH", month, always),
    Rule("DATE", "the? month of MONTH", month, always),
    Rule("DATE", "WEEKDAY", weekday),
    Rule("DATE", "~on WEEKDAY", weekday, at_phrase_end),
    Rule("DATE", "ORDINAL", day, never, 1),
    Rule("DATE", "the ORDINAL", day, is_no_order),
    Rule("DATE", "~on the ORDINAL", day, at_phrase_end),
    Rule("DATE", "the day? INTEGER", day, _is_no_hour, 2),
    Rule("DATE", "day_number DAY", day, at_phrase_end),
    Rule("DATE", "~on_day day? DAY", day, at_phrase_end),
    Rule("DATE", "the? DAY of the|every month", day, always),
    # Two fields.
    Rule("DATE", "MONTH the? DAY", _month_day, if_any_at_phrase_end),
    Rule("DATE", "MONTH dash|slash? DIGITS", _month_day, _counts_nothing),
    Rule("DATE", "the? day? DAY of|dash|slash? MONTH", _day_month),
    Rule("DATE", "DAY of MONTH", _day_month, always),
    Rule("DATE", "DIGITS MONTH", _day_month, at_phrase_end),
    Rule("DATE", "WEEKDAY comma? the? ORDINAL", _weekday_day, if_any_at_phrase_end),
    Rule("DATE", "WEEKDAY the INTEGER", _weekday_day, at_phrase_end),
    Rule("DATE", "on_day WEEKDAY INTEGER", _weekday_day, at_phrase_end),
    Rule("DATE", "WEEKDAY INTEGER", lambda name, number: _weekday_day(name, number, 13), at_phrase_end),
    Rule("DATE", "WEEKDAY INTEGER", _weekday_day, never, 3),
    Rule("DATE", "DAY comma MONTH", _day_month, never, 1),
    Rule("DATE", "DAY MONTH DIGITS", _with_short_year, _is_no_party),
    # Digits alone.
    Rule("DATE", "~on_day DAY DIGITS", _day_month_in_digits, _is_no_clock, -1),
    Rule("DATE", "EXPIRY", sure=_is_of_a_card),
    Rule("DATE", "DIGITS", _compact, never),
    Rule("DATE", "LOOSE_DATE", sure=never),
    Rule("DATE", "~on|on_day LOOSE_DATE", sure=at_phrase_end, cost=-2),
    Rule("DATE", "LOOSE_DATE ordinal_dot", sure=always, cost=-2),
    # Dates that narrow each other.
    Rule("DATE", "DATE comma|of|in|dash|slash? YEAR", _in_year, _has_a_year),
    Rule(
        "DATE", "DATE dash|slash|of DIGITS", lambda date, digits: _in_year(date, full_year(digits)), never, 1
    ),
    Rule("DATE", "YEAR dash|slash DATE", lambda number, date: _in_year(date, _near_year(number)), cost=1),
    Rule("DATE", "YEAR comma? DATE", lambda number, date: _in_year(date, _near_year(number)), never, 1),
    Rule("DATE", "DATE comma|of|in|from|possessive? DATE", combine, _if_one_date(if_all)),
    Rule("DATE", "WEEKDAY comma? DATE", _weekday_of, _if_one_date(if_last)),
    Rule("DATE", "MONTH of? DATE", lambda name, date: None if date.cycle else combine(month(name), date)),
    Rule("DATE", "the? ORDINAL day? of? DATE", _day_of),
    Rule("DATE", "the? DAY of DATE", _day_of),
    Rule("DATE", "~on|in DATE", sure=if_last),
    Rule("DATE", "~the DATE", lambda date: None if isinstance(date, Current) else date, cost=1),
    # Named periods.
    Rule("DATE", "EASTER", lambda church: Easter(church == "orthodox")),
    Rule("NAMED", "SEASON", Season),
    Rule("NAMED", "weekend", Weekend, always),
    Rule("DATE", "the? NAMED"),
    Rule("DATE", "~in the? NAMED", sure=at_phrase_end),
    Rule("DATE", "the? ORDINAL UNIT", _quarter, always),
    Rule("DATE", "quarter_letter joined DIGITS", _quarter, always),
    Rule("DATE", "the? week INTEGER of|in? DATE?", _week, if_any_at_phrase_end),
]
