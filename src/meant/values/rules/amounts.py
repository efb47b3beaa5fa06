"""Rules for numbers with units: percentages, money, temperatures, quantities and durations."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from meant.values.chart import (
    Certainty,
    Chart,
    Item,
    Rule,
    always,
    at_phrase_end,
    if_all,
    if_first,
    if_last,
    never,
)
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


def _coins(count: int, coin: tuple[float, str]) -> Amount:
    return Amount(count * coin[0], coin[1])


def _negative(amount: Amount) -> Amount:
    return Amount(-abs(amount.value), amount.unit)


def _has_cents(chart: Chart, parts: Sequence[Item]) -> bool:
    return parts[1].sure and at_phrase_end(chart, parts)


def _ends_there(chart: Chart, parts: Sequence[Item]) -> bool:
    return parts[0].sure and at_phrase_end(chart, parts)


def _has_minutes(chart: Chart, parts: Sequence[Item]) -> bool:
    return chart.follows(parts[-1].start, "joined") or _ends_there(chart, parts)


def _is_no_rate(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "for a week" from "twice a week" and "$50 a week"."""
    is_rate = chart.follows(parts[0].start, "MONEY", "NUMBER", "DURATION", "QUANTITY", "times")
    return parts[-1].sure and not is_rate


def _is_weighed(chart: Chart, parts: Sequence[Item]) -> bool:
    return chart.precedes(parts[-1].end, "of") or chart.mentions(parts[0].start, "weight_cue")


def _is_no_name(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "500g" and "2l of milk" from "5G"."""
    return parts[0].value >= 10 or _is_weighed(chart, parts)


def _plus_fraction(duration: Duration, fraction: float) -> Duration | None:
    (unit, count), *shorter = duration.amounts
    return Duration.of(count + fraction, unit) if not shorter and fraction < 1 and not count % 1 else None


def _plus_minutes(duration: Duration, minutes: int) -> Duration | None:
    """After minutes, a bare number counts seconds."""
    unit, least = {"hour": ("minute", 1), "minute": ("second", 10)}.get(duration.unit, (None, 0))
    if unit and least <= minutes < 60 and not duration.amounts[-1][1] % 1:
        return duration.then(Duration.of(minutes, unit))
    return None


def _from_dial(clock: Clock, unit: str) -> Duration | None:
    """As in "1:30 hours". A dot would be a decimal mark."""
    if unit != "hour" or clock.exact or not clock.seconds:
        return None
    return Duration((("hour", clock.hour), ("minute", clock.seconds / 60)))


def _duration(count: float, unit: str) -> Duration | None:
    return Duration.of(count, unit) if count >= 0 else None


def _one_and(fraction: float, unit: str) -> Duration | None:
    return Duration.of(1 + fraction, unit) if fraction < 1 else None


def _multiples(count: float, units: tuple[int, str]) -> Duration | None:
    return _duration(count * units[0], units[1])


def _price(unit: str, number: float, scale: int = 1) -> Amount:
    return Amount(number * scale, unit)


def _units_and_cents(number: float, unit: str, cents: int | str) -> Amount | None:
    return _with_cents(Amount(number, unit), int(cents))


def _plus_share(quantity: Amount, fraction: float) -> Amount | None:
    return Amount(quantity.value + fraction, quantity.unit) if fraction < 1 else None


def _is_a_duration(chart: Chart, parts: Sequence[Item]) -> bool:
    """A doubtful unit needs digits before it or no noun after it: "30 second timer", "one second"."""
    count, unit = parts
    if unit.sure:
        return not chart.precedes(unit.end, "old")  # an age is a plain number
    in_digits = chart.words[count.end - 1].isdigit() and unit.value == "second"
    return count.sure and (in_digits or at_phrase_end(chart, parts))


def _counted(category: str, unit: str, build: Callable[[float, str], Any], sure: Certainty) -> list[Rule]:
    """The ways to count a unit: "2 kilos", "a kilo", "half a kilo", "dos millones de euros"."""
    return [
        Rule(category, f"NUMBER {unit}", build, sure),
        Rule(category, f"a {unit}", lambda name: build(1, name), _is_no_rate),
        Rule(category, f"FRACTION of? a {unit}", build, always),
        Rule(
            category, f"NUMBER of {unit}", lambda n, of: build(n, of) if n >= 1e5 or n % 1 else None, if_last
        ),
    ]


RULES = [
    Rule("PERCENT", "NUMBER percent", sure=always),
    Rule("PERCENT", "FRACTION of? a percent", sure=always),
    # Money. A symbol belongs to the number that it touches.
    *_counted("MONEY", "CURRENCY", Amount, if_last),
    Rule("MONEY", "NUMBER SYMBOL|CODE", Amount, if_last),
    Rule("MONEY", "NUMBER joined SYMBOL|PENNY", Amount, always, -1),
    Rule("MONEY", "NUMBER PENNY", Amount, at_phrase_end),
    Rule("MONEY", "NUMBER comma dash SYMBOL|CODE|CURRENCY", Amount, if_last),
    Rule("SYMBOL", "CODE SYMBOL", lambda code, symbol: code if symbol == "$" else None, if_all),
    Rule("PRICE", "SYMBOL|CODE NUMBER", _price, if_first),
    Rule("PRICE", "SYMBOL joined NUMBER", _price, always, -1),
    Rule("PRICE", "SYMBOL|CODE NUMBER SUFFIX", _price, at_phrase_end),
    Rule("PRICE", "SYMBOL|CODE NUMBER joined SUFFIX", _price, always),
    Rule("MONEY", "PRICE"),
    Rule("MONEY", "CURRENCY NUMBER", _price, never, 1),
    Rule("MONEY", "PRICE CODE|CURRENCY", _named_twice),
    Rule("MONEY", "sign PRICE", lambda money: _negative(money) if money.value > 0 else None),
    Rule("MONEY", "NUMBER grand", lambda count: Amount(count * 1000, None), at_phrase_end),
    Rule("MONEY", "a grand", lambda: Amount(1000, None), at_phrase_end),
    Rule("MONEY", "MONEY comma? and|with? MONEY", _with_named_cents, if_first),
    Rule("MONEY", "NUMBER CURRENCY|CODE with? INTEGER", _units_and_cents, _has_cents),
    Rule("MONEY", "a CURRENCY INTEGER", lambda unit, cents: _units_and_cents(1, unit, cents), _has_cents),
    Rule("MONEY", "MONEY and a? HALF", lambda money, half: _with_cents(money, half * 100), _ends_there),
    Rule("MONEY", "INTEGER COIN", _coins, at_phrase_end),
    Rule("MONEY", "a COIN", lambda coin: _coins(1, coin), at_phrase_end),
    Rule("MONEY", "NUMBER joined SYMBOL joined DIGITS", _units_and_cents),
    Rule("MONEY", "MONEY and|with? INTEGER cents", _with_cents, if_first, -1),
    Rule("MONEY", "MONEY and INTEGER", _with_cents, never, 1),
    Rule("MONEY", "PRICE INTEGER", _with_cents, never, 1),
    # Temperatures.
    Rule("TEMPERATURE", "NUMBER degrees SCALE_NAME?", Amount, always),
    Rule("TEMPERATURE", "NUMBER SCALE_NAME", Amount, if_last),
    Rule("TEMPERATURE", "TEMPERATURE below_zero|below", _negative, if_first),
    Rule("TEMPERATURE", "NUMBER below_zero", lambda value: Amount(-abs(value), None), always),
    # Quantities.
    *_counted("QUANTITY", "MEASURE", Amount, if_last),
    Rule("QUANTITY", "NUMBER joined MEASURE", Amount, _is_no_name),
    Rule("QUANTITY", "NUMBER WEIGHT", Amount, _is_weighed, -1),
    Rule("QUANTITY", "FRACTION? a WEIGHT", lambda share, unit: Amount(share or 1, unit), _is_weighed, -1),
    Rule("QUANTITY", "QUANTITY and FRACTION", _plus_share, if_first),
    # Durations.
    *_counted("DURATION", "UNIT", _duration, _is_a_duration),
    Rule("DURATION", "~a WORDS UNIT", _duration, lambda _, parts: parts[-1].value == "second"),
    Rule("DURATION", "FEW UNIT", _duration, if_last),
    Rule("DURATION", "NUMBER|FEW more UNIT", _duration, always),
    Rule("DURATION", "a more UNIT", lambda unit: Duration.of(1, unit), always),
    Rule("DURATION", "all UNIT", lambda unit: Duration.of(1, unit), never),
    Rule("DURATION", "NUMBER MARK", _duration, never, 1),
    Rule("DURATION", "DIAL UNIT", _from_dial, if_all, 1),
    Rule("DURATION", "NUMBER UNITS", _multiples, lambda _, parts: parts[1].sure or parts[0].value == 1),
    Rule("DURATION", "a UNITS", lambda units: _multiples(1, units), _is_no_rate),
    Rule("DURATION", "UNITS", lambda units: _multiples(1, units), never),
    Rule("DURATION", "UNIT and a? HALF", lambda unit, half: _one_and(half, unit)),
    Rule("DURATION", "a and FRACTION UNIT", _one_and),
    Rule("DURATION", "DURATION and? FRACTION", _plus_fraction, if_first),
    Rule("DURATION", "DURATION comma? and? DURATION", Duration.then),
    Rule("DURATION", "DURATION and? INTEGER", _plus_minutes, _has_minutes, 1),
    Rule("DURATION", "~lasting ~about? DURATION"),
]
