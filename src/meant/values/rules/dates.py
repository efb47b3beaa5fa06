"""Rules for days and longer periods, and for times relative to the present."""

from collections.abc import Sequence

from meant.values.chart import Chart, Item, Rule, always, at_phrase_end, if_all, if_any_at_phrase_end, never
from meant.values.dates import (
    Current,
    Date,
    Easter,
    Either,
    Enclosing,
    Expression,
    Neighbour,
    Nth,
    Quarter,
    Season,
    Shifted,
    Weekend,
    Within,
    combine,
)
from meant.values.numerals import full_year
from meant.values.periods import DAY, SECONDS, Duration
from meant.values.times import Portion


def _day(number: int) -> int | None:
    """A little more than any month has, so that "March 32" gives no value rather than March."""
    return number if 1 <= number <= 39 else None


def _year(number: int) -> int | None:
    return number if 1900 <= number < 2100 else None


def _weekday_and_day(weekday: int, day: int) -> Date | None:
    return Date(day=day, weekday=weekday) if 1 <= day <= 31 else None


def _compact(digits: str) -> Date | None:
    """ISO 8601's basic form, such as 20270310."""
    if len(digits) != 8 or not _year(int(digits[:4])) or not 1 <= int(digits[4:6]) <= 12:
        return None
    return Date(int(digits[:4]), int(digits[4:6]), int(digits[6:]))


def _quarter(number: int) -> Quarter | None:
    return Quarter(number) if 1 <= number <= 4 else None


def _relative(steps: int, date: Expression) -> Expression | None:
    """ "This", "next" or "last" with something that recurs."""
    if date.cycle is None:
        return None
    if steps == 0:
        return Within(date, date) if date.cycle == "week" else date  # today counts as "this Friday"
    return Neighbour(date, steps)


def _of_next_week(date: Expression) -> Expression | None:
    """English "next Friday" is more often that of next week than the first to come."""
    return Either(Within(date, Current("week", 1)), Neighbour(date, 1)) if date.cycle == "week" else None


def _nth(position: int, unit: str, outer: Expression) -> Nth | None:
    return (
        Nth(position, unit, outer) if DAY <= SECONDS[unit] < SECONDS[outer.grain] and position < 367 else None
    )


def _nth_weekday(position: int, weekday: int, outer: Expression) -> Nth | None:
    return (
        Nth(position, "day", outer, weekday)
        if SECONDS[outer.grain] > SECONDS["week"] and position < 54
        else None
    )


def _nth_weekend(position: int, outer: Expression) -> Expression | None:
    saturday = _nth_weekday(position, 5, outer)
    return Within(Weekend(), Enclosing("week", saturday)) if saturday else None


def _weekend_at(date: Expression) -> Expression | None:
    """The weekend that holds a day or lies next to it, which for a Monday is the one before."""
    if date.grain != "day":
        return None
    return Within(Weekend(), Enclosing("week", Shifted(Duration((("day", 1),)), -1, date)))


def _shifted(duration: Duration, sign: int, origin: Expression) -> Shifted | None:
    if origin.cycle == "week" and origin.grain == "day":  # "a week from Friday" counts from the one to come
        origin = Neighbour(origin, 1)
    fits = SECONDS[origin.grain] < DAY or (origin.grain == "day" and SECONDS[duration.unit] >= DAY)
    return Shifted(duration, sign, None if origin == Current("second") else origin) if fits else None


def _in_minutes(count: int) -> Shifted | None:
    return Shifted(Duration((("minute", count),)), 1) if 0 < count <= 60 else None


def _weekdays_away(count: int, weekday: int) -> Neighbour | None:
    return Neighbour(Date(weekday=weekday), count) if 0 < abs(count) < 10 else None


def _beside(unit: str, sign: int, date: Expression) -> Expression | None:
    return Enclosing(unit, date, sign) if SECONDS[unit] >= SECONDS[date.grain] >= DAY else None


def _portion_of_day(date: Expression, third: int, unit: str) -> Portion | None:
    return Portion(third, date) if date.grain == unit == "day" else None


def _this(unit: str) -> Current | None:
    return Current(unit) if SECONDS[unit] >= DAY else None


def _in_year(date: Expression, year: int | None) -> Expression | None:
    return combine(date, Date(year)) if year and date.cycle == "year" else None


def _is_the_answer(chart: Chart, parts: Sequence[Item]) -> bool:
    """In a sentence, "now" is seldom the time that is being asked for."""
    return len(chart.words) - (parts[0].end - parts[0].start) <= 2 or chart.follows(parts[0].start, "for")


def _is_one_unit(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Tells "last week" from "my last week" and "the last day of school". "The last weeks" is vague."""
    if any(chart.precedes(part.start, "plural") for part in parts):
        return None
    owned = chart.follows(parts[0].start, "determiner", "possessive") or chart.precedes(parts[-1].end, "of")
    return if_all(chart, parts) and not owned


def _is_no_order(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "the 3rd" from "the 3rd payment", and from "the first", which is seldom a date."""
    return at_phrase_end(chart, parts) and chart.words[parts[-1].first][0].isdigit()


RULES = [
    Rule("DAY", "INTEGER", _day, never),
    Rule("DAY", "ORDINAL", _day),
    Rule("YEAR", "DIGITS", lambda digits: full_year(digits) if len(digits) == 4 else None, never),
    Rule("YEAR", "WORDS", _year, never),
    Rule(
        "YEAR",
        "WORDS WORDS",
        lambda century, rest: _year(century * 100 + rest) if 9 < rest < 100 else None,
        never,
    ),
    Rule(
        "YEAR",
        "WORDS oh WORDS",
        lambda century, rest: _year(century * 100 + rest) if rest < 10 else None,
        never,
    ),
    Rule("YEAR", "apostrophe DIGITS", full_year, never),
    Rule("DATE", "YEAR", lambda year: Date(year) if _year(year) else None, never),
    Rule("DATE", "~in YEAR", lambda year: Date(year) if _year(year) else None, at_phrase_end),
    Rule("DATE", "the? year YEAR", Date, always),
    Rule("DATE", "MONTH", lambda month: Date(month=month)),
    Rule("DATE", "the? month of MONTH", lambda month: Date(month=month), always),
    Rule("DATE", "WEEKDAY", lambda weekday: Date(weekday=weekday)),
    Rule("DATE", "ORDINAL", lambda day: Date(day=day) if 1 <= day <= 31 else None, never, 1),
    Rule("DATE", "the ORDINAL", lambda day: Date(day=day) if 1 <= day <= 31 else None, _is_no_order),
    Rule("DATE", "the day? INTEGER", lambda day: Date(day=day) if 1 <= day <= 31 else None, never, 1),
    Rule("DATE", "day_number DAY", lambda day: Date(day=day) if day <= 31 else None, at_phrase_end),
    Rule("DATE", "~on_day day? DAY", lambda day: Date(day=day) if day <= 31 else None, at_phrase_end),
    Rule("DATE", "MONTH the? DAY", lambda month, day: Date(None, month, day), if_any_at_phrase_end),
    Rule(
        "DATE",
        "MONTH dash|slash? DIGITS",
        lambda month, day: _day(int(day)) and Date(None, month, int(day)),
        always,
    ),
    Rule("DATE", "the? day? DAY of|dash|slash? MONTH", lambda day, month: Date(None, month, day)),
    Rule("DATE", "DAY of MONTH", lambda day, month: Date(None, month, day), always),
    Rule(
        "DATE",
        "DIGITS MONTH",
        lambda day, month: _day(int(day)) and Date(None, month, int(day)),
        at_phrase_end,
    ),
    Rule(
        "DATE", "the? ORDINAL day of MONTH", lambda day, month: _day(day) and Date(None, month, day), always
    ),
    Rule("DATE", "WEEKDAY comma? the? ORDINAL", _weekday_and_day, if_any_at_phrase_end),
    Rule("DATE", "WEEKDAY INTEGER", _weekday_and_day, at_phrase_end, 3),
    Rule(
        "DATE",
        "WEEKDAY INTEGER",
        lambda weekday, day: _weekday_and_day(weekday, day) if day > 12 else None,
        at_phrase_end,
    ),
    Rule("DATE", "on_day WEEKDAY INTEGER", _weekday_and_day, at_phrase_end),
    Rule("DATE", "WEEKDAY the INTEGER", _weekday_and_day, at_phrase_end),
    Rule("DATE", "DIGITS", _compact, never),
    Rule("DATE", "LOOSE_DATE", sure=never),
    Rule("DATE", "~on|on_day LOOSE_DATE", sure=at_phrase_end, cost=-2),
    Rule("DATE", "LOOSE_DATE ordinal_dot", sure=always, cost=-2),
    Rule(
        "DATE",
        "DATE comma|of|in|dash|slash? YEAR",
        _in_year,
        lambda _, parts: _year(parts[-1].value) is not None,
    ),
    Rule("DATE", "DATE dash|slash|of DIGITS", lambda date, year: _in_year(date, full_year(year)), never, 1),
    Rule("DATE", "YEAR comma|dash|slash? DATE", lambda year, date: _in_year(date, _year(year)), cost=1),
    Rule("DATE", "DATE comma|of|in|from|possessive? DATE", combine, if_all),
    Rule(
        "DATE",
        "WEEKDAY comma? DATE",
        lambda weekday, date: combine(Date(weekday=weekday), date),
        lambda _, parts: parts[-1].sure,
    ),
    Rule(
        "DATE", "MONTH of? DATE", lambda month, date: None if date.cycle else combine(Date(month=month), date)
    ),
    Rule("DATE", "the? ORDINAL day? of? DATE", lambda day, date: _day(day) and combine(Date(day=day), date)),
    Rule("DATE", "the? DAY of DATE", lambda day, date: combine(Date(day=day), date)),
    Rule("DATE", "the? DAY of the month", lambda day: Date(day=day), always),
    Rule("DATE", "~on|in DATE", sure=if_any_at_phrase_end),
    Rule("DATE", "~on|in MONTH", lambda month: Date(month=month), always),
    Rule("DATE", "~on WEEKDAY", lambda weekday: Date(weekday=weekday), at_phrase_end),
    Rule("DATE", "~on the ORDINAL", lambda day: Date(day=day) if 1 <= day <= 31 else None, at_phrase_end),
    Rule("DATE", "~the DATE", lambda date: date if date.grain == "day" else None, cost=1),
    # Named periods.
    Rule("DATE", "EASTER", lambda church: Easter(church == "orthodox")),
    Rule("NAMED", "SEASON", Season),
    Rule("NAMED", "weekend", Weekend, always),
    Rule("DATE", "the? NAMED"),
    Rule("DATE", "~in the? NAMED", sure=at_phrase_end),
    Rule("DATE", "the? ORDINAL UNIT", lambda n, unit: _quarter(n) if unit == "quarter" else None, always),
    Rule("DATE", "quarter_letter joined DIGITS", lambda number: _quarter(int(number)), always),
    Rule("DATE", "week INTEGER", lambda number: _nth(number, "week", Current("year")), at_phrase_end),
    # Relative to the present.
    Rule("DATE", "DAYS_AHEAD", lambda days: Current("day", days)),
    Rule("INSTANT", "NOW", lambda _: Current("second"), _is_the_answer),
    Rule("DATE", "the? WHICH UNIT", lambda steps, unit: _this(unit) and Current(unit, steps), _is_one_unit),
    Rule("DATE", "the? DATE WHICH_AFTER", lambda date, steps: _relative(steps, date), if_all, 1),
    Rule(
        "DATE",
        "the? UNIT WHICH_AFTER",
        lambda unit, steps: _this(unit) and Current(unit, steps),
        _is_one_unit,
    ),
    Rule("RECURRING", "WEEKDAY", lambda weekday: Date(weekday=weekday)),
    Rule("RECURRING", "MONTH", lambda month: Date(month=month)),
    Rule("RECURRING", "NAMED"),
    Rule("DATE", "the? WHICH RECURRING", _relative, if_any_at_phrase_end),
    Rule("DATE", "the? WHICH DATE", _relative, if_all, 1),
    Rule("DATE", "WHICH ORDINAL", lambda steps, day: _day(day) and _relative(steps, Date(day=day)), never, 1),
    Rule("DATE", "the? RECURRING WHICH_AFTER", lambda date, steps: _relative(steps, date), always),
    Rule("DATE", "next_week RECURRING", _of_next_week, always, -1),
    Rule(
        "SHIFTED",
        "in_future about? DURATION time?",
        lambda duration: Shifted(duration, 1),
        if_any_at_phrase_end,
    ),
    Rule("SHIFTED", "DURATION from_now", lambda duration: Shifted(duration, 1), always),
    Rule("SHIFTED", "DURATION ago", lambda duration: Shifted(duration, -1), always),
    Rule("SHIFTED", "ago_before about? DURATION", lambda duration: Shifted(duration, -1), always),
    Rule("SHIFTED", "in_future? DURATION SIDE DATE|MOMENT|INSTANT", _shifted, if_all),
    Rule(
        "SHIFTED",
        "in_future? DURATION from DATE|MOMENT|INSTANT",
        lambda span, at: _shifted(span, 1, at),
        if_all,
    ),
    Rule("SHIFTED", "in_future INTEGER", _in_minutes, never),
    Rule("DATE", "INTEGER WEEKDAY|WEEKDAYS from_now", lambda count, day: _weekdays_away(count, day), always),
    Rule("DATE", "INTEGER WEEKDAY|WEEKDAYS ago", lambda count, day: _weekdays_away(-count, day), always),
    Rule("DATE", "SHIFTED", lambda shifted: shifted if shifted.grain == "day" else None),
    Rule("INSTANT", "SHIFTED", lambda shifted: shifted if shifted.grain != "day" else None),
    # Relative to another date.
    Rule("POSITION", "ORDINAL", lambda position: position or None),
    Rule("POSITION", "final", lambda: -1),
    Rule("POSITION", "ORDINAL to? final", lambda position: -position or None),
    Rule("WHOLE", "DATE"),
    Rule("WHOLE", "the UNIT", _this, always),
    Rule("DATE", "the? POSITION UNIT of|in WHOLE", _nth, always),
    Rule("DATE", "the? POSITION WEEKDAY of|in? WHOLE", _nth_weekday, always, -1),
    Rule("DATE", "the? POSITION weekend of|in WHOLE", _nth_weekend, always, -1),
    Rule("DATE", "the? week INTEGER of|in? DATE", lambda number, year: _nth(number, "week", year), always),
    Rule("DATE", "DATE weekend", _weekend_at, if_all),
    Rule("DATE", "the? weekend of DATE", _weekend_at, if_all),
    Rule("DATE", "DATE WEEKS_ON", lambda date, weeks: _shifted(Duration((("week", weeks),)), 1, date)),
    Rule("DATE", "DATE at? the? PORTION of? the? UNIT", _portion_of_day),
    Rule("DATE", "all WHOLE"),
    Rule("DATE", "all UNIT", _this, always),
    Rule(
        "DATE",
        "the? week of|week_from DATE",
        lambda date: Enclosing("week", date) if date.grain == "day" else None,
    ),
    Rule("DATE", "the? UNIT SIDE DATE", _beside, lambda _, parts: parts[-1].sure, 1),
    Rule(
        "DATE",
        "the? WEEKDAY SIDE DATE",
        lambda day, sign, date: Neighbour(Date(weekday=day), sign, date),
        if_all,
    ),
    Rule(
        "DATE",
        "the? ORDINAL WEEKDAY SIDE DATE",
        lambda count, day, sign, date: (
            Neighbour(Date(weekday=day), sign * count, date) if 0 < count < 10 else None
        ),
        always,
        -1,
    ),
    Rule("DATE", "the? PORTION of? about? WHOLE", Portion, if_any_at_phrase_end),
    Rule("DATE", "the? PORTION of? MONTH", lambda third, month: Portion(third, Date(month=month)), always),
    Rule(
        "DATE",
        "the? PORTION of? YEAR",
        lambda third, year: _year(year) and Portion(third, Date(year)),
        always,
    ),
    Rule(
        "DATE",
        "the? PORTION of? UNIT",
        lambda third, unit: _this(unit) and Portion(third, Current(unit)),
        always,
        1,
    ),
]
