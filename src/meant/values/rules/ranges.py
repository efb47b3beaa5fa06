"""Rules for ranges of time, closed and open. BOUND is anything that can be an end of one."""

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
from meant.values.dates import Current, Date, Either, Expression, Weekend
from meant.values.periods import DAY, SECONDS, Duration
from meant.values.ranges import Lasting, Portion, Range
from meant.values.relations import Nth, Shifted, Within
from meant.values.rules.relative import NOW
from meant.values.times import Moment, merge


def _closed(first: Expression, last: Expression) -> Range | None:
    """A date pairs with no bare hour: "Friday to 4 people", "March 3 to 5"."""
    for one, other in ((first, last), (last, first)):
        if isinstance(one, Moment) and not one.date and SECONDS[other.grain] >= DAY:
            return None
    if isinstance(first, Within) and first.inner == Weekend() and isinstance(last, Date):
        return None  # "the weekend of June 1st to June 2nd"
    if isinstance(first, Moment) and isinstance(last, Moment):
        return Range(_in_zone_of(first, last), _in_zone_of(last, first))
    return Range(first, last)


def _closed_alike(first: Expression, last: Expression) -> Range | None:
    """For a word that means both "to" and "at": "ce soir à 8h" is one time."""
    clocks = [isinstance(each, Moment) and each.clock is not None for each in (first, last)]
    return _closed(first, last) if clocks[0] == clocks[1] else None


def _in_zone_of(moment: Moment, other: Moment) -> Moment:
    if moment.clock and other.clock and other.clock.zone and not moment.clock.zone:
        return moment._replace(clock=moment.clock._replace(zone=other.clock.zone))
    return moment


def _up_to_day(first: Expression, day: int) -> Range | None:
    return Range(first, Date(day=day)) if isinstance(first, Date) and first.day else None


def _from_day(day: int, last: Expression) -> Range | None:
    last = last.usual if isinstance(last, Either) else last
    return Range(Date(day=day), last) if isinstance(last, Date) and last.month and last.day else None


def _in_year(days: Expression, year: int) -> Range | None:
    """As in "May 14 to 16, 2028"."""
    if not (isinstance(days, Range) and isinstance(days.first, Date) and isinstance(days.last, Date)):
        return None
    fits = days.first.cycle == "year" and days.last.cycle == "month" and 1900 <= year < 2100
    return days._replace(first=days.first._replace(year=year)) if fits else None


def _from_digits(day: str, last: Expression) -> Range | None:
    return _from_day(int(day), last) if 1 <= int(day) <= 31 else None


def _on(context: Expression, times: Expression) -> Range | Lasting | None:
    """Puts a range of clock times on a date, or in a part of the day."""
    if isinstance(times, Lasting) and isinstance(times.origin, Moment):
        return times._replace(origin=start) if (start := merge(context, times.origin)) else None
    if not isinstance(times, Range):
        return None
    if isinstance(times.first, Moment):
        return times._replace(first=first) if (first := merge(context, times.first)) else None
    if times.first in (None, NOW) and isinstance(times.last, Moment):
        return times._replace(first=None, last=last) if (last := merge(context, times.last)) else None
    return None


def _beyond(side: int, bound: Expression) -> Range:
    return Range(bound, None, strict=True) if side > 0 else Range(None, bound, strict=True)


def _from(bound: Expression) -> Range:
    return Range(bound, None)


def _until(bound: Expression) -> Range:
    return Range(None, bound)


def _both_ends(first: Expression, second: Expression) -> Range | None:
    """As in "after 3 but before 6"."""
    if not (isinstance(first, Range) and isinstance(second, Range)) or first.last or second.first:
        return None
    return _closed(first.first, second.last) if first.first and second.last else None


def _remainder(whole: Expression, ahead: bool = True) -> Range | None:
    """What is left of the present day, week and so on, or what has gone of it."""
    if not isinstance(whole, Current) or whole.steps or whole == NOW:
        return None
    present = NOW if whole.grain == "day" else Current("day")
    return Range(present, Portion(2, whole)) if ahead else Range(whole, present)


def _decade(year: int) -> Lasting | None:
    return None if year % 10 else Lasting(Duration.of(10, "year"), 1, Date(year))


def _starting(duration: Duration, start: Expression) -> Lasting | None:
    """Hours need a time to start from, and days a date: "tomorrow for 2 hours" is no range."""
    if isinstance(start, Moment) and not start.clock:
        return None
    fits = start.grain == "day" if SECONDS[duration.unit] >= DAY else SECONDS[start.grain] < DAY
    return Lasting(duration, 1, start) if fits else None


def _stay(nights: int, start: Expression) -> Lasting | None:
    return _starting(Duration.of(nights, "day"), start)


def _lasting(steps: int, duration: Duration) -> Lasting | None:
    return Lasting(duration, steps) if abs(steps) == 1 else None


def _in_whole_units(times: Lasting) -> Lasting:
    """With no article or preposition, "last 2 months" is read as "last month" is, and as Duckling does."""
    return times._replace(whole_units=True)


def _all_of(unit: str) -> Range | None:
    days = [Nth(position, "day", Current(unit)) for position in (1, -1)]
    return Range(days[0], days[1]) if SECONDS[unit] > DAY else None


def _counted(count: float, steps: int, unit: str) -> Lasting | None:
    return _lasting(steps, Duration.of(count, unit)) if count > 0 else None


def _past_unit(steps: int, unit: str) -> Lasting | None:
    """Whereas "the past month" ends today, "the coming month" is one of the calendar."""
    return _counted(1, steps, unit) if steps < 0 else None


def _one_and(steps: int, unit: str, fraction: float | None) -> Lasting | None:
    """Whereas "next week" is one of the calendar, "the next hour" starts now."""
    return _counted(1 + (fraction or 0), steps, unit) if fraction or unit == "hour" else None


def _is_a_time(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "before 5" and "since May" from "after 2 attempts"."""
    bound = parts[-1]
    is_an_order = chart.precedes(bound.start, "NTH")  # "after first"
    return bound.sure or (at_phrase_end(chart, parts) and not is_an_order)


def _is_singular(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Unlike "the past week", "the past weeks" is vague."""
    return None if chart.precedes(parts[-1].start, "plural") else parts[-1].sure


def _is_rolling(chart: Chart, parts: Sequence[Item]) -> bool | None:
    return None if parts[-1].value.whole_units else parts[-1].sure


def _is_changed(chart: Chart, parts: Sequence[Item]) -> bool:
    """In "move it from Friday to Monday" there are two dates, and no range."""
    is_dashed = any(part.category in ("dash", "between") for part in parts)
    return not is_dashed and chart.mentions(parts[0].start, "change_cue")


def _is_a_start(chart: Chart, parts: Sequence[Item]) -> bool:
    return parts[-1].sure and not _is_changed(chart, parts)


def _has_a_sure_end(chart: Chart, parts: Sequence[Item]) -> bool:
    """Two bare numbers make no range of time, but two names do: "from March to May"."""
    first = parts[0] if parts[0].value is not None else parts[1]
    if not first.sure and isinstance(first.value, Moment) and first.value.date:
        return False  # "for 4 tomorrow until 9pm"
    named = all(isinstance(end.value, Date) and not end.value.day for end in (first, parts[-1]))
    named = named or chart.follows(parts[-1].first, "at")  # "de las 9 a las 5"
    sure = at_phrase_end(chart, parts) if named and not parts[-1].sure else if_any_at_phrase_end(chart, parts)
    return sure and not _is_changed(chart, parts)


RULES = [
    Rule("BOUND", "DATE|MOMENT|INSTANT"),
    # Both ends.
    Rule("RANGE", "from? BOUND to|dash BOUND", _closed, _has_a_sure_end, 1),
    Rule("RANGE", "from BOUND to_or_at BOUND", _closed_alike, _has_a_sure_end, 1),
    Rule("RANGE", "DATE to_or_at DATE", _closed, _has_a_sure_end, 1),
    Rule("RANGE", "between BOUND and|dash|to BOUND", _closed, _has_a_sure_end),
    Rule("RANGE", "from? DATE to|dash the? DAY", _up_to_day, _has_a_sure_end),
    Rule("RANGE", "between DATE and the? DAY", _up_to_day, if_any_at_phrase_end),
    Rule("RANGE", "from? the? DAY to|dash DATE", _from_day, _is_a_start, 1),
    Rule("RANGE", "from? DIGITS ordinal_dot to|dash|slash DATE|LOOSE_DATE", _from_digits, at_phrase_end),
    Rule("RANGE", "RANGE comma|of? YEAR", _in_year, if_any_at_phrase_end),
    Rule("RANGE", "between the? DAY and DATE", _from_day, if_last),
    Rule("RANGE", "RANGE comma? and|but? RANGE", _both_ends, if_all),
    Rule("RANGE", "DATE|MOMENT comma|but? RANGE", _on, if_any_at_phrase_end),
    Rule("RANGE", "RANGE comma|of? DATE", lambda times, date: _on(date, times), if_all, 1),
    Rule("RANGE", "the? YEAR decade_suffix", _decade, at_phrase_end),
    # One end.
    Rule("RANGE", "SIDE BOUND", _beyond, _is_a_time, 3),
    Rule("RANGE", "until BOUND", _until, _is_a_time, 3),
    Rule("RANGE", "up_to BOUND", _until, if_last, 3),
    Rule("RANGE", "BOUND or_earlier", _until, cost=3),
    Rule("RANGE", "by BOUND", lambda bound: Range(NOW, bound), cost=3),
    Rule("RANGE", "since BOUND", lambda bound: Range(bound, None, past=True), _is_a_time, 3),
    Rule("RANGE", "starting BOUND", _from, _is_a_start, 3),
    Rule("RANGE", "from? BOUND onwards", _from, cost=3),
    Rule("RANGE", "from BOUND on", _from, if_any_at_phrase_end, 3),
    # An end and a duration.
    Rule("STRETCH", "WHICH DURATION", _lasting, if_all),
    Rule("STRETCH", "DURATION WHICH_AFTER", lambda duration, steps: _lasting(steps, duration), if_all, 1),
    Rule("STRETCH", "NUMBER WHICH_OF_COUNT UNIT", _counted, if_all),
    Rule("RANGE", "STRETCH", _in_whole_units, cost=1),
    Rule("RANGE", "the|these STRETCH"),
    Rule("RANGE", "~in|within|lasting|from|since STRETCH"),
    Rule("RANGE", "ROLLING DURATION", _lasting, if_last),
    Rule("RANGE", "the? WHICH UNITS", lambda steps, units: _counted(units[0], steps, units[1]), if_all),
    Rule("RANGE", "the? WHICH UNIT", lambda steps, unit: _one_and(steps, unit, None)),
    Rule("RANGE", "the? WHICH UNIT and FRACTION", _one_and),
    Rule("RANGE", "the ROLLING UNIT", _past_unit, _is_singular, -1),
    Rule("RANGE", "~in|within the final UNIT", lambda unit: _counted(1, -1, unit), at_phrase_end, -1),
    Rule("RANGE", "~in RANGE", lambda times: times if isinstance(times, Lasting) else None, _is_rolling),
    Rule("RANGE", "within DURATION", lambda duration: Range(NOW, Shifted(duration, 1)), if_any_at_phrase_end),
    Rule("RANGE", "from|starting? BOUND lasting DURATION", lambda at, span: _starting(span, at), if_all),
    Rule("RANGE", "lasting DURATION from|starting BOUND", _starting, if_all, -1),
    Rule("RANGE", "DURATION starting BOUND", _starting, never, 1),
    Rule("RANGE", "INTEGER nights from|starting DATE", _stay, if_all, -1),
    Rule("RANGE", "all UNIT", _all_of, never, -1),
    Rule("RANGE", "the? rest of WHOLE", _remainder, always),
    Rule("RANGE", "later WHOLE", _remainder, if_all),
    Rule("RANGE", "earlier WHOLE", lambda whole: _remainder(whole, ahead=False), if_all),
]
