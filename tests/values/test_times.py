import os
import subprocess
import sys
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from meant import values
from tests.values.reading import NOW, brief, found, read

CLOCKS = {
    "7": "03-10T19:00",
    "quarter past six": "03-10T18:15",
    "25 to 7 p.m.": "03-10T18:35",
    "quarter to 12 pm": "03-10T11:45",
    "ten to one in the afternoon": "03-10T12:50",
    "6.45am": "03-11T06:45",
    "9 05 in the morning": "03-10T09:05",
    "seven oh five pm": "03-10T19:05",
    "half 7": "03-10T19:30",
    "530 pm": "03-10T17:30",
    "08:15": "03-11T08:15",
    "4:30-ish": "03-10T16:30",
    "noon": "03-10T12:00",
    "12 am": "03-11",
    "tonight at 1": "03-11T01:00",
    "tonight at 5 am": "03-11T05:00",
    "a quarter before 6 pm": "03-10T17:45",
    "tomorrow at 5": "03-11T17:00",
    "tomorrow at 9": "03-11T09:00",
    "at 8 on friday evening": "03-12T20:00",
    "3pm EST": "03-10T21:00",
    "1 july 3pm eastern time": "07-01T21:00",
    "10am utc+5:30": "03-11T05:30",
    "2027-06-01T10:00Z": "06-01T12:00",
    "in an hour and a half": "03-10T10:30",
    "20 minutes ago": "03-10T08:40",
    "15 minutes before noon": "03-10T11:45",
    "5pm tomorrow Moscow time": "03-11T15:00",
    "now": "03-10T09:00",
}
DATES = {
    "friday": "03-12",
    "wednesday": "03-17",
    "this wednesday": "03-17",
    "next friday": "03-19",
    "last friday": "03-05",
    "friday next week": "03-19",
    "a week from friday": "03-19",
    "thursday in two weeks": "03-25",
    "the 3rd": "04-03",
    "the 25th of next month": "04-25",
    "may the twenty-first": "05-21",
    "Fri, 02 Apr 2027": "04-02",
    "august 06,2028": "2028-08-06",
    "june first nineteen ninety nine": "1999-06-01",
    "9/3": "09-03",
    "25/12/27": "12-25",
    "february 29": "2028-02-29",
    "friday the 13th": "08-13",
    "the day after tomorrow": "03-12",
    "in 3 weeks": "03-31",
    "last month": "02-01",
    "october last year": "2026-10-01",
    "two weeks on friday": "03-26",
    "the monday nearest to 1 april": "03-29",
    "monday in a week": "03-22",
    "a week tomorrow": "03-18",
    "a year ago yesterday": "2026-03-09",
    "this time last year": "2026-03-10",
    "in a week and a half": "03-20",
    "the eve of 3 may": "05-02",
    "the friday preceding 3 may": "04-30",
    "the penultimate day of may": "05-30",
    "the first wednesday of each month": "04-07",
    "3 may 28": "2028-05-03",
    "next sat": "03-20",
    "q3": "07-01",
    "the last friday of the month": "03-26",
    "the first week of 2029": "2029-01-01",
    "easter": "03-28",
    "good friday 2030": "2030-04-19",
    "thanksgiving": "11-25",
    "last christmas": "2026-12-25",
}
RANGES = {
    "tonight": "03-10T18:00..03-11",
    "this weekend": "03-12T18:00..03-15",
    "summer": "06-21..09-23",
    "end of the year": "09-01..2028-01-01",
    "3-4pm": "03-10T15:00..03-10T16:00",
    "monday 8 to 10pm": "03-15T20:00..03-15T22:00",
    "from 10pm to 2am": "03-10T22:00..03-11T02:00",
    "between 9 and 11 tomorrow": "03-11T09:00..03-11T11:00",
    "3 to 5 may": "05-03..05-05",
    "from dec 30 to jan 2": "12-30..2028-01-02",
    "monday-friday next week": "03-15..03-19",
    "from monday 5 april at 3pm to friday 9 april at 5pm": "04-05T15:00..04-09T17:00",
    "the last 3 months": "2026-12-10..03-10",
    "over the last month": "02-10..03-10",
    "between monday and wednesday": "03-15..03-17",
    "the last two weeks of june": "06-17..07-01",
    "the second half of 2028": "2028-07-01..2029-01-01",
    "4th of july weekend": "07-02T18:00..07-05",
    "the next 2 hours": "03-10T09:00..03-10T11:00",
    "the next 3 days": "03-11..03-13",
    "last 3 months": "2026-12-01..02-01",
    "in last 3 months": "2026-12-10..03-10",
    "in the past week": "03-03..03-10",
    "past 2 weeks": "02-24..03-10",
    "next 2 weeks": "03-15..03-22",
    "upcoming 2 weeks": "03-11..03-24",
    "two weekends after easter": "04-09T18:00..04-12",
    "the weekend before 3 may": "04-30T18:00..05-03",
    "the night before friday": "03-11T18:00..03-12",
    "late afternoon": "03-10T17:00..03-10T19:00",
    "may 14th-16th 2028": "2028-05-14..2028-05-16",
    "from the 6th to the 23rd": "04-06..04-23",
    "before the end of next week": "..03-22",
    "2 nights from june 3rd": "06-03..06-05",
    "since january": "01-01..",
    "after friday": "03-13..",
    "before friday": "..03-12",
    "tomorrow after 5": "03-11T17:00..",
    "by noon": "03-10T09:00..03-10T12:00",
}


@pytest.mark.parametrize(("text", "expected"), (CLOCKS | DATES | RANGES).items())
def test_times(text, expected):
    assert read(text, "time") == expected


@pytest.mark.parametrize(
    "text",
    [
        "February 30",
        "march 32",
        "2027-02-29",
        "13/13/2027",
        "25:00",
        "15 am",
        "monday 2 april 2027",
        "the fifth monday of april 2027",
        "in 99999999 years",
        "the last weeks",
        "the past days",
        "friday 13 march",
    ],
)
def test_an_impossible_or_vague_time_has_no_value(text):
    assert read(text, "time") is None
    assert found(f"make it {text} please", "time") == []


def test_the_shapes_of_a_point_and_of_a_range():
    assert values.parse("tomorrow at 5", **NOW) == {
        "kind": "time",
        "value": "2027-03-11T17:00:00+01:00",
        "grain": "hour",
        "others": [{"value": "2027-03-11T05:00:00+01:00", "grain": "hour"}],
    }
    assert values.parse("until 1 may 2027", **NOW) == {
        "kind": "time",
        "from": None,
        "to": "2027-05-01T00:00:00+02:00",
        "grain": "day",
        "others": [],
    }


@pytest.mark.parametrize(
    ("text", "other"),
    [("9/3/2028", "2028-03-09"), ("next friday", "03-12"), ("5 to 7pm", "03-10T17:00..03-10T19:00")],
)
def test_other_readings_are_listed(text, other):
    others = values.parse(text, "time", **NOW)["others"]
    assert other in [brief({"kind": "time", **each}) for each in others]


@pytest.mark.parametrize(
    ("text", "grain", "value", "day"),
    [("in 3 days", "hour", "03-13T09:00", "03-13"), ("two years ago", "month", "2025-03-01", "2025-03-10")],
)
def test_days_and_years_away_are_rounded_as_duckling_rounds_them(text, grain, value, day):
    parsed = values.parse(text, **NOW)
    assert (parsed["grain"], brief(parsed)) == (grain, value)
    assert [brief({"kind": "time", **each}) for each in parsed["others"]] == [day]


def test_two_days_of_one_month_skip_a_month_that_is_too_short():
    assert read("the 25th to the 30th", prefer="past") == "01-25..01-30"


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("in 24 hours", "2027-03-27T12:00", "2027-03-28T13:00:00+02:00"),
        ("tomorrow at noon", "2027-03-27T12:00", "2027-03-28T12:00:00+02:00"),
        ("tomorrow at 2:30am", "2027-03-27T12:00", "2027-03-28T03:30:00+02:00"),
        ("in an hour", "2027-10-31T02:30+02:00", "2027-10-31T02:30:00+01:00"),
        ("now", "2027-10-31T02:30+01:00", "2027-10-31T02:30:00+01:00"),
        ("in a month", "2027-01-31T12:00", "2027-02-28T00:00:00+01:00"),
        ("next month", "2027-01-31T12:00", "2027-02-01T00:00:00+01:00"),
        ("a year ago", "2028-02-29T12:00", "2027-02-28T00:00:00+01:00"),
        ("the 31st", "2027-04-01T12:00", "2027-05-31T00:00:00+02:00"),
        ("today", "2027-06-01T23:30Z", "2027-06-02T00:00:00+02:00"),
    ],
)
def test_summer_time_and_month_ends(text, now, expected):
    assert values.parse(text, "time", now=now, timezone="Europe/Berlin")["value"] == expected


def test_without_a_zone_that_of_now_serves():
    assert values.parse("tomorrow", now="2027-03-10T09:00-05:00")["value"] == "2027-03-11T00:00:00-05:00"
    now = datetime(2027, 3, 10, tzinfo=ZoneInfo("America/New_York"))
    assert values.parse("1 july", now=now)["value"] == "2027-07-01T00:00:00-04:00"


def test_without_now_it_is_the_present():
    before = datetime.now(UTC).replace(microsecond=0)
    assert before <= datetime.fromisoformat(values.parse("now")["value"]) <= datetime.now(UTC)


@pytest.mark.skipif(sys.platform == "win32", reason="TZ does not set the zone there")
def test_without_either_the_machines_zone_serves_with_its_summer_time():
    code = "from meant import values; print(values.parse('1 july', now='2027-01-05')['value'])"
    environment = os.environ | {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
    result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert result.stdout == "2027-07-01T00:00:00+02:00\n"


@pytest.mark.parametrize(
    ("text", "tense", "expected"),
    [
        ("what did I spend in May", "past", "2026-05-01"),
        ("I will travel in May", "future", "05-01"),
        ("in May", None, "05-01"),
        ("I want to know what I paid on Monday", "past", "03-08"),
        ("what did I pay on Monday? I need to know", "past", "03-08"),
        ("we phoned on Monday", "past", "03-08"),
        ("I lost my card and I fly on Monday", None, "03-15"),
        ("on Monday I paid it", "past", "03-08"),
        ("I booked a table for Monday", "future", "03-15"),
    ],
)
def test_the_verbs_choose_between_past_and_future(text, tense, expected):
    assert values.tense(text) == tense
    assert [value for _, value in found(text)] == [expected]


def test_each_date_follows_its_own_verb_unless_the_caller_prefers():
    text = "I lost it on Monday, can you send one on Friday"
    assert found(text, "time") == [("Monday", "03-08"), ("Friday", "03-12")]
    assert found(text, "time", prefer="past") == [("Monday", "03-08"), ("Friday", "03-05")]
    assert read("the 20th", prefer="past") == "02-20"


def test_the_region_decides_dates_holidays_and_seasons():
    assert read("9/4", locale="en-GB") == "04-09"
    assert read("thanksgiving", locale="en-CA") == "10-11"
    assert read("this winter", locale="en-AU") == "06-21..09-23"
