"""Whether a user's regular expression can be used. Compiling unrolls repeats, which could take all memory."""

import re

from meant.core.limits import MAX_PATTERN_GROWTH

_REPEAT = r"(?P<repeat>\{\s*+(?P<count>\d[\d\s]*+)(?:\}|,[\d\s]*+\}?)|\+)[+?]?"
_PLAIN_TOKEN = rf"{_REPEAT}|\\.|\[\^?+\]?+(?:[^\]\\]|\\.)*+\]?|."
_ANY_TOKEN = rf"{_REPEAT}|."
# Comments, the flag x and sets within sets change what a bracket means.
_INTRICATE = r"\(\?#|\(\?[\w-]*?(?:x|V1)|\[:"
_COMMENT_IN_COUNT = r"\{[\d\s]*+#"


def problem_with(pattern: str) -> str | None:
    import regex

    if growth_of(pattern) > MAX_PATTERN_GROWTH:
        return f"its repeats multiply to over {MAX_PATTERN_GROWTH:,} characters"
    try:
        regex.compile(pattern, cache_pattern=False)
    except Exception as error:  # beside its own error, the parser lets through several of Python's
        return str(error)
    return None if pattern else "it is empty"


def growth_of(pattern: str) -> int:
    """At most how many characters unrolling adds, beyond a few copies of the pattern itself.

    Where a group's start cannot be told, it is taken to hold all that comes before its end.
    """
    is_plain = not re.search(_INTRICATE, pattern)
    if not is_plain and re.search(_COMMENT_IN_COUNT, pattern):
        return MAX_PATTERN_GROWTH + 1
    allowance, size, last = 4 * len(pattern), 0, 0
    openings: list[int] = []
    for token in re.finditer(_PLAIN_TOKEN if is_plain else _ANY_TOKEN, pattern, re.DOTALL):
        if token["repeat"]:
            digits = "".join((token["count"] or "1").split()).lstrip("0")
            size += last * int(digits[:12] or 0)
            last = size if last > 1 or not is_plain else 1
        elif token[0] == "(" and is_plain:
            openings.append(size)
        elif token[0] == ")" or (token[0].isspace() and not is_plain):
            last = size - (openings.pop() if openings else 0)
        else:
            last = len(token[0])
            size += last
        if size > allowance + MAX_PATTERN_GROWTH:
            break
    return max(size - allowance, 0)
