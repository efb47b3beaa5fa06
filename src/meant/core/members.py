"""Derives plain dicts and a JSON Schema from dataclasses, so that a result's shape is written once.

A member with no default is always written. One with a default is left out while it has that value.
"""

import sys
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

Result = TypeVar("Result")
Convert = Callable[[Any], Any]

WRITTEN_WITH = "written_with"
"""A key of a field's metadata: the member is written, even as null, whenever the named one is set."""
OMIT_EMPTY = "omit_empty"
"""A key of a field's metadata: the member is left out when it is empty, as well as when it is None."""

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


class Member(NamedTuple):
    name: str
    type: Any
    """Its annotation, without `| None`."""
    nullable: bool
    default: Any
    """MISSING where it has none."""
    metadata: Mapping[str, Any]


@cache
def members_of(cls: type) -> dict[str, Member]:
    hints, members = get_type_hints(cls), {}
    for each in fields(cls):
        default = each.default if each.default_factory is MISSING else each.default_factory()
        members[each.name] = Member(each.name, *without_none(hints[each.name]), default, each.metadata)
    return members


def without_none(hint: Any) -> tuple[Any, bool]:
    """The `X` of `X | None`, and whether None was allowed."""
    if get_origin(hint) not in (Union, UnionType):
        return hint, False
    (inner,) = (each for each in get_args(hint) if each is not NoneType)
    return inner, True


def to_dict(result: Any) -> dict[str, Any]:
    """A dataclass as dicts, lists and scalars."""
    return _WRITERS[type(result)](result)


def from_dict(cls: type[Result], given: Mapping[str, Any]) -> Result:
    """The inverse of `to_dict`. Keys that are not members are ignored."""
    members = members_of(cls).values()  # type: ignore[arg-type]
    return cls(**{each.name: _read(each.type, given[each.name]) for each in members if each.name in given})


def _read(hint: Any, value: Any) -> Any:
    hint, _ = without_none(hint)
    if value is None:
        return None
    if isinstance(hint, type) and is_dataclass(hint):
        return from_dict(hint, value)
    if get_origin(hint) is list:
        return [_read(get_args(hint)[0], item) for item in value]
    if get_origin(hint) is dict:
        return {key: _read(get_args(hint)[1], item) for key, item in value.items()}
    return value


def _writer(cls: type) -> Convert:
    """Compiles `to_dict` for one class, as `dataclasses` compiles `__init__`. A loop takes thrice as long."""
    lines, defaults = ["def write(source):", "    written = {}"], {}
    for name, hint, nullable, default, metadata in members_of(cls).values():
        value, defaults[name] = f"source.{name}", default
        if default is MISSING:
            condition = "True"
        elif WRITTEN_WITH in metadata:
            condition = f"source.{metadata[WRITTEN_WITH]} is not None"
        elif OMIT_EMPTY in metadata or default in ([], {}):
            condition = value
        else:
            condition = f"{value} is not None" if default is None else f"{value} != defaults[{name!r}]"
        lines.append(f"    if {condition}: written[{name!r}] = {_expression(hint, nullable, value)}")
    scope: dict[str, Any] = {"defaults": defaults, "writers": _WRITERS}
    exec("\n".join([*lines, "    return written"]), scope)
    return scope["write"]


def _expression(hint: Any, nullable: bool, value: str) -> str:
    """Source that turns `value` into dicts, lists and scalars."""
    origin, plain = get_origin(hint), value
    if is_dataclass(hint):
        plain = f"writers[type({value})]({value})"
    elif (
        origin in (list, dict) and (item := _expression(*without_none(get_args(hint)[-1]), "item")) != "item"
    ):
        listed, keyed = f"[{item} for item in {value}]", f"{{key: {item} for key, item in {value}.items()}}"
        plain = listed if origin is list else keyed
    return f"(None if {value} is None else {plain})" if nullable and plain != value else plain


class _Writers(dict[type, Convert]):
    def __missing__(self, cls: type) -> Convert:
        return self.setdefault(cls, _writer(cls))


_WRITERS = _Writers()


def json_schema(cls: type, ref_template: str = "#/$defs/{model}") -> dict[str, Any]:
    """The JSON Schema (2020-12) of what `to_dict` writes, with the classes inside it under `$defs`."""
    definitions: dict[str, Any] = {}

    def of_class(cls: type) -> dict[str, Any]:
        members, described = members_of(cls).values(), _descriptions(cls)
        return {
            "title": cls.__name__,
            **described.get("", {}),
            "type": "object",
            "properties": {
                each.name: of_type(each.type, each.nullable) | described.get(each.name, {})
                for each in members
            },
            "required": [each.name for each in members if each.default is MISSING],
        }

    def of_type(hint: Any, nullable: bool) -> dict[str, Any]:
        if nullable:
            return {"anyOf": [of_type(hint, False), {"type": "null"}]}
        if isinstance(hint, type) and is_dataclass(hint):
            if hint.__name__ not in definitions:
                definitions[hint.__name__] = {}  # a class may hold itself
                definitions[hint.__name__] = of_class(hint)
            return {"$ref": ref_template.format(model=hint.__name__)}
        if get_origin(hint) is list:
            return {"type": "array", "items": of_type(*without_none(get_args(hint)[0]))}
        if get_origin(hint) is dict:
            return {
                "type": "object",
                "additionalProperties": of_type(*without_none(get_args(hint)[1])) or True,
            }
        return {} if hint is Any else {"type": _JSON_TYPES[hint]}

    return of_class(cls) | {"$defs": definitions}


def _descriptions(cls: type) -> dict[str, dict[str, str]]:
    """The docstring under each field, which only the source holds. The class's own has the key `""`."""
    import ast
    import inspect

    try:
        module = ast.parse(inspect.getsource(sys.modules[cls.__module__]))
    except OSError:  # a frozen application has no source
        return {}
    node = next(
        each for each in ast.walk(module) if isinstance(each, ast.ClassDef) and each.name == cls.__name__
    )
    found = {"": ast.get_docstring(node)}
    for statement, following in pairwise(node.body):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = text
    return {name: {"description": " ".join(text.split())} for name, text in found.items() if text}
