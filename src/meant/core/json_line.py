"""JSON on one line, safe for terminals and for readers that split on any line break."""

import json
import re
from typing import Any

_UNSAFE = {point: f"\\u{point:04x}" for point in (*range(0x7F, 0xA0), 0x2028, 0x2029, *range(0xD800, 0xE000))}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def json_line(value: Any) -> str:
    """Letters of any script are left readable."""
    return escape_controls(_encode(value))


def escape_controls(line: str) -> str:
    return line if line.isascii() and "\x7f" not in line else line.translate(_UNSAFE)


def escape_to_ascii(line: str) -> str:
    """The same JSON, for a stream whose encoding is not UTF-8."""
    return _NOT_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], line)
