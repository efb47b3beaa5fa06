import pytest

from tests.values.reading import found, read


def times(text, locale=None):
    return [value for _, value in found(text, "time", locale=locale)]


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        (None, "3 business days after friday"),
        (None, "the working day after 3 may"),
        (None, "the first business day of april"),
        (None, "the third monday of lent"),
        (None, "the last friday of term"),
        (None, "the friday before my flight"),
        (None, "the weekend of my birthday"),
        (None, "every other friday"),
        (None, "any day except monday"),
        (None, "2 or 3 days ago"),
        (None, "in one week minus a day"),
        (None, "5pm on founders day"),
        (None, "5pm the next day"),
        (None, "the 3rd of that month"),
        (None, "5pm Brazil time"),
        (None, "5pm WAT"),
        (None, "mondays at 5pm"),
        (None, "this weekend at 7pm"),
        (None, "fiscal q3"),
        (None, "chinese new year"),
        ("es", "en 3 días hábiles"),
        ("es", "a las 5 del día siguiente"),
        ("de", "der erste Werktag im April"),
        ("fr", "dans 3 jours ouvrés"),
        ("fr", "à 17h le lendemain"),
    ],
)
def test_a_partly_understood_time_has_no_value(locale, text):
    assert times(text, locale) == []
    assert read(text, "time", locale=locale) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("any day after friday", "03-13.."),
        ("which days of next week", "03-15"),
        ("my birthday in april", "04-01"),
        ("I am working friday", "03-12"),
        ("order chinese tonight at 8", "03-10T20:00"),
        ("5pm on the terrace", "03-10T17:00"),
        ("5pm local time", "03-10T17:00"),
        ("AT 5PM GET ME A CAB", "03-10T17:00"),
        ("at 5pm next week", "03-15"),
        ("a table for 5 next week", "03-15"),
        ("saturday this weekend at 7pm", "03-13T19:00"),
        ("the day after the weekend", "03-15"),
        ("the offer expires 10/31", "10-31"),
        ("friday, not saturday", "03-12"),
    ],
)
def test_other_words_leave_a_time_as_it_is(text, expected):
    assert times(text) == [expected]


def test_an_estimate_is_no_duration_but_a_change_is():
    assert found("it takes 2 to 3 weeks", "duration") == []
    assert found("change it from 2 to 3 weeks", "duration") == [("3 weeks", "P3W")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on the 3rd or the 4th of june", ["06-03", "06-04"]),
        ("on the 28th and the 2nd of june", ["05-28", "06-02"]),
        ("on 28 april or the 3rd", ["04-28", "05-03"]),
        ("on 3 june or the 2nd", ["06-03", "06-02"]),
        ("on 28 april or the 3rd or the 4th", ["04-28", "05-03", "05-04"]),
        ("thursday or friday next week", ["03-18", "03-19"]),
        ("tomorrow at 7 or 8pm", ["03-11T19:00", "03-11T20:00"]),
        ("at 5pm, or 6pm on friday", ["03-12T17:00", "03-12T18:00"]),
        ("tomorrow at 9am and friday at 5pm", ["03-11T09:00", "03-12T17:00"]),
    ],
)
def test_times_in_a_list_share_what_one_of_them_says(text, expected):
    assert times(text) == expected
