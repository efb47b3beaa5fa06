"""The Arrow type of each member of a prediction, from its annotation."""

from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any, NamedTuple, get_args, get_origin

import pyarrow

from meant.core.json_line import json_line
from meant.core.members import members_of, without_none

_SCALARS = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}


class ArrowType(NamedTuple):
    type: pyarrow.DataType
    convert: Callable[[Any], Any] | None = None
    """Makes a value from `to_dict` fit the type, where it does not as it is."""

    def fit(self, value: Any) -> Any:
        return value if value is None or self.convert is None else self.convert(value)


def arrow_type(hint: Any, within: tuple[type, ...] = ()) -> ArrowType:
    """Parquet has no recursive types, so a class inside itself is cut off there. An open type is JSON."""
    hint, _ = without_none(hint)
    if isinstance(hint, type) and is_dataclass(hint):
        return _struct(hint, within)
    if hint in _SCALARS:
        return ArrowType(_SCALARS[hint])
    if hint is Any or get_args(hint)[-1] is Any:
        return ArrowType(pyarrow.string(), json_line)
    item = arrow_type(get_args(hint)[-1], within)
    if get_origin(hint) is list:
        return ArrowType(
            pyarrow.list_(item.type), item.convert and (lambda items: list(map(item.fit, items)))
        )
    return ArrowType(
        pyarrow.map_(pyarrow.string(), item.type),
        item.convert and (lambda items: {key: item.fit(value) for key, value in items.items()}),
    )


def _struct(cls: type, within: tuple[type, ...]) -> ArrowType:
    inner = {
        name: arrow_type(member.type, (*within, cls))
        for name, member in members_of(cls).items()
        if not (cls in within and cls in (member.type, *get_args(member.type)))
    }
    converted = {name: each for name, each in inner.items() if each.convert}

    def convert(value: dict[str, Any]) -> dict[str, Any]:
        return value | {name: each.fit(value.get(name)) for name, each in converted.items()}

    struct = pyarrow.struct({name: each.type for name, each in inner.items()})
    return ArrowType(struct, convert if converted else None)
