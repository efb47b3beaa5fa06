"""Rules for dates and times that are counted from the present, or from another date."""

from collections.abc import Sequence

from meant.values.chart import Chart, Item, Rule, always, if_all, if_any_at_phrase_end, if_last, never
from meant.values.dates import (
    Current,
    Either,
    Enclosing,
    Expression,
    Neighbour,
    Nth,
    Shifted,
    Weekend,
    Within,
)
from meant.values.periods import DAY, SECONDS, Duration
from meant.values.ranges import Edge, Portion
from meant.values.rules.dates import day, month, weekday, year

NOW = Current("second")


def _current(unit: str, steps: int = 0) -> Current | None:
    return Current(unit, steps) if SECONDS[unit] >= DAY else None


def _which(steps: int, date: Expression | None) -> Expression | None:
    """This (0), the next (1) or the last (-1) of something that recurs."""
    if date is None or date.cycle is None:
        return None
    if steps == 0:
        return Within(date, date) if date.cycle == "week" else date  # today counts as "this Friday"
    return Neighbour(date, steps)


def _of_next_week(date: Expression) -> Expression | None:
    """English "next Friday" is more often that of next week than the first to come."""
    return Either(Within(date, Current("week", 1)), Neighbour(date, 1)) if date.cycle == "week" else None


def _weekdays_away(
    count: int, name: int, sign: int = 1, origin: Expression | None = None
) -> Neighbour | None:
    return Neighbour(weekday(name), sign * count, origin) if 0 < count < 10 else None


def _after(duration: Duration, origin: Expression = NOW) -> Shifted | None:
    return _shifted(duration, 1, origin)


def _before(duration: Duration) -> Shifted | None:
    return _shifted(duration, -1, NOW)


def _shifted(duration: Duration, sign: int, origin: Expression) -> Shifted | None:
    if origin.cycle == "week" and origin.grain == "day":  # "a week from Friday" counts from the one to come
        origin = Neighbour(origin, 1)
    fits = SECONDS[origin.grain] < DAY or (origin.grain == "day" and SECONDS[duration.unit] >= DAY)
    return Shifted(duration, sign, None if origin == NOW else origin) if fits else None


def _weeks_on(duration: Duration, date: Expression) -> Shifted | None:
    """British "two weeks on Friday"."""
    is_near = date.cycle == "week" or isinstance(date, Current)
    return _after(duration, date) if duration.unit == "week" and is_near else None


def _weekends_away(count: int, sign: int) -> Neighbour | None:
    return Neighbour(Weekend(), sign * count) if 0 < count < 10 else None


def _nth(position: int, unit: str, outer: Expression) -> Nth | None:
    fits = DAY <= SECONDS[unit] < SECONDS[outer.grain] and abs(position) < 367
    return Nth(position, unit, outer) if fits else None


def _nth_weekday(position: int, name: int, outer: Expression) -> Nth | None:
    fits = SECONDS[outer.grain] > SECONDS["week"] and abs(position) < 54
    return Nth(position, "day", outer, name) if fits else None


def _nth_weekend(position: int, outer: Expression) -> Expression | None:
    saturday = _nth_weekday(position, 5, outer)
    return _weekend_at(saturday) if saturday else None


def _weekend_at(date: Expression) -> Expression | None:
    """The weekend that holds a day or comes after it. For a Monday, it is the one before."""
    eve = Shifted(Duration.of(1, "day"), -1, date)
    return Within(Weekend(), Enclosing("week", eve)) if date.grain == "day" else None


def _nearest(name: int, date: Expression) -> Neighbour | None:
    earliest = Shifted(Duration.of(4, "day"), -1, date)
    return Neighbour(weekday(name), 1, earliest) if date.grain == "day" else None


def _beside(unit: str, sign: int, date: Expression) -> Expression | None:
    return Enclosing(unit, date, sign) if SECONDS[unit] >= SECONDS[date.grain] >= DAY else None


def _edge(position: int, duration: Duration, whole: Expression) -> Edge | None:
    return (
        Edge(position, duration, whole)
        if abs(position) == 1 and duration.seconds < SECONDS[whole.grain]
        else None
    )


def _half(number: int, _: float, whole: Expression) -> Edge | None:
    return _edge(3 - 2 * number, Duration.of(6, "month"), whole) if whole.grain == "year" else None


def _portion(third: int, whole: Expression | None) -> Portion | None:
    return Portion(third, whole) if whole else None


def _portion_of_day(date: Expression, third: int, unit: str) -> Portion | None:
    return Portion(third, date) if date.grain == unit == "day" else None


def _is_the_answer(chart: Chart, parts: Sequence[Item]) -> bool:
    """In a sentence, "now" is seldom the time that is being asked for."""
    return len(chart.words) - (parts[0].end - parts[0].start) <= 2 or chart.follows(parts[0].start, "for")


def _is_one_unit(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Tells "last week" from "my last week" and "the last day of school". "The last weeks" is vague."""
    if any(chart.precedes(part.start, "plural") for part in parts):
        return None
    owned = chart.follows(parts[0].start, "determiner", "possessive") or chart.precedes(parts[-1].end, "of")
    follows_another = any(part.value == "day" for part in parts)  # "and back the next day"
    return if_all(chart, parts) and not owned and not follows_another


RULES = [
    Rule("DATE", "DAYS_AHEAD", lambda days: Current("day", days)),
    Rule("INSTANT", "NOW", lambda _: NOW, _is_the_answer),
    # This, next and last.
    Rule("DATE", "the? WHICH UNIT", lambda steps, unit: _current(unit, steps), _is_one_unit),
    Rule("DATE", "the? UNIT WHICH_AFTER", _current, _is_one_unit),
    Rule("RECURRING", "WEEKDAY", weekday),
    Rule("RECURRING", "MONTH", month),
    Rule("RECURRING", "NAMED"),
    Rule("DATE", "the? WHICH RECURRING", _which, if_any_at_phrase_end),
    Rule("DATE", "the? WHICH DATE", _which, if_all, 1),
    Rule("DATE", "WHICH ORDINAL", lambda steps, number: _which(steps, day(number)), never, 1),
    Rule("DATE", "the? RECURRING WHICH_AFTER", lambda date, steps: _which(steps, date), always),
    Rule("DATE", "the? DATE WHICH_AFTER", lambda date, steps: _which(steps, date), if_all, 1),
    Rule("DATE", "next_week RECURRING", _of_next_week, if_any_at_phrase_end, -1),
    # A duration away.
    Rule("SHIFTED", "in_future about? DURATION time?", _after, if_any_at_phrase_end),
    Rule(
        "SHIFTED", "in_future INTEGER", lambda n: _after(Duration.of(n, "minute")) if n <= 60 else None, never
    ),
    Rule("SHIFTED", "in_future? DURATION from_now", _after, always),
    Rule("SHIFTED", "DURATION afterwards", _after, never),
    Rule("SHIFTED", "DURATION ago", _before, always),
    Rule("SHIFTED", "ago_before about? DURATION", _before, always),
    Rule("SHIFTED", "in_future? DURATION SIDE DATE|MOMENT|INSTANT", _shifted, if_all),
    Rule("SHIFTED", "in_future? DURATION from DATE|MOMENT|INSTANT", _after, if_all),
    Rule("SHIFTED", "DATE WEEKS_ON", lambda date, weeks: _after(Duration.of(weeks, "week"), date)),
    Rule("SHIFTED", "DURATION on DATE", _weeks_on, if_all),
    Rule("SHIFTED", "DATE week", lambda date: _weeks_on(Duration.of(1, "week"), date), never),
    Rule("DATE", "SHIFTED", lambda shifted: shifted if shifted.grain == "day" else None),
    Rule("INSTANT", "SHIFTED", lambda shifted: shifted if shifted.grain != "day" else None),
    Rule(
        "INSTANT", "DATE INSTANT", lambda date, instant: instant if date == Current("day") else None, if_all
    ),
    # Next to another date.
    Rule("DATE", "INTEGER WEEKDAY|WEEKDAYS from_now", _weekdays_away, always),
    Rule("DATE", "INTEGER WEEKDAY|WEEKDAYS ago", lambda count, name: _weekdays_away(count, name, -1), always),
    Rule("DATE", "INTEGER weekends ago", lambda count: _weekends_away(count, -1), always),
    Rule("DATE", "INTEGER weekends from_now", lambda count: _weekends_away(count, 1), always),
    Rule("DATE", "the? nearest WEEKDAY to DATE", _nearest, always),
    Rule("DATE", "the? WEEKDAY nearest to? DATE", _nearest, always),
    Rule("DATE", "the? WEEKDAY SIDE DATE", lambda *named: _weekdays_away(1, *named), if_all),
    Rule("DATE", "the? ORDINAL WEEKDAY SIDE DATE", _weekdays_away, always, -1),
    Rule("DATE", "the? UNIT SIDE DATE", _beside, if_last, 1),
    Rule("DATE", "the? week of|week_from DATE", lambda date: _beside("week", 0, date)),
    Rule("DATE", "DATE weekend", _weekend_at, if_all, -1),
    Rule("DATE", "the? weekend of DATE", _weekend_at, if_all),
    # A part of a longer period.
    Rule("WHOLE", "DATE"),
    Rule("WHOLE", "the UNIT", _current, always),
    Rule("POSITION", "ORDINAL", lambda position: position or None),
    Rule("POSITION", "final", lambda: -1),
    Rule("POSITION", "ORDINAL to? final", lambda position: -position or None),
    Rule("DATE", "the? POSITION UNIT of|in WHOLE", _nth, always),
    Rule("DATE", "the? POSITION WEEKDAY of|in? WHOLE", _nth_weekday, always, -1),
    Rule("DATE", "the? POSITION weekend of|in WHOLE", _nth_weekend, always, -1),
    Rule("DATE", "the? POSITION DURATION of|in WHOLE", _edge, always),
    Rule("DATE", "the? ORDINAL HALF of|in WHOLE", _half, always),
    Rule("DATE", "all WHOLE"),
    Rule("DATE", "all UNIT", _current, never),
    Rule("DATE", "the? PORTION of? about? WHOLE", _portion, if_last),
    Rule("DATE", "the? PORTION of? MONTH", lambda third, name: _portion(third, month(name)), always),
    Rule("DATE", "the? PORTION of? YEAR", lambda third, number: _portion(third, year(number)), always),
    Rule("DATE", "the? PORTION of? UNIT", lambda third, unit: _portion(third, _current(unit)), always, 1),
    Rule("DATE", "DATE at? the? PORTION of? the? UNIT", _portion_of_day),
]
