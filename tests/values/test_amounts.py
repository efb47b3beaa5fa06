import pytest

from meant import values
from tests.values.reading import found, read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("42", 42),
        ("-3.5", -3.5),
        ("minus twelve", -12),
        ("1,200.50", 1200.5),
        ("1,00,000", 100000),
        ("2k", 2000),
        ("2.5 million", 2500000),
        ("two point two million", 2200000),
        ("three point one four", 3.14),
        ("a hundred and five", 105),
        ("nineteen hundred", 1900),
        ("twenty-one", 21),
        ("twentyone", 21),
        ("two and a half", 2.5),
        ("1½", 1.5),
        ("three quarters", 0.75),
        ("half a dozen", 6),
        ("a couple hundred", 200),
        ("٤٢", 42),
        ("for four people.", 4),
        ("a few hundred", None),
        ("two adults and a baby", None),
        ("twelve fifty", None),
        ("4111111111111111", None),
        ("", None),
    ],
)
def test_numbers(text, expected):
    assert read(text, "number") == expected


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("the 23rd", "ordinal", 23),
        ("twenty second", "ordinal", 22),
        ("3", "ordinal", 3),
        ("2.5", "ordinal", None),
        ("12.5%", None, 12.5),
        ("half a percent", None, 0.5),
        ("$40", None, "40 USD"),
        ("84$", None, "84 USD"),
        ("£1.5m", None, "1500000 GBP"),
        ("-€20", None, "-20 EUR"),
        ("CHF 19.90", None, "19.9 CHF"),
        ("$20 CAD", None, "20 CAD"),
        ("five pounds fifty", None, "5.5 GBP"),
        ("3 dollars and 7 cents", None, "3.07 USD"),
        ("20p", None, "0.2 GBP"),
        ("ten swiss francs", None, "10 CHF"),
        ("ten francs", None, "10 franc"),
        ("about 50", "money", "50 None"),
        ("a few dollars", "money", None),
        ("-5°C", None, "-5 celsius"),
        ("10 degrees below zero", None, "-10 None"),
        ("72 f", "temperature", "72 fahrenheit"),
        ("50", "temperature", "50 None"),
        ("half a kilo", None, "0.5 kilogram"),
        ("500g", None, "500 gram"),
        ("3 pounds", "quantity", "3 pound"),
    ],
)
def test_amounts(text, kind, expected):
    assert read(text, kind) == expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        ("$5", "en-CA", "5 CAD"),
        ("$5", "en-GB", "5 USD"),
        ("$5", "es-MX", "5 MXN"),
        ("5 dólares", "es-MX", "5 USD"),
        ("5 pesos", "es", "5 peso"),
        ("5 francs", "fr-CH", "5 CHF"),
        ("50 cents", None, "50 cent"),
        ("50 cents", "en-IE", "0.5 EUR"),
        ("1.200 €", "de", "1200 EUR"),
        ("1.200 €", "en", "1.2 EUR"),
        ("1.200,50 €", "en", "1200.5 EUR"),
    ],
)
def test_the_locale_settles_what_the_text_leaves_open(text, locale, expected):
    assert read(text, "money", locale=locale) == expected


@pytest.mark.parametrize(
    ("text", "seconds", "iso"),
    [
        ("an hour and a half", 5400, "PT1H30M"),
        ("one and a half hours", 5400, "PT1H30M"),
        ("1h30", 5400, "PT1H30M"),
        ("three quarters of an hour", 2700, "PT45M"),
        ("2 hours, 5 minutes and 3 seconds", 7503, "PT2H5M3S"),
        ("for a fortnight", 14 * 86400, "P2W"),
        ("3 nights", 3 * 86400, "P3D"),
        ("2 years and 3 months", (730 + 90) * 86400, "P2Y3M"),
        ("a month and a half", 45 * 86400, "P1M15D"),
        ("0.5 seconds", 0.5, "PT0.5S"),
    ],
)
def test_durations(text, seconds, iso):
    assert values.parse(text, "duration") == {"kind": "duration", "value": seconds, "iso": iso}


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        ("write to Ann.Lee+bank@Example.co.uk.", None, "ann.lee+bank@example.co.uk"),
        ("请发到ann@example.com谢谢", "zh", "ann@example.com"),
        ("(see HTTP://Example.com/A_(b)).", None, "http://example.com/A_(b)"),
        ("it is on example.org, I think", None, "https://example.org"),
        ("+44 (0)20 7946 0958", None, "+442079460958"),
        ("020 7946 0958", "en-GB", "+442079460958"),
        ("(415) 555-2671", "en-US", "+14155552671"),
        ("(415) 555-2671", None, "4155552671"),
        ("call me on 4155552671", "en-US", "+14155552671"),
        ("account 4155552671", "en-US", 4155552671),
        ("06 12 34 56 78", "fr-FR", "+33612345678"),
        ("call on 2027-04-01", "en-US", "04-01"),
    ],
)
def test_contacts(text, locale, expected):
    assert [value for _, value in found(text, locale=locale)] == [expected]


def test_a_slot_that_is_known_to_be_a_contact_needs_no_cue():
    assert read("5552671", "phone") == "5552671"
    assert read("shop.example", "url") == "https://shop.example"
    assert read("not@valid", "email") is None
