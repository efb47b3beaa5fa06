import json
import subprocess
import sys

import pytest

from meant import values
from meant.core.errors import UsageError
from tests.values.reading import NOW, found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("send 50 dollars to Lisa tomorrow", [("50 dollars", "50 USD"), ("tomorrow", "03-11")]),
        ("a table for 2 at 8", [("2", 2), ("8", "03-10T20:00")]),
        ("wake me at 6 tomorrow", [("6 tomorrow", "03-11T06:00")]),
        ("a table for 6 tonight", [("6", 6), ("tonight", "03-10T18:00..03-11")]),
        ("a table for 10 after 7pm", [("10", 10), ("after 7pm", "03-10T19:00..")]),
        ("on friday 2 people are coming", [("friday", "03-12"), ("2", 2)]),
        ("put it friday on my card", [("friday", "03-12")]),
        ("pay on 3 june 2000 dollars", [("3 june", "06-03"), ("2000 dollars", "2000 USD")]),
        ("transfer 2000 on june 3", [("2000", 2000), ("june 3", "06-03")]),
        ("move it from friday to monday", [("friday", "03-12"), ("monday", "03-15")]),
        ("I am free 5 to 7pm", [("5 to 7pm", "03-10T17:00..03-10T19:00")]),
        ("after 2 or 3 attempts", [("2", 2), ("3", 3)]),
        ("I live at 12 Mill Road", [("12", 12)]),
        ("2 $10 vouchers", [("2", 2), ("$10", "10 USD")]),
        ("$50 a month for two years", [("$50", "50 USD"), ("two years", "P2Y")]),
        ("around five this evening", [("five this evening", "03-10T17:00")]),
        (
            "I paid 2 thousand 500 pounds and a tenner",
            [("2 thousand 500 pounds", "2500 GBP"), ("a tenner", "10 GBP")],
        ),
        ("it was a buck fifty", [("a buck fifty", "1.5 USD")]),
        ("my card expires 04/28", [("04/28", "2028-04-01")]),
        ("for a quarter before 6", [("a quarter before 6", "03-10T17:45")]),
        ("turn it up to 4", [("4", 4)]),
        ("my 5 year old son", [("5", 5)]),
        ("a thirty second timer", [("thirty second", "PT30S")]),
        ("2 pounds of apples for 3 pounds", [("2 pounds", "2 pound"), ("3 pounds", "3 GBP")]),
        ("the 5th floor on the 5th", [("5th", 5), ("the 5th", "04-05")]),
        ("one ticket, sat at 5 p.m.", [("one", 1), ("sat at 5 p.m.", "03-13T17:00")]),
        ("İß👍 ５０€ tomorrow", [("５０€", "50 EUR"), ("tomorrow", "03-11")]),
    ],
)
def test_sentences(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "may I have a second card",
        "the one I lost",
        "can I get a new one",
        "one of my cards is gone",
        "I sat down in the sun",
        "this may have happened",
        "how does one move money from one account to another",
        "let my 401k go through first",
        "we march on and fall in love",
        "good morning, my first name is Jan",
        "first, give me a second",
        "why is the rate so high now",
        "order AB-1234, a 4x4 with 5G and covid-19",
        "version 1.2.3 on 192.168.1.1, open 24/7",
        "what is the current apr",
        "I shop at one of them",
        "sort code 12-34-56",
        "4111 1111 1111 1111",
        "twelve fifty dollars",
        "it takes 2-3 days",
        "see report.txt, i.e. the file",
    ],
)
def test_words_that_only_look_like_values(text):
    assert found(text) == []


def test_asking_for_a_kind_finds_it_inside_an_amount_but_not_inside_a_time():
    text = "$50 for 4 people at 7 pm in 3 days"
    assert found(text, ["number"]) == [("50", 50), ("4", 4)]
    assert found(text, "duration") == [("3 days", "P3D")]
    assert found(text, []) == []


def test_a_match_reads_as_an_object_and_as_a_mapping():
    (match,) = values.find("send $40", **NOW)
    parsed = {"kind": "money", "value": 40, "unit": "USD"}
    expected = {"start": 5, "end": 8, "text": "$40", "kind": "money", "parsed": parsed}
    assert dict(match) == json.loads(json.dumps(match.to_dict())) == expected
    assert (match.start, match["end"], match.get("colour")) == (5, 8, None)


def test_spans_are_those_of_find():
    text = "On the 3rd pay £12.99, or 5% to a@example.com"
    assert values.spans(text) == [(3, 10, "time"), (15, 21, "money"), (26, 28, "percent"), (32, 45, "email")]
    assert values.spans(text) == [(match.start, match.end, match.kind) for match in values.find(text)]


def test_a_long_text_loses_no_value_where_it_is_cut():
    text = "Kindly send twenty five dollars on 3 May at 5 pm. " * 400
    assert found(text) == [("twenty five dollars", "25 USD"), ("3 May at 5 pm", "05-03T17:00")] * 400
    assert all(text[match.start : match.end] == match.text for match in values.find(text))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"now": "yesterday"}, "ISO 8601"),
        ({"timezone": "Mars/Olympus"}, "IANA"),
        ({"locale": "../en"}, "BCP 47"),
        ({"prefer": "soon"}, "'past' or 'future'"),
        ({"now": "0001-01-01T00:00Z", "timezone": "America/Lima"}, "outside the calendar"),
    ],
)
@pytest.mark.parametrize("function", [values.parse, values.find])
def test_a_bad_context_is_an_error_whatever_the_text(function, given, words):
    with pytest.raises(UsageError, match=words):
        function("hello", **given)


@pytest.mark.parametrize("function", [values.parse, values.find])
def test_a_bad_kind_or_text_is_an_error(function):
    with pytest.raises(UsageError, match=r"'date'.*number, ordinal"):
        function("today", "date")
    with pytest.raises(UsageError, match="must be a string"):
        function(None)


def test_everyday_english_loads_nothing_heavy():
    code = (
        "import sys; from meant import values;"
        "values.find('send 50 dollars to Lisa on 3 May at 5', timezone='UTC');"
        "print([name for name in ('babel', 'phonenumbers', 'dateutil', 'numpy') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_the_command_prints_a_table_or_json(run):
    context = ["--now", NOW["now"], "--timezone", NOW["timezone"]]
    table = run("parse", "send $40 tomorrow for 2 hours", "hello \x1b[m", *context).stdout
    for cell in ("40 USD", "2027-03-11T00:00:00+01:00 (day)", "7200 seconds (PT2H)", "no value"):
        assert cell in table
    assert "\x1b" not in table
    lines = run("parse", "7", "am 9.4. 5 €", "--kind", "time", "--locale", "de", "--json", *context).stdout
    times = [[each["parsed"]["value"] for each in json.loads(line)["values"]] for line in lines.splitlines()]
    assert times == [["2027-03-10T19:00:00+01:00"], ["2027-04-09T00:00:00+02:00"]]
