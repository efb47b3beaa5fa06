"""The unit of a saved model."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

Wanted = TypeVar("Wanted")


@dataclass(frozen=True, repr=False)
class File:
    """Bytes in another library's format, saved as a file of their own."""

    suffix: str
    data: bytes


class Part:
    """A dataclass whose init fields are exactly what is saved, under the `kind` that its class line names.

    A field holds JSON values, arrays, Files and other Parts, or lists and string-keyed dicts of them.
    Kinds and field names are the model format: renaming one needs a step in `migration`.
    """

    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind:
            cls.kind = kind
            _KINDS[kind] = cls

    def __getstate__(self) -> dict[str, Any]:
        """For joblib and Ray, which pickle. Open sessions cannot be, and are opened again on use."""
        lazy = {
            name
            for base in type(self).__mro__
            for name, member in vars(base).items()
            if isinstance(member, cached_property)
        }
        return {name: value for name, value in vars(self).items() if name not in lazy}

    def parts(self, wanted: type[Wanted]) -> Iterator[Wanted]:
        """This part and those inside it that are of a class, the outermost first."""
        if isinstance(self, wanted):
            yield self
        for member in fields(self):  # type: ignore[arg-type]
            value = getattr(self, member.name) if member.init else None
            for inner in value if isinstance(value, list) else [value]:
                if isinstance(inner, Part):
                    yield from inner.parts(wanted)

    def shared(self) -> Self:
        """The loader keeps what this returns, so a large part can offer an equal one already in memory."""
        return self


_KINDS: dict[str, type[Part]] = {}


def part_class(kind: str) -> type[Part] | None:
    """A folder can name only a part that this package defines, never a module to import."""
    if kind not in _KINDS:
        for module in pkgutil.walk_packages([str(Path(__file__).parents[1])], "meant.runtime."):
            import_module(module.name)
    return _KINDS.get(kind)
