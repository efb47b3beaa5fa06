"""Scores meant.values on the converted test corpora of Duckling and Recognizers-Text.

Each corpus is split in two by a hash of the text. The rules were mended on the mistakes of the `dev` half
only. With --peers, Duckling (pyduckling-native-phihos) and dateparser are scored too, and must be installed.
"""

import argparse
import json
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.common import record
from meant import values
from meant.values.periods import shift

Row = dict[str, Any]
Parser = Callable[[Row], dict[str, Any] | None]

ZONE = "Etc/GMT+2"  # the corpora's times are at UTC−2
SENTENCES = (
    "send 50 dollars to Lisa tomorrow",
    "can I have a table for four next friday at half past seven",
    "how much did I spend on groceries between 3 March and 9 April",
    "my card has not arrived and I would like to know where it is",
    "wake me up in an hour and a half",
    "I was charged £12.99 twice on the 3rd",
    "what is the weather like in Lisbon this weekend",
    "please change my address",
)


def meant_parser(row: Row) -> dict[str, Any] | None:
    return values.parse(row["text"], row["kind"], now=row["now"], timezone=ZONE, locale=row["language"])


@cache
def _duckling_zones() -> Any:
    import duckling

    return duckling.load_time_zones("/usr/share/zoneinfo")


def duckling_entities(text: str, language: str, now: str, dimensions: list[str]) -> list[dict[str, Any]]:
    import duckling

    seconds = int(datetime.fromisoformat(f"{now}-02:00").timestamp())
    moment = duckling.parse_ref_time(_duckling_zones(), ZONE, seconds)
    context = duckling.Context(moment, duckling.default_locale_lang(duckling.parse_lang(language.upper())))
    return duckling.parse(text, context, duckling.parse_dimensions(dimensions), False)


def duckling_parser(row: Row) -> dict[str, Any] | None:
    dimension = "amount-of-money" if row["kind"] == "money" else row["kind"]
    found = duckling_entities(row["text"], row["language"], row["now"] or "2020-01-01T00:00:00", [dimension])
    if not found:
        return None
    value = max(found, key=lambda entity: entity["end"] - entity["start"])["value"]
    if row["kind"] == "duration":
        return {"value": value["normalized"]["value"]}
    if value.get("type") == "interval" and row["kind"] == "time":
        ends = {end: value.get(end, {}).get("value") for end in ("from", "to")}
        return ends | {"grain": (value.get("to") or value["from"])["grain"], "ends_late": True}
    return value if "value" in value else None


def dateparser_parser(row: Row) -> dict[str, Any] | None:
    import dateparser

    settings = {"RELATIVE_BASE": datetime.fromisoformat(row["now"]), "PREFER_DATES_FROM": "future"}
    found = dateparser.parse(row["text"], languages=[row["language"]], settings=settings)
    return {"value": found.isoformat()} if found else None


def _local(stamp: str | None) -> datetime | None:
    return datetime.fromisoformat(stamp[:19]).replace(tzinfo=UTC) if stamp else None


def same_time(got: dict[str, Any], expected: dict[str, Any]) -> bool:
    """Starts must be equal. Duckling's ranges may end one grain late, in its corpora and in its answers."""
    start, grain = _local(expected["start"]), expected["grain"]
    if "value" in got:
        if "end" in expected:  # "next week" is one week here, and a range of seven days there
            whole = got.get("grain") and shift(_local(got["value"]), got["grain"], 1) == _local(
                expected["end"]
            )
            return bool(whole) and _local(got["value"]) == start
        if "grain" not in got:  # dateparser keeps the present's time of day
            return start <= _local(got["value"]) < shift(start, grain or "day", 1)
        return _local(got["value"]) == start
    if _local(got["from"]) != start:
        return False
    ours = _local(got["to"])
    theirs = _local(expected["end"]) if "end" in expected else shift(start, grain or "day", 1)
    if ours is None or theirs is None:
        return ours is theirs
    steps = {grain or got["grain"], got["grain"]}
    allowed = (0, -1 if got.get("ends_late") else 1)
    return any(shift(ours, step, count) == theirs for step in steps for count in allowed)


def _is_code(unit: str) -> bool:
    return len(unit) == 3 and unit.isupper() and unit != "PTS"  # Duckling's own name for ESP


def is_right(got: dict[str, Any], row: Row) -> bool:
    """Money is scored by its amount, and by its currency where both sides give an ISO code."""
    expected = row["expected"]
    if row["kind"] == "time":
        return any(same_time(got, each) for each in (expected, *expected.get("others", ())))
    if row["kind"] == "money":
        code = expected.get("iso") or expected["unit"] or ""
        ours = got.get("unit") or ""
        if _is_code(code) and _is_code(ours) and ours != code:
            return False
    number = expected.get("amount", expected.get("seconds")) if isinstance(expected, dict) else expected
    return number is not None and abs(got["value"] - number) <= 1e-6 * abs(number)


def group_of(row: Row) -> str:
    special = [f"{tag}s" for tag in row.get("tags", ()) if tag in ("holiday", "zone")]
    return special[0] if special else "times" if row["kind"] == "time" else "other kinds"


def half_of(row: Row) -> str:
    return "held out" if zlib.crc32(row["text"].lower().encode()) % 2 else "dev"


def score(parser: Parser, rows: list[Row], show_mistakes: bool = False) -> dict[str, dict[str, Any]]:
    counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for row in rows:
        got = parser(row)
        outcome = "none" if got is None else "right" if is_right(got, row) else "wrong"
        counts[group_of(row)][half_of(row), outcome] += 1
        if show_mistakes and outcome != "right" and half_of(row) == "dev":
            shown = got and [value for key, value in got.items() if key not in ("kind", "others")]
            print(f"{group_of(row)} | {row['text']} | {row['now']} | {row['expected']} | {shown}")
    return {group: _shares(count) for group, count in sorted(counts.items())}


def _shares(count: Counter[tuple[str, str]]) -> dict[str, Any]:
    def share(halves: tuple[str, ...], outcome: str) -> float | None:
        total = sum(number for (half, _), number in count.items() if half in halves)
        return round(sum(count[half, outcome] for half in halves) / total, 4) if total else None

    both = ("dev", "held out")
    return {
        "rows": count.total(),
        "right": share(both, "right"),
        "wrong": share(both, "wrong"),
        **{f"{outcome}, {half}": share((half,), outcome) for outcome in ("right", "wrong") for half in both},
    }


def milliseconds(find: Callable[[str], object], rounds: int = 200) -> float:
    """Processor time for one sentence, searched for every kind."""
    for text in SENTENCES:
        find(text)
    start = time.process_time()
    for _ in range(rounds):
        for text in SENTENCES:
            find(text)
    return (time.process_time() - start) * 1000 / rounds / len(SENTENCES)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("corpora", type=Path, help="a folder of converted corpora, as JSON lines")
    arguments.add_argument("--peers", action="store_true", help="also score Duckling and dateparser")
    arguments.add_argument("--speed", action="store_true", help="time a sentence, in place of scoring")
    arguments.add_argument("--mistakes", metavar="CORPUS", help="list the mistakes in one corpus's dev half")
    given = arguments.parse_args()
    if given.speed:
        now = "2027-03-10T09:00:00"
        figures = {"meant": milliseconds(lambda text: values.find(text, now=now, timezone=ZONE))}
        if given.peers:
            dimensions = [
                "time",
                "duration",
                "amount-of-money",
                "number",
                "ordinal",
                "temperature",
                "quantity",
            ]
            dimensions += ["email", "phone-number", "url"]
            figures["duckling"] = milliseconds(
                lambda text: duckling_entities(text, "en", now, dimensions), 20
            )
        record("values", "milliseconds a sentence", figures)
        return
    parsers = {"meant": meant_parser}
    if given.peers:
        parsers |= {"duckling": duckling_parser, "dateparser": dateparser_parser}
    for path in sorted(given.corpora.glob(f"{given.mistakes or '*'}.jsonl")):
        rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        for name, parser in parsers.items():
            usable = [row for row in rows if name != "dateparser" or row["kind"] == "time"]
            for group, figures in score(parser, usable, bool(given.mistakes)).items():
                record("values", f"{path.stem} {group}: {name}", figures)


if __name__ == "__main__":
    main()
