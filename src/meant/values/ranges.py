"""Expressions for ranges of time, such as "3 to 5 March", "since Monday" or "the last 3 days"."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from meant.values.dates import Date, Expression
from meant.values.periods import DAY, SECONDS, Duration, Period, finer, floor, shift
from meant.values.times import Moment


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
                elif self.strict and not (isinstance(only, Portion) and only.third == 2):  # "before the end"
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
        if _lie_in_one_month(first, last):
            pairs = [(start, end) for start, end in pairs if start.start.month == end.start.month]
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
        if end.start < start.start and not end.bounds:  # "from 3 pm until today" runs to the end of the day
            yield Period.between(start.start, end.end, cost)
        else:
            yield Period(
                start.start, end.end, grain, cost, (start.start, end.end if end.bounds else end.start)
            )


def _lie_in_one_month(first: Expression, last: Expression) -> bool:
    """As "the 25th to the 30th" do, which February cannot hold."""
    if not (isinstance(first, Date) and isinstance(last, Date) and first.day and last.day):
        return False
    return first.day < last.day and not (first.month and last.month)


def _rarity(expression: Expression) -> tuple[float, bool]:
    ambiguous = isinstance(expression, Moment) and expression.clock and not expression.clock.exact
    return SECONDS[expression.cycle] if expression.cycle else float("inf"), not ambiguous


class Lasting(NamedTuple):
    """A duration up to (-1) or from (1) the present, or from `origin`: "the last 3 days"."""

    duration: Duration
    sign: int
    origin: Expression | None = None
    whole_units: bool = False
    """Whether it more likely means whole weeks or months of the calendar, without the present one."""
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
        (unit, count), *shorter = self.duration.amounts
        has_whole_units = not shorter and count >= 1 and not count % 1 and unit != "day"
        prefers_whole = has_whole_units and (self.whole_units or unit == "quarter")
        yield self._rolling(now).dearer(2 * prefers_whole)
        if has_whole_units and (prefers_whole or SECONDS[unit] > DAY):
            edge = shift(floor(now, unit), unit, self.sign > 0)
            yield self._from(edge, unit).dearer(2 * (not prefers_whole))

    def _rolling(self, now: datetime) -> Period:
        today = floor(now, "day")
        if SECONDS[self.duration.unit] < DAY:
            return self._from(floor(now, "second"), "second")
        if self.sign < 0:
            return Period(
                start := floor(self.duration.after(today, -1), "day"), now, "day", 0, (start, today)
            )
        return self._from(today + timedelta(1), "day")

    def _from(self, edge: datetime, grain: str) -> Period:
        start, end = (edge, self.duration.after(edge, self.sign))[:: self.sign]
        last = end if SECONDS[grain] < DAY else max(start, floor(end - timedelta(seconds=1), grain))
        return Period(start, end, grain, 0, (start, last))


class Edge(NamedTuple):
    """The first (1) or last (-1) stretch of a period: "the last two weeks of June"."""

    side: int
    duration: Duration
    of: Expression
    grain: str = "week"

    @property
    def cycle(self) -> str | None:
        return self.of.cycle

    def periods(self, now: datetime, near: datetime) -> Iterator[Period]:
        for whole in self.of.periods(now, near):
            edge = whole.start if self.side > 0 else whole.end
            start, end = sorted((edge, self.duration.after(edge, self.side)))
            yield Period.between(start, end, whole.cost)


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
