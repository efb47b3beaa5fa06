"""Expressions that place a date by another, such as "last Friday" or "the first Monday of next month"."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from meant.values.dates import Date, Either, Expression, Weekend
from meant.values.periods import DAY, SECONDS, Duration, Period, finer, floor, shift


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
            yield Period.unit(shift(inner.edge(self.steps), self.grain, self.steps), self.grain, inner.cost)


class Shifted(NamedTuple):
    """A time that lies a duration before (-1) or after (1) the present, or `origin`."""

    duration: Duration
    sign: int
    origin: Expression | None = None
    rounded_to: str | None = None

    @property
    def grain(self) -> str:
        if self.rounded_to:
            return self.rounded_to
        length = SECONDS[self.duration.unit]
        if length > DAY or (length == DAY and not self.duration.split()[2]):
            return finer("day", self.origin.grain) if self.origin else "day"
        return finer(self.duration.unit, "minute") if self.origin else "second"

    @property
    def cycle(self) -> str | None:
        return self.origin.cycle if self.origin else None

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for origin in self.origin.periods(now, near) if self.origin else [Period(now, now, "second")]:
            yield Period.unit(self.duration.after(origin.edge(self.sign), self.sign), self.grain, origin.cost)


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
            shifted, outer = outer, Enclosing(outer.duration.unit, outer)
            if (inner.grain, inner.cycle, outer.grain, shifted.sign) == ("day", "week", "week", 1):
                # "Thursday in two weeks" is at least two weeks away.
                return Either(Neighbour(inner, 1, Enclosing("day", shifted, -1)), Within(inner, outer))
        fits = inner.cycle and SECONDS[inner.grain] <= SECONDS[outer.grain] <= SECONDS[inner.cycle]
        is_rarer = outer.cycle is None or SECONDS[outer.cycle] > SECONDS[inner.cycle or "day"]
        if fits and (is_rarer or (isinstance(outer, Weekend) and isinstance(inner, Date))):
            return Within(inner, outer)
    return None
