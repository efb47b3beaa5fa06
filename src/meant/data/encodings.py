"""Bytes to text. A byte that does not fit the file's encoding is an error with its line."""

import codecs
import re
from itertools import islice

from meant.core.errors import DataError
from meant.core.progress import log

MARK_ERRORS = "meant.mark"
"""The error handler that puts `STRAY` in the place of bytes that cannot be decoded."""
STRAY = "\udfff"
"""Half a surrogate pair, which no decoder gives for valid bytes."""

codecs.register_error(MARK_ERRORS, lambda error: (STRAY, getattr(error, "end", 0)))

# What editors and spreadsheets save.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5", "mac-roman"),
)
_RUNS_WEIGHED = 100_000


def encoding_of(data: bytes, name: str) -> str:
    """Of a whole file or its head."""
    if b"\0" not in data and (data.isascii() or _is_utf_8(data)):
        return "utf-8-sig"
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if str(found).lower().startswith("utf"):
        return str(found)
    if found in (None, "ascii") or _is_utf_8(data):
        return "utf-8-sig"
    log.warning("Reading %s as %s. If accents look wrong, save it as UTF-8.", name, found)
    return str(found)


def _is_utf_8(data: bytes) -> bool:
    """True also where some bytes are stray: text in a code page is hardly ever valid UTF-8 by chance."""
    runs = [match[0] for match in islice(re.finditer(rb"[\x80-\xff]+", data), _RUNS_WEIGHED)]
    stray = sum(STRAY in run.decode("utf-8", MARK_ERRORS) for run in runs)
    # One long run, as in Chinese, is spoiled by one byte. There the share of valid bytes tells.
    joined = b" ".join(runs).decode("utf-8", MARK_ERRORS)
    return (
        data.startswith(codecs.BOM_UTF8)
        or 4 * stray <= 3 * len(runs)
        or 10 * joined.count(STRAY) < len(joined)
    )


def decode(data: bytes, name: str) -> str:
    encoding = encoding_of(data, name)
    text = data.decode(encoding, MARK_ERRORS)
    if (position := text.find(STRAY)) >= 0:
        if b"\0" in data and encoding == "utf-8-sig" and text.count(STRAY) > text.count("\n"):
            raise DataError(f"{name}:1: this is not a text file. Save it as XLSX, or as text in UTF-8.")
        line = len(re.findall(r"\r\n?|\n", text[:position])) + 1
        raise stray_bytes(f"{name}:{line}", encoding)
    return text


def stray_bytes(place: str, encoding: str) -> DataError:
    shown = encoding.upper().removesuffix("-SIG")
    return DataError(
        f"{place}: this line has bytes that are not {shown}, as the rest of the file is. "
        "Retype the line, or save all parts of the file as UTF-8."
    )
