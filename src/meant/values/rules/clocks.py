"""Rules for times of day. DIAL is an hour with its minutes, and CLOCK any time on the clock."""

from collections.abc import Sequence
from datetime import timedelta, timezone

from meant.values.chart import Chart, Item, Rule, always, at_phrase_end, if_all, if_any_at_phrase_end, never
from meant.values.dates import Current, Date
from meant.values.times import Clock, DayPart, Moment, merge


def _compact(digits: str) -> Clock | None:
    return Clock.written(digits[:-2], int(digits[-2:])) if len(digits) in (3, 4) else None


def _from_digits(digits: str) -> Clock | None:
    """ "530" and "0800" look like times by themselves. "500" and "2015" need a word to say so."""
    if len(digits) <= 2:
        return Clock.written(digits)
    looks_like_one = digits[0] == "0" or (digits[-2:] in ("15", "30", "45") and digits[:2] != "20")
    return _compact(digits) if looks_like_one else None


def _with_minutes(clock: Clock, minutes: int) -> Clock | None:
    if clock.grain != "hour" or (clock.hour == 24 and minutes):
        return None
    return clock._replace(seconds=minutes * 60, grain="minute")


def _on_24_hours(clock: Clock) -> Clock:
    """Who writes "6h" means the morning."""
    return clock._replace(exact=True) if clock.hour >= 5 else clock


def _with_meridiem(clock: Clock, earliest: int) -> Clock | None:
    if clock.hour > 12 and earliest == 0:
        return None
    return clock._replace(hour=clock.hour % 12 + earliest, exact=True)


def _in_zone(clock: Clock, zone: float | str) -> Clock | None:
    """A zone is an IANA name, or hours ahead of UTC."""
    from zoneinfo import ZoneInfo

    if clock.zone:
        return None
    return clock._replace(zone=ZoneInfo(zone) if isinstance(zone, str) else timezone(timedelta(hours=zone)))


def _offset(sign: int, clock: Clock) -> float | None:
    return sign * (clock.hour + clock.seconds / 3600) if clock.hour <= 14 else None


def _part_of(third: int, moment: Moment) -> Moment | None:
    return (
        moment._replace(part=DayPart.third(third, moment.part)) if moment.part and not moment.clock else None
    )


def _spoken_minutes(minutes: int) -> int | None:
    """Without the word "minutes", "9 to 5" is a range."""
    return minutes if minutes in (5, 10) or 12 < minutes < 30 else None


def _is_no_range(chart: Chart, parts: Sequence[Item]) -> bool:
    """ "25 to 7 pm" is one time, and "5 to 7 pm" is more often two."""
    minutes = parts[0].value
    in_words = not chart.words[parts[0].start].isdigit()
    return parts[-1].sure and (in_words or minutes > 12)


def _is_no_count(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "6 tonight" from "a table for 6 tonight"."""
    if parts[0].sure:
        return True
    return parts[0].value.grain != "hour" or parts[-1].end - parts[0].end > 1 or parts[0].start == 0


def _are_apart(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """A bare number that touches a date's own number is no hour: "the 17 02"."""
    seam = parts[-1].start
    if not if_all(chart, parts):
        return None if chart.words[seam - 1].isdigit() and chart.words[seam].isdigit() else False
    return True


def _is_a_date_at(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "sat at 5" from "we sat at 5" and "the sun at 5"."""
    date = parts[0]
    is_a_word = not date.sure and chart.follows(date.first, "the", "subject", "determiner")
    return (not is_a_word or chart.words[date.first][0].isdigit()) and _is_no_amount(chart, parts)


def _is_no_amount(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "at 5" from "at 5 shops"."""
    return parts[-1].sure or at_phrase_end(chart, parts)


RULES = [
    Rule("DIAL", "DIGITS", _from_digits, never, 1),
    Rule("DIAL", "WORDS", Clock.written, never, 1),
    Rule("COMPACT", "DIGITS", _compact, never, 1),
    Rule("DIAL", "COMPACT oclock|ish", sure=always),
    Rule("DIAL", "COMPACT hours", lambda clock: clock._replace(exact=True), never),
    Rule("DIAL", "~at COMPACT", sure=never),
    Rule("BARE_TIME", "COMPACT", lambda clock: Moment(clock=clock), never),
    Rule(
        "MINUTES",
        "DIGITS",
        lambda digits: int(digits) if len(digits) == 2 and int(digits) < 60 else None,
        never,
    ),
    Rule("MINUTES", "WORDS", lambda number: number if 10 <= number < 60 else None, never),
    Rule("MINUTES", "oh WORDS", lambda number: number if number < 10 else None, never),
    Rule("DIAL", "DIAL MINUTES", _with_minutes, never, 1),
    Rule("DIAL", "DIAL oclock", sure=always, cost=-1),
    Rule(
        "DIAL",
        "DIAL h",
        _on_24_hours,
        lambda chart, parts: chart.precedes(parts[1].start, "oclock") or parts[0].value.exact,
        -2,
    ),
    Rule(
        "DIAL",
        "DIAL h MINUTES minutes?",
        lambda clock, n: _with_minutes(_on_24_hours(clock), n),
        at_phrase_end,
        -2,
    ),
    Rule("DIAL", "DIAL hour_mark MINUTES minutes?", _with_minutes, at_phrase_end, -1),
    Rule(
        "DIAL", "DIAL and_minutes INTEGER", lambda clock, minutes: clock.plus(minutes), if_any_at_phrase_end
    ),
    Rule("DIAL", "DIAL and_minutes INTEGER minutes", lambda clock, minutes: clock.plus(minutes)),
    Rule("DIAL", "DIAL and_minutes a? HALF|QUARTER", lambda clock, share: clock.plus(share * 60)),
    Rule("DIAL", "DIAL less_minutes INTEGER minutes?", lambda clock, minutes: clock.plus(-minutes)),
    Rule("DIAL", "DIAL less_minutes the|a? QUARTER", lambda clock, share: clock.plus(-share * 60), always),
    Rule("DIAL", "half_before DIAL", lambda clock: clock.plus(-30), at_phrase_end),
    Rule("DIAL", "half_after DIAL", lambda clock: clock.plus(30), at_phrase_end),
    Rule("DIAL", "DIAL ish", sure=at_phrase_end),
    Rule("DIAL", "NOON", lambda hour: Clock(hour, exact=True)),
    Rule("DIAL", "NOON INTEGER", lambda hour, minutes: Clock(hour % 24, exact=True).plus(minutes), never, 1),
    Rule(
        "DIAL",
        "DIAL in_part? NOON",
        lambda clock, hour: clock._replace(hour=hour, exact=True) if clock.hour == 12 else None,
    ),
    Rule("CLOCK", "DIAL"),
    Rule("CLOCK", "DIAL|COMPACT MERIDIEM oclock|ish?", _with_meridiem, always, -1),
    Rule("CLOCK", "DIAL in_part MERIDIEM", _with_meridiem, always),
    Rule("CLOCK", "DIAL joined MERIDIEM_LETTER", _with_meridiem, lambda _, parts: parts[0].sure),
    Rule("CLOCK", "INTEGER minutes? past CLOCK", lambda minutes, clock: clock.plus(minutes), at_phrase_end),
    Rule("CLOCK", "a? HALF|QUARTER past CLOCK", lambda share, clock: clock.plus(share * 60), always),
    Rule(
        "CLOCK",
        "INTEGER minutes to_hour|before_hour CLOCK",
        lambda minutes, clock: clock.plus(-minutes),
        if_any_at_phrase_end,
    ),
    Rule(
        "CLOCK", "INTEGER to_hour CLOCK", lambda n, clock: _spoken_minutes(n) and clock.plus(-n), _is_no_range
    ),
    Rule("CLOCK", "INTEGER before_hour CLOCK", lambda minutes, clock: clock.plus(-minutes), at_phrase_end),
    Rule(
        "CLOCK", "a? QUARTER to_hour|before_hour CLOCK", lambda share, clock: clock.plus(-share * 60), always
    ),
    Rule("CLOCK", "CLOCK sharp", sure=always),
    Rule("ZONE", "utc", lambda: 0, always),
    Rule("ZONE", "utc plus DIAL", lambda clock: _offset(1, clock), always),
    Rule("ZONE", "utc dash DIAL", lambda clock: _offset(-1, clock), always),
    Rule("CLOCK", "CLOCK ZONE", _in_zone, cost=1),
    Rule("CLOCK", "CLOCK open ZONE close", _in_zone),
    Rule("CLOCK", "~at ~about? CLOCK", sure=_is_no_amount),
    Rule("CLOCK", "~about CLOCK"),
    Rule("MOMENT", "CLOCK", lambda clock: Moment(clock=clock)),
    Rule("DAY_PART", "PART", lambda hours: DayPart(*hours)),
    Rule("DAYTIME", "DAY_PART", lambda part: Moment(part=part)),
    Rule("DAYTIME", "in_part DAY_PART", lambda part: Moment(part=part), always),
    Rule("DAYTIME", "WHICH DAY_PART", lambda steps, part: Moment(Current("day", steps), part), always),
    Rule("MOMENT", "DAYTIME"),
    Rule("MOMENT", "CLOCK DAYTIME", lambda clock, part: merge(Moment(clock=clock), part), _is_no_count, -1),
    Rule(
        "MOMENT",
        "DAYTIME about|for? CLOCK",
        lambda part, clock: merge(part, Moment(clock=clock)),
        if_any_at_phrase_end,
    ),
    Rule("MOMENT", "DATE DAY_PART", lambda date, part: merge(date, Moment(part=part)), always),
    Rule("MOMENT", "the? DAY_PART of DATE", lambda part, date: merge(date, Moment(part=part))),
    Rule("MOMENT", "DATE|MOMENT comma|dash|for|of? MOMENT", merge, _are_apart),
    Rule("MOMENT", "MOMENT comma|dash|for|of? DATE", merge, _are_apart),
    Rule(
        "MOMENT", "DATE at about? CLOCK", lambda date, clock: merge(date, Moment(clock=clock)), _is_a_date_at
    ),
    Rule(
        "MOMENT",
        "DATE about CLOCK",
        lambda date, clock: merge(date, Moment(clock=clock)),
        if_any_at_phrase_end,
    ),
    Rule(
        "MOMENT",
        "WEEKDAY MOMENT",
        lambda weekday, time: merge(Date(weekday=weekday), time),
        lambda _, parts: parts[1].sure,
        1,
    ),
    Rule("DAY_PART", "PORTION in_part? DAY_PART", DayPart.third, always),
    Rule("MOMENT", "PORTION MOMENT", _part_of, if_all),
    Rule(
        "INSTANT", "DATE INSTANT", lambda date, instant: instant if date == Current("day") else None, if_all
    ),
]
