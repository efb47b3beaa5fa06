"""Rules for times of day.

DIAL is an hour with its minutes, and CLOCK any time on the clock. MOMENT may add a date or a part of a day.
"""

from collections.abc import Sequence
from datetime import timedelta, timezone

from meant.values.chart import (
    Chart,
    Item,
    Rule,
    always,
    at_phrase_end,
    if_all,
    if_any_at_phrase_end,
    if_first,
    if_last,
    never,
)
from meant.values.dates import Current, Date, Expression
from meant.values.times import Clock, DayPart, Moment, merge


def _compact(digits: str) -> Clock | None:
    return Clock.written(digits[:-2], int(digits[-2:])) if len(digits) in (3, 4) else None


def _from_digits(digits: str) -> Clock | None:
    """By themselves, "530" and "0800" look like times. "500" and "2015" need a word to say so."""
    if len(digits) <= 2:
        return Clock.written(digits)
    looks_like_one = digits[0] == "0" or (digits[-2:] in ("15", "30", "45") and digits[:2] != "20")
    return _compact(digits) if looks_like_one else None


def _two_digits(digits: str) -> int | None:
    return int(digits) if len(digits) == 2 and int(digits) < 60 else None


def _with_minutes(clock: Clock, minutes: int) -> Clock | None:
    if clock.grain != "hour" or (clock.hour == 24 and minutes):
        return None
    return clock._replace(seconds=minutes * 60, grain="minute")


def _with_h(clock: Clock, minutes: int | None = None) -> Clock | None:
    """Who writes "6h" counts 24 hours."""
    clock = clock._replace(exact=clock.exact or clock.hour >= 5)
    return clock if minutes is None else _with_minutes(clock, minutes)


def _with_meridiem(clock: Clock, earliest: int) -> Clock | None:
    if clock.hour > 12 and earliest == 0:
        return None
    return clock._replace(hour=clock.hour % 12 + earliest, exact=True, has_meridiem=True)


def _noon(hour: int) -> Clock:
    return Clock(hour, exact=True)


def _past(minutes: float, clock: Clock) -> Clock | None:
    return clock.plus(minutes)


def _to(minutes: float, clock: Clock) -> Clock | None:
    return clock.plus(-minutes)


def _share_to(share: float, clock: Clock) -> Clock | None:
    return clock.plus(-share * 60)


def _bare_to(minutes: int, clock: Clock) -> Clock | None:
    """Without the word "minutes", "9 to 5" is a range."""
    return clock.plus(-minutes) if minutes in (5, 10) or 12 < minutes < 30 else None


def _in_zone(clock: Clock, zone: float | str) -> Clock | None:
    """A zone is an IANA name, or hours ahead of UTC."""
    from zoneinfo import ZoneInfo

    if clock.zone:
        return None
    return clock._replace(zone=ZoneInfo(zone) if isinstance(zone, str) else timezone(timedelta(hours=zone)))


def _moment_in_zone(moment: Moment, zone: float | str) -> Moment | None:
    clock = _in_zone(moment.clock, zone) if moment.clock and moment.date else None
    return moment._replace(clock=clock) if clock else None


def _offset(clock: Clock, sign: int = 1) -> float | None:
    return sign * (clock.hour + clock.seconds / 3600) if clock.hour <= 14 else None


def _at(day: Expression, clock: Clock) -> Moment | None:
    return merge(day, Moment(clock=clock))


def _during(day: Expression, part: DayPart) -> Moment | None:
    return merge(day, Moment(part=part))


def _part_of(third: int, moment: Moment) -> Moment | None:
    if moment.clock or not moment.part:
        return None
    return moment._replace(part=DayPart.third(third, moment.part))


def _is_no_duration(chart: Chart, parts: Sequence[Item]) -> bool:
    """In English, "2h" and "1h30" are more often durations."""
    is_usual = chart.precedes(parts[1].start, "oclock") or parts[0].value.exact
    return is_usual and (
        len(parts) == 2 or chart.follows(parts[2].start, "joined") or at_phrase_end(chart, parts)
    )


def _is_no_range(chart: Chart, parts: Sequence[Item]) -> bool:
    """Whereas "25 to 7 pm" is one time, "5 to 7 pm" is more often two."""
    in_words = not chart.words[parts[0].start].isdigit()
    return parts[-1].sure and (in_words or parts[0].value > 12)


def _is_no_count(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "6 tonight" and "6 in the evening" from "a table for 6 tonight"."""
    clock, part = parts
    stands_out = clock.sure or clock.value.grain != "hour" or clock.start == 0 or clock.first > clock.start
    return stands_out or (part.sure and not part.value.date)


def _is_no_amount(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "at 5" from "at 5 shops" and "at one of them"."""
    is_pronoun = chart.precedes(parts[-1].end - 1, "ONE") and chart.precedes(parts[-1].end, "of")
    return parts[-1].sure or (at_phrase_end(chart, parts) and not is_pronoun)


def _is_past_the_hour(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "10 after 7" from "a table for 10 after 7"."""
    may_be_a_count = len(parts) == 3 and chart.precedes(parts[1].start, "SIDE")
    if may_be_a_count and (parts[0].value % 5 or chart.follows(parts[0].start, "for", "of")):
        return False
    return _is_no_amount(chart, parts)


def _are_apart(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """A bare number that touches a date's own number is no hour: "the 17 02"."""
    seam = parts[-1].start
    may_be_morning = chart.precedes(seam, "PART") and chart.precedes(seam, "DAYS_AHEAD")
    if may_be_morning and len(parts) == 2 and parts[0].category == "DATE" and parts[0].value.cycle == "week":
        return None if parts[-1].value.date else parts[0].sure  # "Montag morgen um 8" is not tomorrow
    if if_all(chart, parts):
        return True
    return None if chart.words[seam - 1].isdigit() and chart.words[seam].isdigit() else False


def _is_a_day(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "sat at 5" and "3rd at 5" from "we sat at 5", "the sun at 5" and "the first night"."""
    day = parts[0]
    if isinstance(day.value, Date) and day.value.cycle == "week" and not day.sure:
        return not chart.follows(day.first, "the", "subject", "determiner")
    return day.sure or (len(parts) > 2 and chart.precedes(day.end - 1, "ordinal_suffix"))


def _is_a_day_at(chart: Chart, parts: Sequence[Item]) -> bool:
    return _is_a_day(chart, parts) and _is_no_amount(chart, parts)


def _is_a_day_with(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Only for a doubtful day that a sure time bears out, as in "sat 7pm"."""
    return (not parts[0].sure and parts[1].sure and _is_a_day(chart, parts)) or None


def _ends_in_a_day(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Likewise for "7pm sat"."""
    return (parts[0].sure and not parts[1].sure and at_phrase_end(chart, parts)) or None


RULES = [
    Rule("DIAL", "DIGITS", _from_digits, never, 1),
    Rule("DIAL", "WORDS", Clock.written, never, 1),
    Rule("DIAL", "NOON", _noon),
    Rule("DIAL", "NOON INTEGER", lambda hour, minutes: _noon(hour % 24).plus(minutes), never, 1),
    Rule("DIAL", "DIAL in_part? NOON", lambda clock, hour: _noon(hour) if clock[:2] == (12, 0) else None),
    Rule("COMPACT", "DIGITS", _compact, never, 1),
    Rule("DIAL", "COMPACT oclock|ish", sure=always),
    Rule("COMPACT", "WORDS", lambda number: _compact(str(number)), never, 1),
    Rule("DIAL", "COMPACT|DIAL hours", lambda clock: clock._replace(exact=True), never, 1),
    Rule("DIAL", "~at COMPACT", sure=never),
    Rule("BARE_TIME", "COMPACT", lambda clock: Moment(clock=clock), never),
    Rule("DIAL", "DIAL oclock", sure=always, cost=-1),
    Rule("DIAL", "DIAL ish", sure=at_phrase_end),
    # Minutes after the hour.
    Rule("MINUTES", "DIGITS", _two_digits, never),
    Rule("MINUTES", "WORDS", lambda number: number if 10 <= number < 60 else None, never),
    Rule("MINUTES", "oh WORDS", lambda number: number if number < 10 else None, never),
    Rule("MINUTES", "DIGITS DIGITS", lambda oh, digit: _two_digits(oh + digit) if oh == "0" else None, never),
    Rule("DIAL", "DIAL MINUTES", _with_minutes, never, 1),
    Rule("DIAL", "DIAL h", _with_h, _is_no_duration, -2),
    Rule("DIAL", "DIAL h MINUTES minutes?", _with_h, _is_no_duration, -2),
    Rule("DIAL", "DIAL hour_mark MINUTES minutes?", _with_minutes, at_phrase_end, -1),
    Rule("DIAL", "DIAL and_minutes INTEGER", Clock.plus, if_first),
    Rule("DIAL", "DIAL and_minutes INTEGER minutes", Clock.plus, if_first),
    Rule("DIAL", "DIAL and_minutes a? HALF|QUARTER", lambda clock, share: clock.plus(share * 60)),
    Rule("DIAL", "DIAL less_minutes INTEGER minutes?", lambda clock, minutes: clock.plus(-minutes), if_first),
    Rule("DIAL", "DIAL less_minutes the|a? QUARTER", lambda clock, share: clock.plus(-share * 60), always),
    Rule("DIAL", "MINUTES_BEFORE DIAL", _to, _is_no_amount),
    Rule("DIAL", "half_after DIAL", lambda clock: clock.plus(30), _is_no_amount),
    Rule("CLOCK", "DIAL"),
    Rule("CLOCK", "DIAL|COMPACT MERIDIEM oclock|ish?", _with_meridiem, always, -1),
    Rule("CLOCK", "DIAL in_part MERIDIEM", _with_meridiem, always),
    Rule("CLOCK", "DIAL joined MERIDIEM_LETTER", _with_meridiem, if_first),
    # Minutes before the hour is named.
    Rule("CLOCK", "INTEGER minutes? past CLOCK", _past, _is_past_the_hour),
    Rule("CLOCK", "a? HALF|QUARTER past CLOCK", lambda share, clock: clock.plus(share * 60), always),
    Rule("CLOCK", "INTEGER minutes to_hour|before_hour CLOCK", _to, _is_no_amount),
    Rule("CLOCK", "INTEGER to_hour CLOCK", _bare_to, _is_no_range),
    Rule("CLOCK", "INTEGER before_hour CLOCK", _bare_to, _is_no_amount),
    Rule("CLOCK", "a? QUARTER to_hour|before_hour CLOCK", _share_to, always),
    Rule("CLOCK", "a? QUARTER of_hour CLOCK", _share_to, if_last),
    Rule("CLOCK", "INTEGER minutes? of_hour CLOCK", _bare_to, never),
    Rule("CLOCK", "CLOCK sharp", sure=always),
    Rule("CLOCK", "~at ~about? CLOCK", sure=_is_no_amount),
    Rule("CLOCK", "~about CLOCK"),
    # Zones.
    Rule("ZONE", "utc", lambda: 0, always),
    Rule("ZONE", "utc plus DIAL", _offset, always),
    Rule("ZONE", "utc dash DIAL", lambda clock: _offset(clock, -1), always),
    Rule("CLOCK", "CLOCK ZONE", _in_zone, if_first, 1),
    Rule("CLOCK", "CLOCK open ZONE close", _in_zone),
    Rule("MOMENT", "MOMENT ZONE", _moment_in_zone, if_first, 2),
    # Parts of the day.
    Rule("DAY_PART", "PART", lambda hours: DayPart(*hours), cost=1),
    Rule("DAY_PART", "PORTION of? in_part|the? DAY_PART", DayPart.third, always, 1),
    Rule("DAY_PART", "DAY_PART PORTION", lambda part, third: DayPart.third(third, part), at_phrase_end, 1),
    Rule("DAYTIME", "DAY_PART", lambda part: Moment(part=part)),
    Rule("DAYTIME", "in_part DAY_PART", lambda part: Moment(part=part), always),
    Rule("DAYTIME", "WHICH DAY_PART", lambda steps, part: Moment(Current("day", steps), part), always),
    Rule("MOMENT", "CLOCK", lambda clock: Moment(clock=clock)),
    Rule("MOMENT", "DAYTIME"),
    Rule("MOMENT", "PORTION MOMENT", _part_of, if_all),
    Rule("MOMENT", "CLOCK DAYTIME", lambda clock, part: _at(part, clock), _is_no_count, -1),
    Rule("MOMENT", "DAYTIME about? CLOCK", _at, if_any_at_phrase_end),
    # With a date.
    Rule("MOMENT", "DATE DAY_PART", _during, _is_a_day),
    Rule("MOMENT", "DATE MERIDIEM", lambda day, hour: _during(day, DayPart(hour, hour + 12, hour)), never),
    Rule("MOMENT", "the? DAY_PART of DATE", lambda part, day: _during(day, part)),
    Rule("MOMENT", "DATE at|about about? CLOCK", _at, _is_a_day_at),
    Rule("MOMENT", "DATE to_or_at CLOCK", _at, if_all, 1),
    Rule("MOMENT", "MOMENT WEEKDAY", lambda time, name: merge(time, Date(weekday=name)), _ends_in_a_day, 1),
    Rule("MOMENT", "DATE MOMENT", merge, _is_a_day_with, 1),
    Rule("MOMENT", "DATE|MOMENT comma|dash|for|of? MOMENT", merge, _are_apart),
    Rule("MOMENT", "MOMENT comma|dash|for|of? DATE", merge, _are_apart),
]
