"""What the table of methods knows of each one."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from types import UnionType
from typing import Any, Generic, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from meant.core.errors import UsageError, has_extra
from meant.fitting.job import Fit, Job

Settings = TypeVar("Settings")

_BOOLEANS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


class Ability(StrEnum):
    SLOTS = "slots"
    MULTI_LABEL = "multi-label"
    ZERO_SHOT = "zero-shot"
    """Can predict a label that has no example."""
    EARLY = "early"
    QUESTIONS = "questions"
    """Learns several decisions on one text, from the examples' `labels`."""


@dataclass(frozen=True)
class NoSettings:
    pass


@dataclass(frozen=True)
class Method(Generic[Settings]):
    name: str
    summary: str
    fit: Callable[[Job, Settings], Fit]
    settings: type[Settings]
    """A dataclass with a default for every field. It may raise UsageError on values that it cannot take."""
    abilities: tuple[Ability, ...] = ()
    extra: str | None = None
    """The optional dependencies that training needs."""
    takes_encoder: bool = True
    unmeasured: str | None = None
    """What `meant train` says in place of an expected accuracy, if the method never measures one."""
    abstains: bool = False
    """It chooses by itself when not to answer, so `reject` sets no share."""

    def defaults(self) -> dict[str, Any]:
        return {field.name: field.default for field in fields(self.settings)}  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "summary": self.summary,
            "abilities": list(self.abilities),
            "extra": self.extra,
            "installed": self.extra is None or has_extra(self.extra),
            "settings": self.defaults(),
        }

    def parse_settings(self, given: Mapping[str, Any]) -> Settings:
        """Values may be strings, as `--set` gives them."""
        types = get_type_hints(self.settings)
        parsed = {}
        for spelled, value in given.items():
            name = spelled.replace("-", "_")
            if name not in self.defaults():
                known = f"Its settings: {', '.join(self.defaults())}." if self.defaults() else "It has none."
                raise UsageError(f"The {self.name} method has no setting {spelled!r}. {known}")
            try:
                parsed[name] = _parse(str(value), types[name])
            except (KeyError, ValueError):
                raise UsageError(f"The setting {name} is {value!r}. Give {_describe(types[name])}.") from None
        return self.settings(**parsed)


def _parse(value: str, kind: Any) -> Any:
    if get_origin(kind) in (Union, UnionType):
        return None if value.lower() == "none" else _parse(value, get_args(kind)[0])
    if get_origin(kind) is Literal:
        return {str(choice): choice for choice in get_args(kind)}[value]
    if kind is bool:
        return _BOOLEANS[value.lower()]
    parsed = kind(value)
    if kind in (int, float) and not 0 <= parsed < math.inf:
        raise ValueError(value)
    return parsed


def _describe(kind: Any) -> str:
    if get_origin(kind) in (Union, UnionType):
        return f"{_describe(get_args(kind)[0])}, or none"
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(map(str, get_args(kind)))
    return {bool: "true or false", int: "a whole number, not negative"}.get(kind, "a number, not negative")
