"""Rules for ranges of time, closed and open. BOUND is anything that can be an end of one."""

from collections.abc import Sequence

from meant.values.chart import Chart, Item, Rule, always, at_phrase_end, if_all, if_any_at_phrase_end, never
from meant.values.dates import Current, Date, Expression, Shifted
from meant.values.periods import DAY, SECONDS, Duration
from meant.values.times import Lasting, Moment, Portion, Range, merge


def _closed(first: Expression, last: Expression) -> Range | None:
    """A date pairs with no bare hour: "Friday to 4 people", "March 3 to 5"."""
    for one, other in ((first, last), (last, first)):
        if isinstance(one, Moment) and not one.date and SECONDS[other.grain] >= DAY:
            return None
    if isinstance(first, Moment) and isinstance(last, Moment) and first.clock and last.clock:
        zone = first.clock.zone or last.clock.zone
        first, last = (
            first._replace(clock=first.clock._replace(zone=first.clock.zone or zone)),
            last._replace(clock=last.clock._replace(zone=last.clock.zone or zone)),
        )
    return Range(first, last)


def _up_to_day(first: Expression, day: int) -> Range | None:
    return Range(first, Date(day=day)) if isinstance(first, Date) and first.day else None


def _from_day(day: int, last: Expression) -> Range | None:
    return (
        Range(Date(day=day), last)
        if last.grain == "day" and last.cycle != "week" and last != Current("day")
        else None
    )


def _on(context: Expression, times: Expression) -> Range | Lasting | None:
    """Puts a range of clock times on a date, or in a part of the day."""
    if isinstance(times, Lasting) and isinstance(times.origin, Moment):
        return times._replace(origin=start) if (start := merge(context, times.origin)) else None
    if not isinstance(times, Range):
        return None
    if times.first == Current("second"):  # "Tuesday by 2"
        times = times._replace(first=None)
    if isinstance(times.first, Moment):
        return times._replace(first=first) if (first := merge(context, times.first)) else None
    if times.first is None and isinstance(times.last, Moment):
        return times._replace(last=last) if (last := merge(context, times.last)) else None
    return None


def _open(side: int, bound: Expression) -> Range:
    return Range(bound, None, strict=True) if side > 0 else Range(None, bound, strict=True)


def _both_ends(first: Expression, second: Expression) -> Range | None:
    """As in "after 3 but before 6"."""
    if not (isinstance(first, Range) and isinstance(second, Range)) or first.last or second.first:
        return None
    return _closed(first.first, second.last) if first.first and second.last else None


def _rest(whole: Expression) -> Range | None:
    if not isinstance(whole, Current) or whole.steps:
        return None
    return Range(Current("second" if whole.grain == "day" else "day"), Portion(2, whole))


def _so_far(whole: Expression) -> Range | None:
    if not isinstance(whole, Current) or whole.steps:
        return None
    return Range(whole, Current("second" if whole.grain == "day" else "day"))


def _decade(year: int) -> Lasting | None:
    return None if year % 10 else Lasting(Duration((("year", 10),)), 1, Date(year))


def _starting(duration: Duration, start: Expression) -> Lasting | None:
    """ "Tomorrow for 2 hours" does not say when they start."""
    has_a_start = start.grain == "day" if SECONDS[duration.unit] >= DAY else SECONDS[start.grain] < DAY
    return (
        Lasting(duration, 1, start)
        if has_a_start and not (isinstance(start, Moment) and not start.clock)
        else None
    )


def _lasting(steps: int, duration: Duration) -> Lasting | None:
    return Lasting(duration, steps) if abs(steps) == 1 else None


def _is_a_time(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "before 5" and "since May" from "after 2 attempts"."""
    return parts[-1].sure or at_phrase_end(chart, parts)


def _is_changed(chart: Chart, parts: Sequence[Item]) -> bool:
    """In "move it from Friday to Monday" there are two dates, and no range."""
    return chart.mentions(parts[0].start, "change_cue") and parts[0].category != "between"


def _is_a_start(chart: Chart, parts: Sequence[Item]) -> bool:
    return parts[-1].sure and not _is_changed(chart, parts)


def _has_a_sure_end(chart: Chart, parts: Sequence[Item]) -> bool:
    """Two bare numbers make no range of time, but two names do: "from March to May"."""
    named = all(
        isinstance(part.value, Date) and not part.value.day for part in parts if part.value is not None
    )
    sure = if_any_at_phrase_end(chart, parts) or (named and at_phrase_end(chart, parts))
    return sure and not (_is_changed(chart, parts) and parts[-2].category == "to")


RULES = [
    Rule("BOUND", "DATE|MOMENT|INSTANT"),
    Rule("RANGE", "from? BOUND to|dash BOUND", _closed, _has_a_sure_end, 1),
    Rule("RANGE", "between BOUND and|dash|to BOUND", _closed, _has_a_sure_end),
    Rule("RANGE", "from? DATE to|dash the? DAY", _up_to_day, _has_a_sure_end),
    Rule("RANGE", "between DATE and the? DAY", _up_to_day, if_any_at_phrase_end),
    Rule("RANGE", "from? the? DAY to|dash DATE", _from_day, _is_a_start, 1),
    Rule("RANGE", "between the? DAY and DATE", _from_day, lambda _, parts: parts[-1].sure),
    Rule("RANGE", "DATE|MOMENT comma? RANGE", _on, if_any_at_phrase_end),
    Rule("RANGE", "RANGE comma|of? DATE", lambda times, date: _on(date, times), if_all, 1),
    Rule("RANGE", "SIDE BOUND", _open, _is_a_time, 3),
    Rule("RANGE", "RANGE comma? and|but? RANGE", _both_ends, if_all),
    Rule("RANGE", "until BOUND", lambda bound: Range(None, bound), _is_a_time, 3),
    Rule("RANGE", "by BOUND", lambda bound: Range(Current("second"), bound), cost=3),
    Rule("RANGE", "since BOUND", lambda bound: Range(bound, None, past=True), _is_a_time, 3),
    Rule("RANGE", "starting BOUND", lambda bound: Range(bound, None), _is_a_start, 3),
    Rule("RANGE", "from? BOUND onwards", lambda bound: Range(bound, None), cost=3),
    Rule("RANGE", "BOUND or_earlier", lambda bound: Range(None, bound), cost=3),
    Rule("RANGE", "the? WHICH DURATION", _lasting, if_all),
    Rule(
        "RANGE",
        "the? WHICH UNIT",
        lambda steps, unit: _lasting(steps, Duration(((unit, 1),))) if unit == "hour" else None,
    ),
    Rule("RANGE", "the rolling UNIT", lambda unit: Lasting(Duration(((unit, 1),)), -1), cost=-1),
    Rule(
        "RANGE",
        "the? WHICH UNIT and HALF|FRACTION",
        lambda steps, unit, more: _lasting(steps, Duration(((unit, 1 + more),))),
    ),
    Rule(
        "RANGE",
        "the? NUMBER WHICH_OF_COUNT UNIT",
        lambda n, steps, unit: _lasting(steps, Duration(((unit, abs(n)),))),
        if_all,
    ),
    Rule("RANGE", "the? DURATION WHICH_AFTER", lambda duration, steps: _lasting(steps, duration), if_all, 1),
    Rule("RANGE", "within DURATION", lambda duration: Range(Current("second"), Shifted(duration, 1)), always),
    Rule(
        "RANGE", "from|starting? BOUND lasting DURATION", lambda start, span: _starting(span, start), if_all
    ),
    Rule("RANGE", "lasting DURATION from|starting BOUND", _starting, if_all),
    Rule("RANGE", "later WHOLE", _rest, if_all),
    Rule("RANGE", "earlier WHOLE", _so_far, if_all),
    Rule("RANGE", "the? YEAR decade_suffix", _decade, at_phrase_end),
    Rule("RANGE", "DURATION starting BOUND", _starting, never, 1),
    Rule(
        "RANGE",
        "INTEGER nights from|starting DATE",
        lambda n, start: _starting(Duration((("day", n),)), start),
        if_all,
        -1,
    ),
    Rule("RANGE", "the? rest of WHOLE", _rest, always),
]
