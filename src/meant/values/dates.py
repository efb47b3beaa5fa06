"""Expressions for days and longer periods, such as "3 March" or "the last Friday of next month".

An expression does not know the present. Given one, it lists the periods that it may mean.
"""

from calendar import monthrange
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

from meant.values.periods import DAY, SECONDS, Duration, Period, finer, floor, shift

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
                if self.weekday in (None, date.weekday()):
                    yield Period.unit(date, self.grain)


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


class Neighbour(NamedTuple):
    """The occurrence of `of` that is `steps` after the present, or after `origin`: "last Friday"."""

    of: Expression
    steps: int
    origin: Expression | None = None

    @property
    def grain(self) -> str:
        return self.of.grain

    @property
    def cycle(self) -> str | None:
        return self.origin.cycle if self.origin else None

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for origin in self.origin.periods(now, near) if self.origin else [Period(now, now, "second")]:
            found: Period | None = origin
            for _ in range(abs(self.steps)):
                found = found and self._step(now, found)
            if found:
                yield found

    def _step(self, now: datetime, origin: Period) -> Period | None:
        periods = self.of.periods(now, origin.start)
        if self.steps > 0:
            return min((each for each in periods if each.start > origin.start), key=_start, default=None)
        return max((each for each in periods if each.end <= origin.start), key=_start, default=None)


def _start(period: Period) -> datetime:
    return period.start


class Within(NamedTuple):
    """The occurrence of `inner` that starts in `outer`: "Friday next week", "Easter 2030"."""

    inner: Expression
    outer: Expression

    @property
    def grain(self) -> str:
        return self.inner.grain

    @property
    def cycle(self) -> str | None:
        return self.outer.cycle

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for outer in self.outer.periods(now, near):
            for inner in self.inner.periods(now, outer.start):
                if outer.start <= inner.start < outer.end:
                    yield inner.dearer(outer.cost)


class Nth(NamedTuple):
    """The first, second or (-1) last unit or weekday of `outer`."""

    position: int
    grain: str
    outer: Expression
    weekday: int | None = None

    @property
    def cycle(self) -> str | None:
        return self.outer.cycle

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        step = self.grain if self.weekday is None else "week"
        for outer in self.outer.periods(now, near):
            edge = outer.start if self.position > 0 else outer.end
            first = floor(edge, step) + timedelta(self.weekday or 0)
            # A week belongs to the month that holds its Thursday, as in ISO 8601.
            middle = timedelta(3 if self.grain == "week" else 0)
            first = shift(first, step, int(first + middle < edge))
            start = shift(first, step, self.position - (self.position > 0))
            if outer.start <= start + middle < outer.end:
                yield Period.unit(start, self.grain, outer.cost)


class Enclosing(NamedTuple):
    """The week or month that holds `inner`, or the one `steps` after it: "the week of the 3rd"."""

    grain: str
    inner: Expression
    steps: int = 0

    @property
    def cycle(self) -> str | None:
        return self.inner.cycle

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for inner in self.inner.periods(now, near):
            yield Period.unit(shift(inner.start, self.grain, self.steps), self.grain, inner.cost)


class Shifted(NamedTuple):
    """A time that lies a duration before (-1) or after (1) the present, or `origin`."""

    duration: Duration
    sign: int
    origin: Expression | None = None

    @property
    def grain(self) -> str:
        if SECONDS[self.duration.unit] >= DAY and not self.duration.split()[2]:
            return finer("day", self.origin.grain) if self.origin else "day"
        return finer(self.duration.unit, "minute") if self.origin else "second"

    @property
    def cycle(self) -> str | None:
        return self.origin.cycle if self.origin else None

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for origin in self.origin.periods(now, near) if self.origin else [Period(now, now, "second")]:
            yield Period.unit(self.duration.after(origin.start, self.sign), self.grain, origin.cost)


def combine(first: Expression, second: Expression) -> Expression | None:
    """The date that two dates name together, or None where they do not fit into one."""
    if isinstance(first, Date) and isinstance(second, Date):
        if any(ours is not None and theirs is not None for ours, theirs in zip(first, second, strict=True)):
            return None
        date = Date(*(theirs if ours is None else ours for ours, theirs in zip(first, second, strict=True)))
        has_gap = (date.year and not date.month) or (date.month and date.weekday is not None and not date.day)
        return None if has_gap else date
    for inner, outer in ((first, second), (second, first)):
        if inner.cycle and isinstance(outer, Shifted) and not outer.origin and outer.grain == "day":
            outer = Enclosing(outer.duration.unit, outer)  # "Thursday in two weeks"
        fits = inner.cycle and SECONDS[inner.grain] <= SECONDS[outer.grain] <= SECONDS[inner.cycle]
        if fits and (outer.cycle is None or SECONDS[outer.cycle] > SECONDS[inner.cycle or "day"]):
            return Within(inner, outer)
    return None
