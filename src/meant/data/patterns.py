"""Whether a user's regular expression can be used."""

import math
import re

import regex

_COUNTED_REPEAT = re.compile(r"(\)?)\{(\d{1,12})(?:,\d*)?\}")
_MAX_UNROLLED = 100_000


def problem_with(pattern: str) -> str | None:
    # Compiling unrolls counted repeats, so nested ones could take all memory.
    repeats = [(bool(group), max(int(count), 1)) for group, count in _COUNTED_REPEAT.findall(pattern)]
    nesting = math.prod(count for of_group, count in repeats if of_group)
    if nesting * max((count for of_group, count in repeats if not of_group), default=1) > _MAX_UNROLLED:
        return f"its counted repeats multiply to over {_MAX_UNROLLED:,}"
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        return str(error)
    return None if pattern else "it is empty"
