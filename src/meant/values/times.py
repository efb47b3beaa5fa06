"""Expressions for times of day, such as "half past six" or "tomorrow evening"."""

from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from meant.values.dates import Expression
from meant.values.periods import Period, floor
from meant.values.relations import combine

_MINUTE = timedelta(minutes=1)


class Clock(NamedTuple):
    hour: int
    seconds: int = 0
    """After the hour."""
    grain: str = "hour"
    exact: bool = False
    """False where the hour may be before or after noon."""
    zone: tzinfo | None = None
    has_meridiem: bool = False
    """True after "am" or "pm", which no part of the day overrules."""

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
        middle = (part.start + part.end + 1) // 2
        thirds = [(part.start, middle), (middle - 1, middle + 1), (middle, part.end)]
        if part.end == 12:
            thirds = [(part.start, max(9, part.start + 1)), (9, 11), (10, 12)]
        elif (part.start, part.end) == (12, 19):
            thirds = [(12, 14), (14, 17), (17, 19)]
        return DayPart(*thirds[which], part.earliest)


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
            # "This weekend at 7" names no one day.
            periods = (each for each in self.date.periods(now, near) if each.end - each.start <= timedelta(1))
            dates = [(floor(each.start, "day"), each.cost) for each in periods]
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
        if self.part and clock.has_meridiem:  # "tonight at 5 am" is after midnight
            return [(clock.hour + 24 * (clock.hour < 7 and self.part.end > 21), 0)]
        if self.part and not (clock.exact and clock.hour >= 12):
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
    if ours == theirs:  # in "mañana en la mañana", only one word is the morning
        return None
    date = ours.date or theirs.date
    if ours.date and theirs.date and ours.date != theirs.date:
        date = combine(ours.date, theirs.date)
        if date is None:
            return None
    if date and date.grain != "day":
        return None
    return Moment(date, ours.part or theirs.part, ours.clock or theirs.clock)
