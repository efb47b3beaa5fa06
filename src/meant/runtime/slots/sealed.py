"""The values that examples give their spans, kept so that the model folder does not show them."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import shake_256
from typing import Self

from meant.runtime.slots.phrases import key_of
from meant.runtime.storage.part import Part

_TAG_BYTES = 8
_BLOCK_BYTES = 32  # values are padded, so that their length says little


@dataclass(eq=False, repr=False)
class SealedSynonyms(Part, kind="sealed-synonyms"):
    """Each value is encrypted under its spelling, so only a text that has the spelling gets the value."""

    table: dict[str, str]

    @classmethod
    def of(cls, values: Mapping[tuple[str, str], str]) -> Self:
        """`values` are by a slot's type and the `key_of` its spelling."""
        table = {}
        for (value_type, key), value in values.items():
            plain = value.encode(errors="surrogatepass")
            padded = plain + b"\xff" * (-len(plain) % _BLOCK_BYTES)  # no UTF-8 text has that byte
            table[_tag(value_type, key)] = _xor(value_type, key, padded).hex()
        return cls(dict(sorted(table.items())))

    def value(self, value_type: str, spelling: str) -> str | None:
        key = key_of(spelling)
        if (sealed := self.table.get(_tag(value_type, key))) is None:
            return None
        return _xor(value_type, key, bytes.fromhex(sealed)).rstrip(b"\xff").decode(errors="surrogatepass")


def _stream(value_type: str, key: str, size: int) -> bytes:
    return shake_256(ascii((value_type, key)).encode()).digest(size)


def _tag(value_type: str, key: str) -> str:
    return _stream(value_type, key, _TAG_BYTES).hex()


def _xor(value_type: str, key: str, data: bytes) -> bytes:
    pad = _stream(value_type, key, _TAG_BYTES + len(data))[_TAG_BYTES:]
    return bytes(one ^ other for one, other in zip(data, pad, strict=True))
