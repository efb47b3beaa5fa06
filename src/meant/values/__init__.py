"""Numbers, money, dates, durations and contact details in a text, as values. Needs no model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

from meant.core.context import parse_now, parse_timezone
from meant.core.errors import UsageError
from meant.values import resolution
from meant.values.chart import Item
from meant.values.cues import Cue, likely_hours, tense_at, tense_cues, with_likely_hours
from meant.values.language import Tense, language_of
from meant.values.parser import KIND_OF, Parse
from meant.values.passages import LONGEST_PASSAGE, parses

__all__ = ["KINDS", "Match", "find", "parse", "spans", "tense"]

KINDS = (
    "number",
    "ordinal",
    "percent",
    "money",
    "temperature",
    "quantity",
    "duration",
    "time",
    "email",
    "phone",
    "url",
)
_CATEGORIES = {kind: {category for category, its in KIND_OF.items() if its == kind} for kind in KINDS}
_UNIT_IS_OPTIONAL = ("ordinal", "percent", "money", "temperature", "quantity")


@dataclass(frozen=True)
class Match(Mapping[str, Any]):
    """A value in a text, at `text[start:end]`. Its members can be read as attributes or as keys."""

    start: int
    end: int
    text: str
    kind: str
    parsed: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in fields(self))

    def __len__(self) -> int:
        return len(fields(self))


def parse(
    text: str,
    kind: str | None = None,
    *,
    now: str | datetime | None = None,
    timezone: str | None = None,
    locale: str | None = None,
    prefer: Tense | None = None,
) -> dict[str, Any] | None:
    """The value of a whole text, or None. Words such as "at" or "about" may stand around it.

    With a `kind`, a bare number is enough: "7" as a time is 7 o'clock, and "50" as money has no unit.
    `prefer` says whether "March" is the last or the next one; by default it is the next.
    """
    if kind is not None:
        _check_kinds([kind])
    present = _present(now, timezone, prefer)
    language, text = language_of(locale), _checked(text).strip()
    if len(text) > LONGEST_PASSAGE:
        return None
    parsed = Parse(text, language, lenient=kind in ("phone", "url"))
    items = parsed.whole(_CATEGORIES[kind] if kind else KIND_OF, sure_first=kind is None)
    if not items and kind in _UNIT_IS_OPTIONAL:
        items = parsed.whole(["NUMBER"])
        items = [item for item in items if kind != "ordinal" or (item.value > 0 and not item.value % 1)]
    if not items:
        return None
    return _value(parsed, items[0], kind or KIND_OF[items[0].category], present, prefer == "past")


def find(
    text: str,
    kinds: str | Iterable[str] | None = None,
    *,
    now: str | datetime | None = None,
    timezone: str | None = None,
    locale: str | None = None,
    prefer: Tense | None = None,
) -> list[Match]:
    """The values in a text, in order and without overlap.

    `prefer` says whether "March" is the last or the next one; by default the verbs near it decide.
    """
    wanted = None if kinds is None else _check_kinds([kinds] if isinstance(kinds, str) else kinds)
    present, language = _present(now, timezone, prefer), language_of(locale)
    return [
        match
        for parsed in parses(_checked(text), language)
        for match in _matches(parsed, parsed.found(wanted), present, prefer)
    ]


def spans(text: str, *, locale: str | None = None) -> list[tuple[int, int, str]]:
    """The start, end and kind of what looks like a value. Quicker than `find`, as nothing is resolved."""
    return [
        (*parsed.span(item), KIND_OF[item.category])
        for parsed in parses(_checked(text), language_of(locale))
        for item in parsed.found(None)
    ]


def tense(text: str, *, locale: str | None = None) -> Tense | None:
    """What the verbs say of a text's first date, or None where they say nothing."""
    language = language_of(locale)
    for parsed in parses(_checked(text), language):
        for item in parsed.found(["time"]):
            return _tense_of(parsed, item, tense_cues(parsed.tokens.words, language))
    cues = tense_cues(language.tokenize(text).words, language)
    return next((shown for _, shown in reversed(cues) if shown), None)


def _tense_of(parsed: Parse, time: Item, cues: list[Cue]) -> Tense | None:
    """Whatever the verb, "I ordered it for Friday" looks ahead."""
    is_planned = time.value.cycle in ("day", "week") and parsed.chart.follows(time.first, "for")
    return "future" if is_planned else tense_at(cues, time.first)


def _matches(parsed: Parse, items: list[Item], now: datetime, prefer: Tense | None) -> Iterator[Match]:
    words, language = parsed.tokens.words, parsed.language
    has_time = any(KIND_OF[item.category] == "time" for item in items)
    cues = tense_cues(words, language) if has_time and prefer is None else []
    hours = likely_hours(words, language) if has_time else None
    for item in items:
        kind = KIND_OF[item.category]
        past = kind == "time" and (prefer or _tense_of(parsed, item, cues)) == "past"
        if value := _value(parsed, item, kind, now, past, hours):
            start, end = parsed.span(item)
            yield Match(start, end, parsed.text[start - parsed.offset : end - parsed.offset], kind, value)


def _value(
    parsed: Parse, item: Item, kind: str, now: datetime, past: bool, hours: int | None = None
) -> dict[str, Any] | None:
    if kind == "time":
        return resolution.time([with_likely_hours(item.value, hours), *parsed.rivals(item)], now, past)
    return resolution.amount(kind, item, parsed.language.region)


def _present(now: str | datetime | None, timezone: str | None, prefer: str | None) -> datetime:
    """With no zone given, it is that of `now`. It stays naive where that is the machine's."""
    if prefer not in (None, "past", "future"):
        raise UsageError(f"prefer takes 'past' or 'future', and got {prefer!r:.60}.")
    zone = None if timezone is None else parse_timezone(timezone)
    moment = datetime.now(zone) if now is None else parse_now(now)
    if zone is None or moment.tzinfo is None:
        return moment.replace(tzinfo=zone) if zone else moment
    try:
        return moment.astimezone(zone)
    except OverflowError:
        raise UsageError(f"now is {moment.isoformat()}, which lies outside the calendar in {zone}.") from None


def _check_kinds(kinds: Iterable[str]) -> set[str]:
    listed = list(kinds)
    for kind in listed:
        if kind not in KINDS:
            raise UsageError(
                f"There is no kind of value called {kind!r:.60}. The kinds are {', '.join(KINDS)}."
            )
    return set(listed)


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise UsageError(f"The text must be a string, and is of type {type(text).__name__}.")
    return text
