"""Expressions for days and longer periods, such as "3 March" or "the weekend".

An expression does not know the present. Given one, it lists the periods that it may mean.
"""

from calendar import monthrange
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

from meant.values.periods import Period, floor, shift

_SEASON_STARTS = {3: 20, 6: 21, 9: 23, 12: 21}


class Expression(Protocol):
    @property
    def grain(self) -> str:
        """About how long each of its periods is."""

    @property
    def cycle(self) -> str | None:
        """How often it recurs: "week" for Friday, and None for tomorrow."""

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        """Where it recurs, at least the last before `near`, the one that holds it, and the next."""


def _around(near: datetime, cycle: str, reach: int = 1) -> Iterator[datetime]:
    """The starts of the week, month or year that holds `near`, and of its neighbours."""
    start = floor(near, cycle)
    return (shift(start, cycle, step) for step in range(-reach, reach + 1))


class Date(NamedTuple):
    """Calendar fields, of which any may be missing. Monday is weekday 0."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    @property
    def grain(self) -> str:
        return (
            "day" if self.day is not None or self.weekday is not None else "month" if self.month else "year"
        )

    @property
    def cycle(self) -> str | None:
        return None if self.year else "year" if self.month else "month" if self.day else "week"

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        if self.cycle is None:
            starts = iter([datetime(self.year or 1, 1, 1, tzinfo=now.tzinfo)])
        elif self.cycle == "month":
            # Not every month has a 31st. A "Friday the 24th" that is months away is more likely a slip.
            starts = _around(near, "month", 14 if (self.weekday, self.day) == (4, 13) else 2)
        else:
            starts = _around(near, self.cycle, 4 if (self.month, self.day) == (2, 29) else 1)
        for start in starts:
            month, day = self.month or start.month, start.day if self.day is None else self.day
            if self.cycle == "week":
                yield Period.unit(start + timedelta(self.weekday or 0), "day")
            elif 1 <= day <= 28 or 1 <= day <= monthrange(start.year, month)[1]:
                date = datetime(start.year, month, day, tzinfo=now.tzinfo)
                if self.weekday is None or self._bears_out(date, now, near):
                    yield Period.unit(date, self.grain)

    def _bears_out(self, date: datetime, now: datetime, near: datetime) -> bool:
        """A weekday that fits only a remote date is a slip."""
        days = (date - now).days if near == now else 0
        is_remote = abs(days) > 330 if self.cycle == "year" else self.cycle == "month" and days < -45
        return self.weekday == date.weekday() and (not is_remote or (self.cycle, self.day) == ("month", 13))


class Either(NamedTuple):
    """Two readings of the same words, as of 9/3."""

    usual: Expression
    rarer: Expression

    @property
    def grain(self) -> str:
        return self.usual.grain

    @property
    def cycle(self) -> str | None:
        return self.usual.cycle

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        yield from self.usual.periods(now, near)
        yield from (period.dearer(2) for period in self.rarer.periods(now, near))


class Current(NamedTuple):
    """The present day, week and so on, or the one `steps` after it."""

    grain: str
    steps: int = 0
    cycle: None = None

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        yield Period.unit(shift(now, self.grain, self.steps), self.grain)


class Every(NamedTuple):
    """Any week, month or year, as in "the first Monday of each month"."""

    grain: str

    @property
    def cycle(self) -> str:
        return self.grain

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        return (Period.unit(start, self.grain) for start in _around(near, self.grain))


class Weekend(NamedTuple):
    """From Friday evening to the end of Sunday."""

    grain: str = "day"
    cycle: str = "week"

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for monday in _around(near, "week"):
            yield Period.between(monday + timedelta(4, hours=18), monday + timedelta(7))


class Season(NamedTuple):
    """The three months from an equinox or a solstice."""

    month: int
    grain: str = "quarter"
    cycle: str = "year"

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for year in _around(near, "year"):
            ends = (shift(year, "month", self.month - 1 + months) for months in (0, 3))
            start, end = (each.replace(day=_SEASON_STARTS[each.month]) for each in ends)
            yield Period.between(start, end)


class Quarter(NamedTuple):
    number: int
    grain: str = "quarter"
    cycle: str = "year"

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        return (
            Period.unit(shift(year, "quarter", self.number - 1), "quarter") for year in _around(near, "year")
        )


class Easter(NamedTuple):
    orthodox: bool
    grain: str = "day"
    cycle: str = "year"

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

        for start in _around(near, "year"):
            day = easter(start.year, EASTER_ORTHODOX if self.orthodox else EASTER_WESTERN)
            yield Period.unit(start.replace(month=day.month, day=day.day), "day")
