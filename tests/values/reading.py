"""Short forms of values, so that a test's expectations fit on a line."""

import re

from meant import values

NOW = {"now": "2027-03-10T09:00", "timezone": "Europe/Berlin"}  # a Wednesday


def brief(parsed):
    """Leaves out the present year, the offset, and zeros of the time."""
    if parsed is None:
        return None
    if parsed["kind"] == "duration":
        return parsed["iso"]
    if parsed["kind"] != "time":
        return f"{parsed['value']} {parsed['unit']}" if "unit" in parsed else parsed["value"]
    stamps = [parsed["from"], parsed["to"]] if "from" in parsed else [parsed["value"]]
    return "..".join(re.sub(r"^2027-|(T00:00)?:00[+-].*", "", stamp or "") for stamp in stamps)


def read(text, kind=None, **context):
    return brief(values.parse(text, kind, **NOW | context))


def found(text, kinds=None, **context):
    return [(match.text, brief(match.parsed)) for match in values.find(text, kinds, **NOW | context)]
