"""Spells random values and reads them back, and feeds the parser random texts. All seeded."""

import json
import random
from datetime import date, datetime, timedelta

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

from meant import values
from meant.values.language import language_of
from meant.values.parser import Parse
from tests.values.reading import NOW

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
LOCALES = ["en-US", "en-GB", "en-IN", "es-ES", "es-MX", "de-DE", "de-CH", "fr-FR", "fr-CA"]
ZONES = ["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"]
PIECES = "0 1 5 12 24 30 31 99 530 2027 9999 1/2 9/3 1.5 7:30 23:59 2027-02-28 "
PIECES += "- . , / ( ) $ € @ ° % ' \0 \ud800 ½ ² ٣"


def spell(number, chance):
    if number < 20:
        return SMALL.split()[number]
    if number < 100:
        tens = TENS.split()[number // 10 - 2]
        return tens + (chance.choice("- ") + spell(number % 10, chance) if number % 10 else "")
    scales = (10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")
    scale, name = next(each for each in scales if number >= each[0])
    count, rest = divmod(number, scale)
    link = chance.choice([" ", " and "]) if rest < 100 else " "
    return f"{spell(count, chance)} {name}" + (link + spell(rest, chance) if rest else "")


def only_value(text, **context):
    match, *others = values.find(text, **NOW | context)
    assert not others, text
    assert values.parse(match.text, match.kind, **NOW | context)["value"] == match.parsed["value"], text
    return match.parsed


def test_numbers_in_words():
    chance = random.Random(0)
    for number in [*range(2, 130), *(chance.randrange(2, 10 ** chance.randint(3, 12)) for _ in range(300))]:
        assert only_value(f"send {spell(number, chance)} please") == {"kind": "number", "value": number}


@pytest.mark.parametrize("locale", LOCALES)
def test_numbers_money_and_dates_as_the_locale_writes_them(locale):
    chance, name = random.Random(locale), locale.replace("-", "_")
    for _ in range(60):
        amount = chance.randrange(10 ** chance.randint(1, 10)) / 100
        assert only_value(format_decimal(amount, locale=name), locale=locale)["value"] == amount
        currency = chance.choice(["EUR", "GBP", "CHF"])
        money = only_value(format_currency(amount, currency, locale=name), locale=locale)
        assert (money["value"], money.get("unit")) == (amount, currency), amount
        day = date(1990, 1, 1) + timedelta(chance.randrange(20_000))
        text = format_date(day, chance.choice(["short", "medium", "long", "full"]), locale=name)
        assert only_value(text, locale=locale)["value"][:10] == day.isoformat(), text


def test_clock_times_as_people_say_them():
    chance = random.Random(1)
    for _ in range(300):
        hour, minute = chance.randrange(1, 23), chance.randrange(5, 60, 5)
        dial, half = hour % 12 or 12, "am" if hour < 12 else "pm"
        part = "in the morning" if hour < 12 else "in the afternoon" if hour < 18 else "in the evening"
        spoken = f"{spell(minute, chance)} past {spell(dial, chance)}"
        if minute > 30:
            spoken = f"{spell(60 - minute, chance)} to {spell(dial % 12 + 1, chance)}"
        forms = [f"{hour:02}:{minute:02}", f"{dial}.{minute:02}{half}", f"{dial} {minute:02} {part}"]
        text = "tomorrow at " + chance.choice([*forms, f"{spoken} {part}"])
        assert only_value(text)["value"] == f"2027-03-11T{hour:02}:{minute:02}:00+01:00", text


def test_a_duration_away_is_that_long_away_in_any_zone():
    chance = random.Random(2)
    for _ in range(300):
        now = datetime.fromisoformat("2027-01-01T00:00Z") + timedelta(minutes=chance.randrange(600_000))
        hours, minutes = chance.randrange(1, 3000), chance.randrange(1, 60)
        text = f"{hours} hours and {spell(minutes, chance)} minutes"
        seconds = values.parse(text)["value"]
        assert seconds == hours * 3600 + minutes * 60
        for phrase, sign in ((f"in {text}", 1), (f"{text} ago", -1)):
            then = values.parse(phrase, now=now, timezone=chance.choice(ZONES))["value"]
            assert (datetime.fromisoformat(then) - now).total_seconds() == sign * seconds


@pytest.mark.parametrize("locale", [None, "es", "de", "fr"])
def test_any_text_gets_a_well_formed_answer(locale):
    chance, language = random.Random(locale or ""), language_of(locale)
    by_category = {}
    for word, categories in sorted(language.classes.items()):
        for category in sorted(categories):
            by_category.setdefault(category, []).append(word)
    pools = [*by_category.values(), *[PIECES.split(" ")] * (len(by_category) // 2)]
    matched = 0
    for _ in range(1500):
        words = [chance.choice(chance.choice(pools)) for _ in range(chance.randint(1, 8))]
        text = "".join(word + chance.choice([" "] * 6 + [""]) for word in words)
        now = chance.choice([NOW["now"], "2028-02-29T23:59", "0001-01-02", "9999-12-30"])
        context = {"now": now, "timezone": chance.choice(ZONES), "locale": locale}
        matches = values.find(text, **context)
        edges = [0, *(edge for match in matches for edge in (match.start, match.end)), len(text)]
        assert edges == sorted(edges), text
        assert all(match.text == text[match.start : match.end] != "" for match in matches)
        whole = values.parse(text, chance.choice([None, "time", *values.KINDS]), **context)
        for parsed in filter(None, [whole, *(match.parsed for match in matches)]):
            json.dumps(parsed, allow_nan=False)
            if parsed.get("from") and parsed.get("to"):
                assert datetime.fromisoformat(parsed["from"]) <= datetime.fromisoformat(parsed["to"]), text
        matched += bool(matches)
    assert matched > 500


@pytest.mark.parametrize(
    "unit", ["1 ", "5 past 5 to ", "3 march at 5 to ", "2 days before ", "one hundred and "]
)
def test_work_grows_no_faster_than_the_text(unit):
    def items(repeats):
        ending = Parse(unit * repeats + "friday", language_of(None)).chart.ending
        return sum(len(each) for categories in ending for each in categories.values())

    assert items(120) - items(80) <= items(80) - items(40)
