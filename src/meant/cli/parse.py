from typing import Annotated, Any

from typer import Argument, Option

from meant import values
from meant.cli import options
from meant.cli.display import print_table, to_json


def parse(
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="The texts to search.")],
    kinds: Annotated[
        list[str] | None,
        Option("--kind", metavar="KIND", help=f"Find only this kind: {', '.join(values.KINDS)}."),
    ] = None,
    now: options.Now = None,
    timezone: options.Timezone = None,
    locale: options.Locale = None,
    as_json: options.AsJson = False,
) -> None:
    """Find numbers, money, dates and other values in texts. Needs no model."""
    wanted = [kind.strip() for each in kinds for kind in each.split(",")] if kinds else None
    context: dict[str, Any] = {"now": now, "timezone": timezone, "locale": locale}
    found = [(text, _matches(text, wanted, context)) for text in texts]
    if as_json:
        for text, matches in found:
            print(to_json({"text": text, "values": [match.to_dict() for match in matches]}))
        return
    rows = []
    for text, matches in found:
        rows += [(match.text, match.kind, _in_words(match.parsed)) for match in matches] or [
            (text, "-", "no value")
        ]
    print_table(("Text", "Kind", "Value"), rows, text_columns=3)


def _matches(text: str, kinds: list[str] | None, context: dict[str, Any]) -> list[values.Match]:
    """A text where nothing is found may still be of a kind that was asked for, as "7" is a time."""
    if matches := values.find(text, kinds, **context):
        return matches
    for kind in kinds or ():
        if parsed := values.parse(text, kind, **context):
            return [values.Match(0, len(text), text, kind, parsed)]
    return []


def _in_words(parsed: dict[str, Any]) -> str:
    if "from" in parsed:
        return " ".join(f"{end} {parsed[end]}" for end in ("from", "to") if parsed[end])
    if "iso" in parsed:
        return f"{parsed['value']} seconds ({parsed['iso']})"
    if "grain" in parsed:
        return f"{parsed['value']} ({parsed['grain']})"
    return f"{parsed['value']} {parsed.get('unit') or ''}".rstrip()
