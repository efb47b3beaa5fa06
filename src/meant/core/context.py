"""What the caller knows about one text: when and where it was said, and what the bot had asked for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from meant.core.errors import UsageError

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

_LOCALE = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{1,8}){0,8}")


@dataclass(frozen=True, slots=True)
class Context:
    """One text's context. A member that is None takes the default of the call or of the model."""

    now: str | None = None
    """When the text was said, in ISO 8601. With no offset it is local to `timezone`."""
    timezone: str | None = None
    """An IANA name, such as Europe/Berlin."""
    locale: str | None = None
    """A BCP 47 code, such as en-GB."""
    expected_slots: tuple[str, ...] | None = None
    """The slots that the bot has just asked for."""
    intents: tuple[str, ...] | None = None
    """The intents that may be the answer."""

    @classmethod
    def of(cls, given: Mapping[str, Any], *, strict: bool = True) -> Self:
        """Checks a context that a user wrote. Unless `strict`, keys that are not members are ignored."""
        if strict and (unknown := [key for key in given if key not in _MEMBERS]):
            raise UsageError(f"A context has no member {unknown[0]!r:.60}. It takes {', '.join(_MEMBERS)}.")
        now, timezone, locale = given.get("now"), given.get("timezone"), given.get("locale")
        if timezone is not None:
            parse_timezone(timezone)
        if now is not None:
            moment = parse_now(now)
            now, timezone = moment.isoformat(), timezone or getattr(moment.tzinfo, "key", None)
        return cls(
            now,
            timezone,
            None if locale is None else check_locale(locale),
            _names(given.get("expected_slots"), "expected_slots"),
            _names(given.get("intents"), "intents"),
        )

    def over(self, defaults: "Context") -> "Context":
        """This context, with `defaults` for the members that it lacks."""
        if self is NO_CONTEXT or defaults is NO_CONTEXT:
            return defaults if self is NO_CONTEXT else self
        return Context(**(vars_of(defaults) | vars_of(self)))

    def to_dict(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value for name, value in vars_of(self).items()
        }


NO_CONTEXT = Context()
_MEMBERS = tuple(member.name for member in fields(Context))


def vars_of(context: Context) -> dict[str, Any]:
    """The members that are set."""
    return {name: value for name in _MEMBERS if (value := getattr(context, name)) is not None}


def parse_now(now: object) -> datetime:
    """The moment that `now` names. It has an offset only if `now` has one."""
    if isinstance(now, datetime):
        return now
    try:
        return datetime.fromisoformat(now.strip().upper())  # type: ignore[attr-defined]
    except (AttributeError, TypeError, ValueError):
        raise UsageError(
            f"now is {now!r:.60}. Give a time in ISO 8601, such as 2027-03-01T09:30+01:00."
        ) from None


def parse_timezone(name: object) -> "ZoneInfo":
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)  # type: ignore[arg-type]
    except (KeyError, OSError, TypeError, ValueError):
        raise UsageError(
            f"There is no time zone {name!r:.60}. Give an IANA name, such as Europe/Berlin or UTC."
        ) from None


def check_locale(code: object) -> str:
    """The code with hyphens, as BCP 47 spells it."""
    if not (isinstance(code, str) and _LOCALE.fullmatch(code)):
        raise UsageError(f"The locale is {code!r:.60}. Give a BCP 47 code, such as en, en-GB or de-CH.")
    return code.replace("_", "-")


def _names(given: object, member: str) -> tuple[str, ...] | None:
    if given is None:
        return None
    if isinstance(given, str):
        return (given,)
    is_list = isinstance(given, Iterable) and not isinstance(given, Mapping)
    names: tuple[Any, ...] = tuple(given) if is_list else (given,)  # type: ignore[arg-type]
    if not all(isinstance(name, str) for name in names):
        raise UsageError(f"{member} is {given!r:.60}. Give a list of names.")
    return names
