"""What the words beside a time do to it: they may change it in a way that no rule reads, or complete it."""

import re
from collections.abc import Sequence

from meant.values.chart import Chart, Item
from meant.values.dates import Date, Expression, Weekend
from meant.values.ranges import Range
from meant.values.relations import Neighbour, Shifted, Within
from meant.values.times import Moment

_TIME_NOUNS = ("UNIT", "UNITS", "PART", "WEEKDAY", "WEEKDAYS", "weekend", "weekends", "time_noun")
_ZONE_ABBREVIATION = re.compile(r"[A-Z]{2,3}T")


def is_partial(chart: Chart, item: Item) -> bool:
    """Whether a time or a duration is only a part of a longer phrase, whose value would be another."""
    if chart.follows(item.start, "alters_next") or chart.starts(item.end, "alters_previous"):
        return True
    if chart.follows(item.start, "alters_unit") and chart.precedes(item.start, "UNIT", "quarter_letter"):
        return True
    if item.category == "DURATION":
        return _is_an_upper_estimate(chart, item)
    time = item.value
    if isinstance(time, Shifted):
        is_adjusted = chart.precedes(item.end, "sign", "plus") and chart.starts(item.end + 1, "DURATION")
        return is_adjusted or _is_an_upper_estimate(chart, item)
    if isinstance(time, Range):
        return _is_counted_from(chart, item)
    if time.cycle and _refers_back(chart, item):
        return True
    if isinstance(time, Moment) and time.clock:
        return not time.date and _has_an_unknown_day(chart, item)
    return _has_an_unknown_part(chart, item) or _has_an_unknown_origin(chart, item)


def has_an_unknown_zone(chart: Chart, item: Item, next_word: str) -> bool:
    """As in "5pm Brazil time". `next_word` is as typed, since "WAT" is a zone and "wat" is not."""
    if not (isinstance(item.value, Moment) and item.value.clock) or chart.is_known(item.end):
        return False
    return bool(_ZONE_ABBREVIATION.fullmatch(next_word)) or (
        next_word.isalpha() and chart.precedes(item.end + 1, "zone_suffix")
    )


def _is_an_upper_estimate(chart: Chart, item: Item) -> bool:
    """As in "2 or 3 days ago", but not in "change it from 2 to 3 days"."""
    if not chart.follows(item.start, "or", "to", "to_or_at") or chart.mentions(item.start, "change_cue"):
        return False
    counts = [each.value for each in chart.ending[item.start - 1].get("NUMBER", ())]
    duration = item.value.duration if isinstance(item.value, Shifted) else item.value
    return any(count < duration.amounts[0][1] for count in counts)


def _is_counted_from(chart: Chart, item: Item) -> bool:
    """Tells "3 working days after Friday" from "any day after Friday" and "two evenings after 6"."""
    bound = item.value.first or item.value.last
    if not item.value.strict or isinstance(bound, Moment) or not chart.follows(item.start, *_TIME_NOUNS):
        return False
    return any(chart.follows(at, "NUMBER", "FEW", "a", "the") for at in _before(item.start, 3))


def _has_an_unknown_day(chart: Chart, item: Item) -> bool:
    """As in "5pm on Founders Day", "Mondays at 5pm" and "5pm next week"."""
    if chart.follows(item.start, "WEEKDAYS") or chart.starts(item.end, "PERIOD"):
        return True
    return chart.precedes(item.end, "on") and any(
        chart.precedes(item.end + step, "day", "time_noun", "WEEKDAYS") for step in (1, 2, 3)
    )


def _refers_back(chart: Chart, item: Item) -> bool:
    """As in "5pm the next day" and "the 3rd of that month", where an earlier message has the date."""
    after = item.end + chart.precedes(item.end, "of", "on", "in")
    return chart.follows(item.start, "earlier_date") or chart.starts(after, "earlier_date")


def _has_an_unknown_part(chart: Chart, item: Item) -> bool:
    """Tells "the first business day of April" from "any day of April"."""
    if item.value.cycle == "week" and chart.follows(item.first, "ORDINAL", "POSITION"):
        return True  # "the third Monday of Lent"
    return any(
        chart.follows(link.start, "HALF", *_TIME_NOUNS)
        and any(chart.follows(at, "NTH", "final", "ordinal_suffix") for at in _before(link.start, 3))
        for position in {item.start, item.first}
        for category in ("of", "in")
        for link in chart.ending[position].get(category, ())
    )


def _has_an_unknown_origin(chart: Chart, item: Item) -> bool:
    """As in "the Friday before my flight", "the weekend of the wedding" and "the last Monday of Lent"."""
    time = item.value
    if time.cycle == "month" and chart.starts(item.end, "YEAR"):  # "the 18th 2028" has lost its month
        return chart.ends_phrase(item.end + 1)
    if isinstance(time, Weekend | Neighbour) and chart.precedes(item.end, "of"):
        return not chart.starts(item.end, "RANGE", "MOMENT")
    has_an_article = chart.precedes(item.first, "the") or chart.follows(item.first, "the")
    return has_an_article and time.cycle in ("day", "week") and chart.starts(item.end, "SIDE")


def _before(position: int, reach: int) -> range:
    return range(max(position - reach, 0), position)


def completed(chart: Chart, times: Sequence[Item]) -> list[Item]:
    """The times of a text, where those in a list share what one says: "on the 3rd or the 4th of May"."""
    items = list(times)
    listed = [at for at in range(len(items) - 1) if _are_listed(chart, items[at], items[at + 1])]
    for source, step in [*((at + 1, -1) for at in reversed(listed)), *((at, 1) for at in listed)]:
        target = items[source + step]
        items[source + step] = target._replace(value=_like(target.value, items[source].value, step))
    return items


def _are_listed(chart: Chart, first: Item, second: Item) -> bool:
    links = range(first.end, second.start)
    return 0 < len(links) <= 2 and all(chart.precedes(at, "or", "and", "comma") for at in links)


def _like(time: Expression, other: Expression, step: int) -> Expression:
    """Adds to a time what it lacks of another, which it comes before (-1) or after (1)."""
    if isinstance(time, Moment) and isinstance(other, Moment) and time.clock and other.clock:
        clock, is_near = time.clock, (other.clock.hour - time.clock.hour + 2) % 12 <= 4
        if is_near and other.clock.exact and not (clock.exact or time.part):
            clock = clock.from_hour(max(other.clock.hour - 2, 0))  # "at 7 or 8 pm"
        return time._replace(date=time.date or other.date, clock=clock)
    if not isinstance(time, Date):
        return time
    if isinstance(other, Within) and time.cycle == other.inner.cycle:
        return Within(time, other.outer)
    # Every day of a long list counts from the one full date, which keeps the work linear.
    full = other.origin if isinstance(other, Neighbour) and other.of.cycle == "month" else other
    if not (time.cycle == "month" and time.day and isinstance(full, Date) and full.month and full.day):
        return time
    if abs(time.day - full.day) <= 7:
        return time._replace(year=full.year, month=full.month)
    return Neighbour(time, step, full)
