"""Parts to a description in JSON, with their arrays and files beside it, and back."""

import json
from dataclasses import dataclass, field, fields
from hashlib import sha256
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

import numpy as np

from meant.core.arrays import Bools, Floats, Ints
from meant.core.errors import ModelError
from meant.core.limits import MAX_PATTERN_GROWTH
from meant.core.patterns import growth_of
from meant.runtime.storage.part import File, Part, part_class

_MOST_SHARED_USES = 10_000
"""Parts that each name the one before them twice would double a prediction's work at every step."""
_MOST_GROWTH_OF_ALL_PATTERNS = 10 * MAX_PATTERN_GROWTH


@dataclass
class Packed:
    root: Any = None
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)


def content_hash(packed: Packed) -> str:
    """The same for equal models, wherever they were trained, saved or loaded."""
    digest = sha256(json.dumps(packed.root).encode())
    for array in packed.arrays.values():
        digest.update(array.tobytes())
    for data in packed.files.values():
        digest.update(data)
    return digest.hexdigest()[:16]


def pack(root: Part) -> Packed:
    packed = Packed()
    names: dict[int, str] = {}

    def describe(value: Any, name: str) -> Any:
        match value:
            case Part() if id(value) in names:
                return {"same": names[id(value)]}
            case Part():
                names[id(value)] = name
                keys = _saved_types(type(value))
                described = {key: describe(getattr(value, key), f"{name}.{key}") for key in keys}
                return {"kind": value.kind, "name": name, "fields": described}
            case np.ndarray():
                packed.arrays[name] = np.ascontiguousarray(value)
                return {"array": name}
            case File():
                packed.files[name + value.suffix] = value.data
                return {"file": name + value.suffix}
            case dict():
                # Keys may be users' text, so files are named by position.
                entries = enumerate(value.items())
                return {"map": {key: describe(item, f"{name}.{index}") for index, (key, item) in entries}}
            case list() | tuple():
                return [describe(item, f"{name}.{index}") for index, item in enumerate(value)]
            case np.generic():
                return value.item()
            case _:
                return value

    packed.root = describe(root, root.kind)
    return packed


def unpack(packed: Packed) -> Part:
    """The description may be anyone's. A fault in it raises a plain Python error."""
    root = _Unpacker(packed).build(packed.root)
    if not isinstance(root, Part):
        raise TypeError("it describes no part")
    return root


class _Unpacker:
    def __init__(self, packed: Packed) -> None:
        self._packed = packed
        self._parts: dict[str, tuple[Part, int]] = {}
        """By name, each with the number of parts that it stands for."""
        self._built = self._shared_uses = self._pattern_growth = 0

    def build(self, description: Any) -> Any:
        match description:
            case list():
                return [self.build(item) for item in description]
            case {"kind": kind, "name": name, "fields": members}:
                before = self._built + self._shared_uses
                part = self._part(kind, {key: self.build(member) for key, member in members.items()})
                self._built += 1
                self._parts[name] = part, self._built + self._shared_uses - before
                return part
            case {"same": name}:
                part, size = self._parts[name]
                self._shared_uses += size
                if self._shared_uses > _MOST_SHARED_USES + 10 * self._built:
                    raise ValueError("its parts name each other too often")
                return part
            case {"array": name}:
                return self._packed.arrays[name]
            case {"file": name}:
                return File(PurePath(name).suffix, self._packed.files[name])
            case {"map": entries}:
                return {key: self.build(item) for key, item in entries.items()}
            case _:
                return description

    def _part(self, kind: str, members: dict[str, Any]) -> Part:
        if (part := part_class(kind)) is None:
            raise ModelError(f"The model has a part of kind {kind!r:.60}, unknown here. Upgrade meant.")
        for key, hint in _saved_types(part).items():
            if key in members and not _fits(members[key], hint):
                raise TypeError(f"the {key} of its {kind} is of the wrong type")
        self._pattern_growth += sum(map(growth_of, members.get("patterns", ())))
        if self._pattern_growth > _MOST_GROWTH_OF_ALL_PATTERNS:
            raise ValueError("its patterns are too large to compile")
        return part(**members).shared()


def _saved_types(part: Any) -> dict[str, Any]:
    return {member.name: member.type for member in fields(part) if member.init}


def _fits(value: Any, hint: Any) -> bool:
    """Whether a value is what a field's annotation says. One of a form not known here allows anything."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in (Floats, Ints, Bools):
        return isinstance(value, np.ndarray)
    if hint in (int, float, bool):
        return isinstance(value, int | float)
    if origin is Literal:
        return isinstance(value, str) and value in arguments
    if origin is list:
        return isinstance(value, list) and all(_fits(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, arguments[1]) for item in value.values())
    if origin is UnionType or NoneType in arguments:
        return any(_fits(value, each) for each in arguments)
    return isinstance(value, hint) if isinstance(hint, type) and hint is not Any else True
