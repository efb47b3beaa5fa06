"""Calendar arithmetic: durations, and the periods of time that an expression may mean."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86400,
    "week": 7 * 86400,
    "month": 30 * 86400,
    "quarter": 90 * 86400,
    "year": 365 * 86400,
}
"""The grains, from the finest, with their nominal lengths."""
DAY = SECONDS["day"]
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


class Period(NamedTuple):
    """From `start` up to `end`. `grain` is the finest unit that the text gave."""

    start: datetime
    end: datetime
    grain: str
    cost: int = 0
    """0 for the usual reading, and more for a rarer one."""
    bounds: tuple[datetime | None, datetime | None] | None = None
    """The `from` and `to` to report, where the period is a range and not one unit of its grain."""

    @classmethod
    def unit(cls, inside: datetime, grain: str, cost: int = 0) -> "Period":
        """The whole hour, day, week and so on that holds a time."""
        start = floor(inside, grain)
        return cls(start, shift(start, grain, 1), grain, cost)

    @classmethod
    def between(cls, start: datetime, end: datetime, cost: int = 0, grain: str = "hour") -> "Period":
        return cls(start, end, grain, cost, (start, end))

    def edge(self, sign: int) -> datetime:
        """Where counting starts: the day after a weekend follows its last day."""
        has_several_days = self.bounds is not None and self.end - self.start > timedelta(1)
        return self.end - timedelta(1) if sign > 0 and has_several_days else self.start

    def dearer(self, cost: int) -> "Period":
        return self._replace(cost=self.cost + cost) if cost else self


def floor(time: datetime, grain: str) -> datetime:
    if SECONDS[grain] < DAY:
        minute, second = divmod((time.minute * 60 + time.second) // SECONDS[grain] * SECONDS[grain], 60)
        return time.replace(minute=minute, second=second, microsecond=0)
    if grain in _MONTHS:
        return datetime(time.year, time.month - (time.month - 1) % _MONTHS[grain], 1, tzinfo=time.tzinfo)
    day = datetime(time.year, time.month, time.day, tzinfo=time.tzinfo)
    return day - timedelta(day.weekday()) if grain == "week" else day


def shift(time: datetime, grain: str, count: int) -> datetime:
    """Days and longer keep the time on the clock; hours and shorter are elapsed time."""
    if grain in _MONTHS:
        year, month = divmod(time.year * 12 + time.month - 1 + count * _MONTHS[grain], 12)
        day = time.day if time.day <= 28 else min(time.day, monthrange(year, month + 1)[1])
        return time.replace(year=year, month=month + 1, day=day)
    step = timedelta(seconds=count * SECONDS[grain])
    return time + step if SECONDS[grain] >= DAY else (time.astimezone(UTC) + step).astimezone(time.tzinfo)


def finer(first: str, second: str) -> str:
    return min(first, second, key=SECONDS.__getitem__)


class Duration(NamedTuple):
    amounts: tuple[tuple[str, float], ...]
    """Units with how many of each, from the longest unit."""

    @classmethod
    def of(cls, count: float, unit: str) -> "Duration":
        return cls(((unit, count),))

    @property
    def unit(self) -> str:
        """The shortest unit that was said."""
        return self.amounts[-1][0]

    @property
    def seconds(self) -> float:
        return sum(SECONDS[unit] * count for unit, count in self.amounts)

    def then(self, shorter: "Duration") -> "Duration | None":
        """Adds shorter units, as in "2 hours 30 minutes"."""
        fits = SECONDS[shorter.amounts[0][0]] < SECONDS[self.unit] >= shorter.seconds
        return Duration(self.amounts + shorter.amounts) if fits else None

    def split(self) -> tuple[int, int, float]:
        """Whole months, whole days and seconds: the three that the calendar does not convert."""
        months = sum(count * _MONTHS[unit] for unit, count in self.amounts if unit in _MONTHS)
        days = sum(count * SECONDS[unit] / DAY for unit, count in self.amounts if unit in ("week", "day"))
        days = round(days + months % 1 * 30, 9)
        seconds = sum(count * SECONDS[unit] for unit, count in self.amounts if SECONDS[unit] < DAY)
        return int(months), int(days), round(seconds + days % 1 * DAY, 3)

    def after(self, time: datetime, sign: int) -> datetime:
        for grain, count in zip(("month", "day", "second"), self.split(), strict=True):
            if count:
                time = shift(time, grain, sign * round(count))
        return time

    def iso(self) -> str:
        months, days, seconds = self.split()
        if self.unit == "week" and days and not (months or days % 7 or seconds):
            return f"P{days // 7}W"
        date = "".join(_fields((months // 12, "Y"), (months % 12, "M"), (days, "D")))
        time = "".join(_fields((seconds // 3600, "H"), (seconds % 3600 // 60, "M"), (seconds % 60, "S")))
        return f"P{date}T{time}" if time else f"P{date}" if date else "PT0S"


def _fields(*fields: tuple[float, str]) -> Iterator[str]:
    return (f"{count:.3f}".rstrip("0").rstrip(".") + letter for count, letter in fields if count)
