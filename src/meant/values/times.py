"""Expressions for times of day and for ranges."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from meant.values.dates import Expression, combine
from meant.values.periods import DAY, SECONDS, Duration, Period, finer, floor, shift

_MINUTE = timedelta(minutes=1)


class Clock(NamedTuple):
    hour: int
    seconds: int = 0
    """After the hour."""
    grain: str = "hour"
    exact: bool = False
    """False where the hour may be before or after noon."""
    zone: tzinfo | None = None

    @classmethod
    def written(cls, hour: int | str, minutes: int | None = None) -> "Clock | None":
        """An hour with a leading zero is on the 24-hour clock."""
        padded, hour = str(hour)[0] == "0", int(hour)
        if not (0 <= hour <= 24 and 0 <= (minutes or 0) < 60) or (hour == 24 and minutes):
            return None
        return cls(hour, (minutes or 0) * 60, "hour" if minutes is None else "minute", padded or hour > 12)

    def from_hour(self, earliest: int) -> "Clock":
        """The reading that falls in the twelve hours from `earliest`."""
        hour = self.hour if self.hour > 12 or self.hour == 0 else (self.hour - earliest) % 12 + earliest
        return self._replace(hour=24 if hour == 0 and earliest > 12 else hour, exact=True)

    def plus(self, minutes: float) -> "Clock | None":
        """Only a whole or half hour is counted from: "ten past six", "fünf vor halb sieben"."""
        if self.seconds not in (0, 1800) or not 0 < abs(minutes) < (15 if self.seconds else 60):
            return None
        seconds = self.seconds + round(minutes * 60)
        hour = self.hour if seconds > 0 else (self.hour - 1) % 24 or (0 if self.exact else 12)
        return self._replace(hour=hour, seconds=seconds % 3600, grain="minute")


class DayPart(NamedTuple):
    start: int
    end: int
    earliest: int
    """The first of the twelve hours that a clock time in it can mean: "2 at night" is after midnight."""

    @staticmethod
    def third(which: int, part: "DayPart") -> "DayPart":
        """The early (0), middle (1) or late (2) hours of a part."""
        waking = 6 if part.start < 6 < part.end else part.start
        middle = (waking + part.end + 1) // 2
        start, end = [(part.start, middle), (middle - 1, middle + 1), (middle, part.end)][which]
        return DayPart(start, end, part.earliest)


class Moment(NamedTuple):
    """A time on the clock or a part of the day, on a date or on any."""

    date: Expression | None = None
    part: DayPart | None = None
    clock: Clock | None = None

    @property
    def grain(self) -> str:
        return self.clock.grain if self.clock else "hour"

    @property
    def cycle(self) -> str | None:
        return self.date.cycle if self.date else "day"

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        if self.date:
            dates = [(each.start, each.cost) for each in self.date.periods(now, near)]
        else:
            today = floor(near, "day")
            dates = [(today + timedelta(step), 0) for step in (-1, 0, 1)]
        for day, cost in dates:
            if self.clock:
                for hour, hour_cost in self._hours(self.clock, day.date() == now.date()):
                    start = day + timedelta(0, hour * 3600 + self.clock.seconds)
                    if self.clock.zone:
                        start = start.replace(tzinfo=self.clock.zone).astimezone(now.tzinfo)
                    yield Period(start, start + _MINUTE, self.clock.grain, cost + hour_cost)
            elif self.part:
                start, end = (day + timedelta(hours=hour) for hour in self.part[:2])
                yield Period.between(start, end, cost)

    def _hours(self, clock: Clock, today: bool) -> list[tuple[int, int]]:
        """The hours that the clock may mean, with their costs. People seldom mean the small hours."""
        if self.part and not (clock.exact and clock.hour > 9):
            return [(clock.from_hour(self.part.earliest).hour, 0)]
        if clock.exact:
            return [(clock.hour, 0)]
        if clock.hour == 12:
            return [(12, 0), (24, 1)]
        if self.date and not today:
            return [(clock.hour, clock.hour < 7), (clock.hour + 12, clock.hour >= 7)]
        return [(clock.hour, clock.hour < 5), (clock.hour + 12, 0)]


def merge(first: Expression, second: Expression) -> Moment | None:
    """The time that a date, a part of the day and a clock time name together."""
    ours, theirs = (each if isinstance(each, Moment) else Moment(each) for each in (first, second))
    if (ours.part and theirs.part and ours.part != theirs.part) or (ours.clock and theirs.clock):
        return None
    date = ours.date or theirs.date
    if ours.date and theirs.date and ours.date != theirs.date:
        date = combine(ours.date, theirs.date)
        if date is None:
            return None
    if date and date.grain != "day":
        return None
    return Moment(date, ours.part or theirs.part, ours.clock or theirs.clock)


class Range(NamedTuple):
    """From `first` to `last`. One of them may be missing."""

    first: Expression | None
    last: Expression | None
    strict: bool = False
    """The one end is itself left out, as in "before Friday"."""
    past: bool = False
    """Whatever the tense, as in "since March"."""
    grain: str = "day"
    cycle: None = None

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        if self.first and self.last:
            yield from _closed(self.first, self.last, now, near)
        elif only := self.first or self.last:
            for each in only.periods(now, near):
                whole = each.bounds is not None or SECONDS[each.grain] >= DAY
                if self.first:
                    yield each._replace(bounds=(each.end if self.strict and whole else each.start, None))
                elif self.strict:
                    yield each._replace(bounds=(None, each.start), grain=finer(each.grain, "hour"))
                else:
                    yield each._replace(bounds=(None, each.end if each.bounds else each.start))


def _closed(first: Expression, last: Expression, now: datetime, near: datetime) -> Iterator[Period]:
    """The end that says more is placed first, and the other goes next to it: "3 to 5 March"."""
    backwards = _rarity(last) > _rarity(first)
    placed, other = (last, first) if backwards else (first, last)
    for anchor in placed.periods(now, near):
        pairs = [(each, anchor) if backwards else (anchor, each) for each in other.periods(now, anchor.start)]
        pairs = [
            (start, end)
            for start, end in pairs
            if start.start < end.start or (start.start < end.end and (start.grain != end.grain or end.bounds))
        ]
        if not pairs:
            continue
        if other.cycle == "day":  # the nearest hour, however seldom it is meant by itself
            start, end = min(pairs, key=lambda pair: pair[1].start - pair[0].start)
            cost = anchor.cost + 2 * (end.start - start.start > timedelta(hours=12))
        else:
            start, end = min(
                pairs, key=lambda pair: (pair[0].cost + pair[1].cost, pair[1].start - pair[0].start)
            )
            cost = start.cost + end.cost
        grain = end.grain if SECONDS[end.grain] >= DAY else finer(start.grain, end.grain)
        yield Period(start.start, end.end, grain, cost, (start.start, end.end if end.bounds else end.start))


def _rarity(expression: Expression) -> tuple[float, bool]:
    ambiguous = isinstance(expression, Moment) and expression.clock and not expression.clock.exact
    return SECONDS[expression.cycle] if expression.cycle else float("inf"), not ambiguous


class Lasting(NamedTuple):
    """A duration up to (-1) or from (1) the present, or from `origin`: "the last 3 days"."""

    duration: Duration
    sign: int
    origin: Expression | None = None
    grain: str = "day"
    cycle: None = None

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        if self.origin:
            for each in self.origin.periods(now, near):
                end = self.duration.after(each.start, 1)
                yield Period.between(
                    each.start, end, each.cost, finer(finer(each.grain, self.duration.unit), "hour")
                )
            return
        unit, today = self.duration.unit, floor(now, "day")
        if SECONDS[unit] < DAY:
            edge = floor(now, "second")
            ends = sorted((edge, self.duration.after(edge, self.sign)), key=lambda time: time.astimezone(UTC))
            yield Period.between(ends[0], ends[1], grain="second")
        elif self.sign < 0:
            yield Period(start := self.duration.after(today, -1), now, "day", 0, (start, today))
        else:
            yield Period.between(start := today + timedelta(1), self.duration.after(start, 1))
        if SECONDS[unit] > DAY:  # whole weeks or months of the calendar, which is what quarters mostly are
            edge = shift(floor(now, unit), unit, self.sign > 0)
            ends = sorted((edge, self.duration.after(edge, self.sign)))
            yield Period.between(ends[0], ends[1], -2 if unit == "quarter" else 2)


_THIRDS = {
    "day": ("hour", [(0, 9), (11, 14), (17, 24)]),
    "week": ("day", [(0, 3), (1, 4), (4, 7)]),
    "month": ("day", [(0, 10), (10, 20), (20, 31)]),
    "quarter": ("month", [(0, 1), (1, 2), (2, 3)]),
    "year": ("month", [(0, 3), (4, 8), (8, 12)]),
}


class Portion(NamedTuple):
    """The start (0), middle (1) or end (2) of a period."""

    third: int
    of: Expression

    @property
    def grain(self) -> str:
        return self.of.grain

    @property
    def cycle(self) -> str | None:
        return self.of.cycle

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for whole in self.of.periods(now, near):
            if whole.bounds is None and whole.grain in _THIRDS:
                unit, thirds = _THIRDS[whole.grain]
                start, end = (min(shift(whole.start, unit, count), whole.end) for count in thirds[self.third])
            else:
                step = (whole.end - whole.start) / 3
                start, end = (floor(whole.start + step * (self.third + more), "hour") for more in (0, 1))
            yield Period.between(start, end, whole.cost)
