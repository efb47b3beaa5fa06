"""Rules for numbers and ordinals. WORDS is a whole number in words, and INTEGER one in words or digits."""

from collections.abc import Sequence
from operator import mul, truediv

from meant.values.chart import Chart, Item, Rule, always, at_phrase_end, if_all, never

_LARGEST = 10**18


def _room(number: int) -> int:
    """The size of what may be added: 10 after "twenty", 100 after "two hundred", none after "twelve"."""
    if number == 0 or 0 < number % 100 < 20:
        return 0
    return 10 ** (len(str(number)) - len(str(number).rstrip("0")))


def _add(first: int, second: int, least_room: int = 10) -> int | None:
    room = _room(first)
    return first + second if room >= least_room and 0 < second < room else None


def _after_hundreds(hundreds: int, rest: int) -> int | None:
    return _add(hundreds, rest, 100)


def _tens_units(tens: int, units: int) -> int | None:
    return _add(tens, units) if units < 10 else None


def _units_tens(units: int, tens: int) -> int | None:
    return _add(tens, units) if tens < 100 else None


def _multiply(count: int, scale: int) -> int | None:
    return count * scale if 0 < count < scale and count * scale < _LARGEST else None


def _scale(number: float, scale: int) -> float | None:
    return round(number * scale, 6) if 0 < abs(number) < max(scale, 10_000) and scale < _LARGEST else None


def _scale_other(number: float, scale: int) -> float | None:
    """What the rule for whole words leaves: "2.5 million", "two thousand five hundred million"."""
    return _scale(number, scale) if number % 1 or number > 999 else None


def _nth_scale(count: int, scale: int) -> int | None:
    return _multiply(count, scale) if _room(scale) == scale > 99 else None


def _more_decimals(digits: str, more: int) -> str | None:
    return f"{digits}{more}" if more < 10 or (more < 100 and not int(digits)) else None


def _without_hundred(hundreds: int, rest: int) -> int | None:
    """As in "one twenty"."""
    return hundreds * 100 + rest if 0 < hundreds < 10 <= rest < 100 else None


def _with_cents(whole: int, cents: int) -> float | None:
    return whole + cents / 100 if 10 <= cents < 100 else None


def _shares(count: int, share: float) -> float | None:
    return count * share if 0 < count * share < 1 else None


def _fraction(above: int, below: int) -> float | None:
    return above / below if 0 < above < below else None


def _mixed(whole: float, fraction: float) -> float | None:
    return whole + fraction if whole >= 1 and fraction < 1 else None


def _is_not_vague(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """There is no number in "a few hundred"."""
    return None if chart.follows(parts[0].start, "FEW") else True


def _counts_no_unit(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """As an answer, "a few" is taken for 3, but "a few dollars" is no amount."""
    return False if at_phrase_end(chart, parts) else None


def _is_a_price(chart: Chart, parts: Sequence[Item]) -> bool | None:
    """Tells "doce con cincuenta" from "doce con cincuenta invitados", and from a time of day."""
    ends_well = at_phrase_end(chart, parts) or chart.precedes(parts[-1].end, "CURRENCY", "SYMBOL")
    return (ends_well and not chart.follows(parts[0].start, "at")) or None


def _opens_the_text(chart: Chart, parts: Sequence[Item]) -> bool | None:
    return False if parts[0].start == 0 else None


def _subtracts_nothing(chart: Chart, parts: Sequence[Item]) -> bool:
    return parts[-1].sure and not chart.follows(parts[0].start, "NUMBER")


def _is_count(chart: Chart, parts: Sequence[Item]) -> bool:
    """Tells "one ticket" from the pronoun in "the one I lost", "a new one" and "one of them"."""
    start, end = parts[0].start, parts[0].end
    if chart.follows(start, "for", "about", "and", "to"):
        return not chart.precedes(end, "after_pronoun")
    if chart.follows(start, "before_pronoun") or "".join(chart.words[end : end + 1]).isdigit():
        return False
    nearby = range(max(start - 2, 0), start + 1)
    if any(chart.follows(at, "the", "a", "determiner") for at in nearby) or chart.precedes(
        end, "after_pronoun"
    ):
        return False
    return not chart.ends_phrase(end) or start == 0 or chart.follows(start, "only")


RULES = [
    Rule("WORDS", "ONE", sure=_is_count),
    Rule("WORDS", "a? SCALE", sure=_is_not_vague),
    Rule("WORDS", "WORDS SCALE|SCALES", _multiply, always),
    Rule("WORDS", "WORDS WORDS", _add),
    Rule("WORDS", "WORDS and_after_hundreds WORDS", _after_hundreds),
    Rule("WORDS", "WORDS and_after_tens WORDS", _tens_units),
    Rule("WORDS", "WORDS and_before_tens WORDS", _units_tens),
    Rule("INTEGER", "WORDS"),
    Rule("INTEGER", "DIGITS", int),
    Rule("NUMBER", "INTEGER"),
    Rule("NUMBER", "DIGITS SCALE|SCALES", lambda digits, scale: _scale(int(digits), scale)),
    Rule("NUMBER", "NUMBER SCALE|SCALES", _scale_other),
    Rule("NUMBER", "NUMBER joined SUFFIX", _scale, if_all),
    Rule("NUMBER", "NUMBER SUFFIX", _scale, never, 1),
    Rule("NUMBER", "NUMBER GROUP", _scale, always),
    Rule("NUMBER", "GROUP|ROUGHLY", sure=never),
    Rule("NUMBER", "FEW", sure=_counts_no_unit),
    Rule("NUMBER", "a GROUP"),
    Rule("NUMBER", "FRACTION of? a SCALE|GROUP", mul, always),
    Rule("NUMBER", "HALF|ROUGHLY SCALE|GROUP", mul, always),
    Rule("NUMBER", "sign NUMBER", lambda number: -number if number > 0 else None, _subtracts_nothing),
    Rule("NUMBER", "oh WORDS", lambda number: number if number < 10 else None, never),
    Rule("NUMBER", "WORDS and_after_tens? DIGITS", lambda tens, digit: _add(tens, int(digit)), never, 1),
    Rule("NUMBER", "NUMBER open NUMBER close", lambda number, again: number if number == again else None),
    # Digits among words, as a transcript has them: "2 thousand 500".
    Rule("MIXED", "DIGITS SCALE", lambda digits, scale: _multiply(int(digits), scale)),
    Rule("MIXED", "MIXED and_after_hundreds? MIXED", _after_hundreds),
    Rule("NUMBER", "MIXED and_after_hundreds? INTEGER|MIXED", _after_hundreds),
    # What is a number only as the answer to a question for one.
    Rule("BARE_NUMBER", "WORDS WORDS", _without_hundred, never, 5),
    Rule("BARE_NUMBER", "dash NUMBER", lambda number: -number if number > 0 else None, _opens_the_text, 5),
    # Decimals in words.
    Rule("DECIMALS", "point DIGITS", sure=never),
    Rule("DECIMALS", "point WORDS", lambda number: str(number) if number < 100 else None, never),
    Rule("DECIMALS", "DECIMALS WORDS", _more_decimals),
    Rule("NUMBER", "INTEGER DECIMALS", lambda whole, digits: float(f"{whole}.{digits}"), always),
    Rule("NUMBER", "oh? DECIMALS", lambda digits: float(f"0.{digits}"), never),
    Rule("NUMBER", "INTEGER with_cents INTEGER", _with_cents, _is_a_price),
    # Fractions.
    Rule("FRACTION", "a? HALF|QUARTER", sure=never),
    Rule("FRACTION", "a DENOMINATOR", lambda below: 1 / below, never),
    Rule("FRACTION", "INTEGER HALF|QUARTER", _shares, always),
    Rule("FRACTION", "WORDS DENOMINATOR", _fraction, if_all),
    Rule("FRACTION", "INTEGER DENOMINATORS", truediv, always),
    Rule("NUMBER", "FRACTION"),
    Rule("NUMBER", "INTEGER and FRACTION", _mixed, always),
    Rule("NUMBER", "DIGITS FRACTION", lambda whole, fraction: _mixed(int(whole), fraction), if_all),
    Rule("NUMBER", "WORDS plus_half", lambda whole: whole + 0.5, always),
    # Ordinals. NTH is one in words.
    Rule("ORDINAL", "DIGITS joined ordinal_suffix", int, always),
    Rule("ORDINAL", "DIGITS ordinal_dot", int, never),
    Rule("ORDINAL", "NTH"),
    Rule("ORDINAL", "~the NTH", sure=always),
    Rule("NTH", "WORDS NTH", _add, always),
    Rule("NTH", "WORDS NTH", _nth_scale),
    Rule("NTH", "WORDS and_after_hundreds NTH", _after_hundreds, always),
    Rule("NTH", "WORDS and_after_tens NTH", _tens_units, always),
    Rule("NTH", "WORDS and_before_tens NTH", _units_tens, always),
    Rule("NTH", "NTH_TENS NTH", lambda tens, units: tens + units if units < 10 else None, always),
    Rule("NTH", "NTH_TENS"),
]
