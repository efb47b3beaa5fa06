"""Rules for dates and times that are counted from the present, or from another date."""

from collections.abc import Sequence

from meant.values.chart import (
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
from meant.values.dates import Current, Date, Either, Every, Expression, Season, Weekend
from meant.values.periods import DAY, SECONDS, Duration
from meant.values.ranges import Edge, Portion
from meant.values.relations import Enclosing, Neighbour, Nth, Shifted, Within, combine
from meant.values.rules.dates import day, is_no_order, month, weekday, year
from meant.values.times import DayPart, Moment

NOW = Current("second")


def _current(unit: str, steps: int = 0) -> Current | None:
    return Current(unit, steps) if SECONDS[unit] >= DAY else None


def _which(steps: int, date: Expression | None) -> Expression | None:
    """This (0), the next (1) or the last (-1) of something that recurs."""
    if date is None or date.cycle is None:
        return None
    return Neighbour(date, steps) if steps else date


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
    if origin.cycle == "day" and SECONDS[duration.unit] >= DAY:  # "a quarter before 6" is a time of day
        return None
    if origin.cycle == "week" and origin.grain == "day":  # "a week from Friday" counts from the one to come
        origin = Neighbour(origin, 1)
    fits = SECONDS[origin.grain] < DAY or (origin.grain == "day" and SECONDS[duration.unit] >= DAY)
    return Shifted(duration, sign, None if origin == NOW else origin) if fits else None


def _weeks_on(duration: Duration, date: Expression) -> Shifted | None:
    """British "two weeks on Friday"."""
    is_near = date.cycle == "week" or isinstance(date, Current | Neighbour | Either)
    return _after(duration, date) if duration.unit == "week" and is_near else None


def _weeks_after(date: Expression, weeks: int) -> Shifted | None:
    """Said on a Tuesday, "mardi en huit" counts from today."""
    origin = Neighbour(date, 1, Current("day", -1)) if date.cycle == "week" else date
    return _after(Duration.of(weeks, "week"), origin)


def _counted_from(day: Expression, shifted: Shifted) -> Shifted | None:
    """As in "a year ago today" and "morgen in zwei Wochen"."""
    fits = isinstance(day, Current) and day.grain == shifted.grain == "day" and not shifted.origin
    return shifted._replace(origin=day) if fits else None


def _this_time(date: Expression) -> Shifted | None:
    """As in "this time last year"."""
    if not isinstance(date, Current) or not date.steps:
        return None
    return Shifted(Duration.of(abs(date.steps), date.grain), 1 if date.steps > 0 else -1)


def _days_beside(days: int, date: Expression) -> Expression | None:
    return Enclosing("day", date, days) if date.grain == "day" else None


def _part_beside(part: DayPart, sign: int, date: Expression) -> Moment | None:
    """The night before Friday is Thursday's, and the night after it is unclear."""
    beside = _days_beside(sign, date)
    return Moment(beside, part) if beside and (sign < 0) == (part.start >= 12) else None


def _weekends_away(count: int, sign: int, origin: Expression | None = None) -> Neighbour | None:
    return Neighbour(Weekend(), sign * count, origin) if 0 < count < 10 else None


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


def _is_no_morning(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Tells "mañana" from "la mañana"."""
    word = parts[0]
    return None if chart.precedes(word.start, "PART") and chart.follows(word.start, "the") else word.sure


def _if_sure(chart: Chart, parts: Sequence[Item]) -> bool | None:
    return parts[0].sure or None


def _is_the_answer(chart: Chart, parts: Sequence[Item]) -> bool:
    """In a sentence, "now" is seldom the time that is being asked for."""
    return len(chart.words) - (parts[0].end - parts[0].start) <= 2 or chart.follows(parts[0].start, "for")


def _is_that_one(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Tells "the day after Friday" from "any day after Friday" and "days after Friday"."""
    unit = parts[-3]
    if chart.precedes(unit.start, "plural") or chart.follows(unit.start, "determiner"):
        return None
    return parts[-1].sure


def _follows_of(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """In "le dernier jour du mois", the article is a part of "du"."""
    return (chart.follows(parts[0].start, "of") and not chart.precedes(parts[0].start, "plural")) or None


def _is_one_phrase(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells British "a week tomorrow" from "I leave for a week tomorrow" and "it is two weeks today"."""
    is_ahead = parts[-1].value != Current("day")
    return is_ahead and if_all(chart, parts) and not chart.follows(parts[0].first, "lasting")


def _names_a_time(chart: Chart, parts: Sequence[Item]) -> bool:
    """After "next" or "last", a doubtful word is a time unless a noun may follow: "next sat"."""
    return parts[-1].sure or at_phrase_end(chart, parts)


def _is_one_unit(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Tells "last week" from "my last week" and "the last day of school". "The last weeks" is vague."""
    if any(chart.precedes(part.start, "plural") for part in parts):
        return None
    owned = chart.follows(parts[0].start, "determiner", "possessive") or chart.precedes(parts[-1].end, "of")
    follows_another = any(part.value == "day" for part in parts)  # "and back the next day"
    if follows_another and any(chart.follows(max(parts[0].start - back, 0), "CLOCK") for back in (0, 1)):
        return None  # "5pm the next day" counts from a date that was named earlier
    is_sure = if_all(chart, parts) or (parts[-1].value == "quarter" and at_phrase_end(chart, parts))
    return is_sure and not owned and not follows_another


RULES = [
    Rule("DATE", "DAYS_AHEAD", lambda days: Current("day", days), _is_no_morning),
    Rule("INSTANT", "NOW", lambda _: NOW, _is_the_answer),
    # This, next and last.
    Rule("DATE", "the? WHICH UNIT", lambda steps, unit: _current(unit, steps), _is_one_unit),
    Rule("DATE", "the? UNIT WHICH_AFTER", _current, _is_one_unit),
    Rule("RECURRING", "WEEKDAY", weekday),
    Rule("RECURRING", "MONTH", month),
    Rule("RECURRING", "NAMED"),
    Rule("DATE", "the? WHICH RECURRING", _which, if_any_at_phrase_end),
    Rule("DATE", "the? WHICH DATE", _which, if_all, 1),
    Rule("DATE", "WHICH ORDINAL", lambda steps, number: _which(steps, day(number)), is_no_order, 1),
    Rule("DATE", "the? RECURRING WHICH_AFTER", lambda date, steps: _which(steps, date), always),
    Rule("DATE", "the? DATE WHICH_AFTER", lambda date, steps: _which(steps, date), if_all, 1),
    Rule("DATE", "next_week RECURRING", _of_next_week, _names_a_time, -1),
    Rule("DATE", "WHICH SEASON", lambda steps, month: _which(steps, Season(month)), always),
    # A duration away.
    Rule("SHIFTED", "in_future about? DURATION time?", _after, if_any_at_phrase_end),
    Rule(
        "SHIFTED", "in_future INTEGER", lambda n: _after(Duration.of(n, "minute")) if n <= 60 else None, never
    ),
    Rule("SHIFTED", "in_future? DURATION from_now", _after, always),
    Rule("SHIFTED", "DURATION afterwards", _after, never),
    Rule("SHIFTED", "DURATION ago", _before, always),
    Rule("SHIFTED", "ago_before about? DURATION", _before, always),
    Rule("SHIFTED", "in_future? DURATION SIDE DATE|MOMENT|INSTANT", _shifted, if_any_at_phrase_end),
    Rule("SHIFTED", "in_future? DURATION from DATE|MOMENT|INSTANT", _after, if_all),
    Rule("SHIFTED", "DATE WEEKS_ON", _weeks_after),
    Rule("SHIFTED", "DURATION on DATE", _weeks_on, if_all),
    Rule("SHIFTED", "DURATION DATE", _weeks_on, _is_one_phrase),
    Rule("SHIFTED", "DATE week", lambda date: _weeks_on(Duration.of(1, "week"), date), at_phrase_end),
    Rule("SHIFTED", "DATE SHIFTED", _counted_from, if_all),
    Rule(
        "SHIFTED", "SHIFTED DATE", lambda ago, day: _counted_from(day, ago) if ago.sign < 0 else None, if_all
    ),
    Rule("SHIFTED", "this_time DATE", _this_time, if_last),
    Rule(
        "DATE",
        "DAY MONTH SHIFTED",
        lambda number, name, away: combine(Date(None, name, number), away),
        if_last,
    ),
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
    Rule("DATE", "the? WEEKDAY SIDE|BESIDE DATE", lambda *named: _weekdays_away(1, *named), if_all),
    Rule("DATE", "the? ORDINAL WEEKDAY SIDE|BESIDE DATE", _weekdays_away, always, -1),
    Rule("DATE", "the? UNIT SIDE|BESIDE DATE", _beside, _is_that_one, 1),
    Rule("DATE", "the? DAYS_BESIDE of|on_day? DATE", _days_beside, if_last, -1),
    Rule("DATE", "the? weekend SIDE|BESIDE DATE", lambda *named: _weekends_away(1, *named), _is_that_one, -1),
    Rule("DATE", "INTEGER weekends SIDE DATE", _weekends_away, if_last, -1),
    Rule("DATE", "the? ORDINAL weekend SIDE DATE", _weekends_away, if_last, -1),
    Rule("MOMENT", "the DAY_PART SIDE DATE", _part_beside, if_last, -2),
    Rule("DATE", "DATE week", lambda date: _beside("week", 0, date) if date.cycle == "year" else None),
    Rule("DATE", "the? week of|week_from DATE", lambda date: _beside("week", 0, date)),
    Rule("DATE", "week_of DATE", lambda date: _beside("week", 0, date)),
    Rule("DATE", "DATE weekend", _weekend_at, if_all, -1),
    Rule("DATE", "the? weekend of DATE", _weekend_at, if_all),
    # A part of a longer period.
    Rule("WHOLE", "DATE"),
    Rule("PERIOD", "DATE", lambda date: date if SECONDS[date.grain] > DAY else None, _if_sure),
    Rule("WHOLE", "the UNIT", _current, always),
    Rule("WHOLE", "UNIT", _current, _follows_of, 1),
    Rule("WHOLE", "every UNIT", lambda unit: Every(unit) if SECONDS[unit] > DAY else None, always),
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
    Rule("DATE", "the? PORTION of? about? WHOLE", _portion, if_last, 2),
    Rule("DATE", "the? PORTION of? MONTH", lambda third, name: _portion(third, month(name)), always),
    Rule("DATE", "the? PORTION of? YEAR", lambda third, number: _portion(third, year(number)), always),
    Rule("DATE", "the? PORTION of? UNIT", lambda third, unit: _portion(third, _current(unit)), always, 3),
    Rule("DATE", "DATE at? the? PORTION of? the? UNIT", _portion_of_day, cost=2),
]
