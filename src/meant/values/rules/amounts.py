"""Rules for numbers with units: percentages, money, temperatures, quantities and durations."""

from collections.abc import Sequence
from typing import NamedTuple

from meant.values.chart import Chart, Item, Rule, always, at_phrase_end, if_all, never
from meant.values.periods import Duration
from meant.values.times import Clock

CENTS = ("cent", "penny")


class Amount(NamedTuple):
    value: float
    unit: str | None


def _with_cents(money: Amount, cents: float) -> Amount | None:
    if money.unit in CENTS or money.value % 1 or not 0 < cents < 100:
        return None
    return Amount(money.value + (cents if money.value >= 0 else -cents) / 100, money.unit)


def _with_named_cents(money: Amount, cents: Amount) -> Amount | None:
    return _with_cents(money, cents.value) if cents.unit in CENTS else None


def _named_twice(money: Amount, currency: str) -> Amount | None:
    """As in "$20 CAD", or "$20 dollars"."""
    if currency in CENTS or not (money.unit in ("$", "¥", currency) or currency.islower()):
        return None
    return Amount(money.value, money.unit if currency.islower() else currency)


def _has_sure_unit(chart: Chart, parts: Sequence[Item]) -> bool:
    """An age, as in "5 years old", is a plain number."""
    return parts[-1].sure and not chart.precedes(parts[-1].end, "old")


def _is_no_rate(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "for a week" from "twice a week" and "$50 a week"."""
    return parts[-1].sure and not chart.follows(
        parts[0].start, "MONEY", "NUMBER", "DURATION", "QUANTITY", "times"
    )


def _is_weighed(chart: Chart, parts: Sequence[Item]) -> bool:
    return chart.precedes(parts[-1].end, "of") or chart.mentions(parts[0].start, "weight_cue")


def _is_no_name(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "500g" and "2l of milk" from "5G"."""
    return parts[0].value >= 10 or _is_weighed(chart, parts)


def _plus_fraction(duration: Duration, fraction: float) -> Duration | None:
    (unit, count), *shorter = duration.amounts
    return Duration.of(count + fraction, unit) if not shorter and fraction < 1 and not count % 1 else None


def _plus_minutes(duration: Duration, minutes: int) -> Duration | None:
    if duration.unit == "hour" and 0 < minutes < 60 and not duration.amounts[-1][1] % 1:
        return duration.then(Duration((("minute", minutes),)))
    return None


def _from_dial(clock: Clock, unit: str) -> Duration | None:
    """As in "1:30 hours". A dot would be a decimal mark."""
    if unit != "hour" or clock.exact or not clock.seconds:
        return None
    return Duration((("hour", clock.hour), ("minute", clock.seconds / 60)))


def _units(category: str, unit: str) -> list[Rule]:
    """The ways to count one unit: "2 kilos", "a kilo", "half a kilo", "a couple of kilos"."""
    build = Duration.of if category == "DURATION" else Amount
    return [
        Rule(category, f"NUMBER {unit}", build, _has_sure_unit),
        Rule(category, f"a {unit}", lambda name: build(1, name), _is_no_rate),
        Rule(category, f"FRACTION of? a {unit}", build, always),
        Rule(
            category,
            f"NUMBER of {unit}",
            lambda n, name: build(n, name) if n >= 10**6 or n % 1 else None,
            _has_sure_unit,
        ),
    ]


RULES = [
    Rule("PERCENT", "NUMBER percent", sure=always),
    Rule("PERCENT", "FRACTION of? a percent", sure=always),
    *_units("MONEY", "CURRENCY"),
    Rule("MONEY", "NUMBER SYMBOL|CODE", Amount, _has_sure_unit),
    Rule("SYMBOL", "CODE SYMBOL", lambda code, symbol: code if symbol == "$" else None, if_all),
    Rule(
        "PRICE", "SYMBOL|CODE NUMBER", lambda unit, value: Amount(value, unit), lambda _, parts: parts[0].sure
    ),
    Rule("PRICE", "SYMBOL|CODE NUMBER SUFFIX", lambda unit, n, scale: Amount(n * scale, unit), at_phrase_end),
    Rule("PRICE", "SYMBOL|CODE NUMBER joined SUFFIX", lambda unit, n, scale: Amount(n * scale, unit), always),
    Rule("MONEY", "PRICE"),
    Rule("MONEY", "CURRENCY NUMBER", lambda unit, value: Amount(value, unit), never, 1),
    Rule("MONEY", "PRICE INTEGER", _with_cents, never, 1),
    Rule("MONEY", "PRICE CODE|CURRENCY", _named_twice),
    Rule("MONEY", "sign PRICE", lambda money: Amount(-money.value, money.unit) if money.value > 0 else None),
    Rule("MONEY", "NUMBER joined PENNY", Amount, always),
    Rule("MONEY", "NUMBER grand", lambda count: Amount(count * 1000, None), at_phrase_end),
    Rule("MONEY", "a grand", lambda: Amount(1000, None), at_phrase_end),
    Rule("MONEY", "MONEY comma? and|with? MONEY", _with_named_cents),
    Rule(
        "MONEY",
        "NUMBER CURRENCY|CODE with? INTEGER",
        lambda n, unit, cents: _with_cents(Amount(n, unit), cents),
        at_phrase_end,
    ),
    Rule(
        "MONEY",
        "NUMBER SYMBOL joined DIGITS",
        lambda n, unit, cents: _with_cents(Amount(n, unit), int(cents)),
    ),
    Rule("MONEY", "MONEY and|with? INTEGER cents", _with_cents, always, -1),
    Rule("MONEY", "MONEY and INTEGER", _with_cents, never, 1),
    Rule("TEMPERATURE", "NUMBER degrees SCALE_NAME?", Amount, always),
    Rule("TEMPERATURE", "NUMBER SCALE_NAME", Amount, _has_sure_unit),
    Rule("TEMPERATURE", "TEMPERATURE below_zero", lambda heat: Amount(-abs(heat.value), heat.unit), always),
    Rule("TEMPERATURE", "NUMBER below_zero", lambda value: Amount(-abs(value), None), always),
    *_units("QUANTITY", "MEASURE"),
    Rule("QUANTITY", "NUMBER joined MEASURE", Amount, _is_no_name),
    Rule("QUANTITY", "NUMBER WEIGHT", Amount, _is_weighed, -1),
    Rule("QUANTITY", "FRACTION? a WEIGHT", lambda share, unit: Amount(share or 1, unit), _is_weighed, -1),
    Rule(
        "QUANTITY",
        "QUANTITY and FRACTION",
        lambda a, more: Amount(a.value + more, a.unit) if more < 1 else None,
    ),
    *_units("DURATION", "UNIT"),
    Rule("DURATION", "NUMBER UNIT", Duration.of, at_phrase_end),
    Rule("DURATION", "NUMBER more UNIT", Duration.of, always),
    Rule("DURATION", "a more UNIT", lambda unit: Duration.of(1, unit), always),
    Rule("DURATION", "NUMBER MARK", Duration.of, never, 1),
    Rule("DURATION", "UNIT and HALF", lambda unit, half: Duration.of(1 + half, unit)),
    Rule("DURATION", "all UNIT", lambda unit: Duration.of(1, unit), never),
    Rule("DURATION", "~lasting ~about? DURATION"),
    Rule("DURATION", "DIAL UNIT", _from_dial, if_all, 1),
    Rule(
        "DURATION",
        "a and FRACTION UNIT",
        lambda more, unit: Duration.of(1 + more, unit) if more < 1 else None,
    ),
    Rule("DURATION", "NUMBER UNITS", lambda count, units: Duration.of(count * units[0], units[1]), if_all),
    Rule(
        "DURATION",
        "a? UNITS",
        lambda units: Duration.of(*units),
        lambda _, parts: len(parts) > 1 and parts[-1].sure,
    ),
    Rule("DURATION", "DURATION and? FRACTION", _plus_fraction),
    Rule("DURATION", "DURATION comma? and? DURATION", Duration.then),
    Rule("DURATION", "DURATION and? INTEGER", _plus_minutes, at_phrase_end, 1),
]
