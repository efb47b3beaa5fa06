"""Turns a reading into the value that callers get. For a time, that takes the present."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from meant.values.chart import Item
from meant.values.currencies import settle
from meant.values.dates import Date, Expression
from meant.values.periods import Period
from meant.values.ranges import Range
from meant.values.relations import Shifted

_MOST_OTHERS = 3


def amount(kind: str, item: Item, region: str | None) -> dict[str, Any]:
    """The value of anything but a time. A bare number stands for an amount with no unit."""
    value = item.value
    if kind == "duration":
        return {"kind": kind, "value": _plain(value.seconds), "iso": value.iso()}
    if kind in ("money", "temperature", "quantity"):
        number, unit = (value, None) if item.category == "NUMBER" else value
        if kind == "money":
            number, unit = settle(number, unit, region)
        return {"kind": kind, "value": _plain(number), "unit": unit}
    return {"kind": kind, "value": value if isinstance(value, str) else _plain(value)}


def time(expressions: Sequence[Expression], now: datetime, past: bool) -> dict[str, Any] | None:
    """The likeliest reading of the first expression, with further ones under `others`."""
    if now.tzinfo is None:
        from dateutil.tz import tzlocal

        now = now.replace(tzinfo=tzlocal())
    readings: list[dict[str, Any]] = []
    for position, expression in enumerate([*_rounded(expressions[0]), *expressions]):
        try:
            periods = _ranked(expression, now, past)[: 1 if position else _MOST_OTHERS]
            readings += [each for each in map(_shown, periods) if each not in readings]
        except (OSError, OverflowError, ValueError):  # beyond the year 9999, or before the year 1
            pass
        if not readings:
            return None
    return {"kind": "time", **readings[0], "others": readings[1 : 1 + _MOST_OTHERS]}


def _rounded(time: Expression) -> list[Expression]:
    """As Duckling does, "in 3 days" keeps the present hour, and "3 years ago" only the month."""
    if not isinstance(time, Shifted) or time.origin or time.grain != "day":
        return []
    if time.duration.unit == "day":
        return [time._replace(rounded_to="hour")]
    is_years = time.duration.unit == "year" and time.duration.split()[0] > 12
    return [time._replace(rounded_to="month")] if is_years else []


def _ranked(expression: Expression, now: datetime, past: bool) -> list[Period]:
    """For each cost, the nearest period on the preferred side of the present, then on the other."""
    past = past or (isinstance(expression, Range) and expression.past)
    first = expression.first if isinstance(expression, Range) else None
    recurs_soon = first is not None and first.cycle in ("week", "month")
    is_weekday = isinstance(expression, Date) and expression.cycle == "week"

    def rank(period: Period) -> tuple[int, int, int]:
        side = int(period.start > now if past else period.end <= now) * 2
        if is_weekday and period.start <= now < period.end:  # on a Friday, "Friday" is seldom today
            side = 1
        elif recurs_soon and not past and period.start.date() < now.date() and period.end > now:
            side = 1  # nor is "Monday to Friday" the week that is half gone
        # A rarer hour that is still to come beats the usual one that has gone, but a rarer date never does.
        return period.cost // 2, side, period.cost % 2

    nearest: dict[tuple[object, ...], Period] = {}
    for period in sorted(expression.periods(now, now), key=lambda each: (rank(each), abs(each.start - now))):
        nearest.setdefault((rank(period), period.start.hour), period)
    return list(nearest.values())


def _shown(period: Period) -> dict[str, Any]:
    if period.bounds is None:
        return {"value": _iso(period.start), "grain": period.grain}
    start, end = (_iso(each) if each else None for each in period.bounds)
    return {"from": start, "to": end, "grain": period.grain}


def _iso(moment: datetime) -> str:
    """The way through UTC moves a time that summer time skips to one that exists."""
    return moment.astimezone(UTC).astimezone(moment.tzinfo).isoformat(timespec="seconds")


def _plain(number: float) -> float:
    """Drops the noise of binary arithmetic, and the fraction of a whole number."""
    if isinstance(number, int):
        return number
    number = float(f"{number:.15g}")
    return int(number) if number.is_integer() and abs(number) < 1e18 else number
