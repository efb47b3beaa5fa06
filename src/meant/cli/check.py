from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

import meant
from meant.cli import options
from meant.cli.display import print_table, to_json
from meant.core.read_options import ReadOptions
from meant.core.text import counted, printable

if TYPE_CHECKING:
    from meant.analysis.checking import DataCheck

_SHOWN = 10
_PLACES_SHOWN = 3
_HEADINGS = {
    "conflict": "One text under several labels",
    "similar-labels": "Labels that look like one",
    "bad-span": "Bad spans",
    "thin-intent": "Intents with few examples",
    "lopsided": "Imbalanced intents",
    "overlap": "Intents that overlap",
    "repeat": "Repeats",
    "blank": "Blank texts",
}


def check(
    data: options.Data,
    as_json: options.AsJson = False,
    encoder: options.Encoder = None,
    **reading: Unpack[ReadOptions],
) -> None:
    """Find what in the data will hurt a model."""
    result = meant.check(data, encoder=encoder, **reading)
    if as_json:
        print(to_json(result.to_dict()))
        return
    print_table(
        ("Intent", "Typical words"), ((name, ", ".join(each)) for name, each in result.words.items()), 2
    )
    sections = {heading: lines for heading, lines in _sections(result).items() if lines}
    for heading, lines in sections.items():
        print(f"{heading} ({len(lines):,})")
        print("\n".join(f"  {printable(line)}" for line in lines[:_SHOWN]))
        print(f"  and {len(lines) - _SHOWN:,} more; --json lists all\n" if len(lines) > _SHOWN else "")
    found = counted(sum(map(len, sections.values())), "thing")
    print(
        f"{counted(result.examples, 'example')} of {counted(result.intents, 'intent')}: {found} to look at."
    )


def _sections(result: "DataCheck") -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {heading: [] for heading in _HEADINGS.values()}
    for finding in result.findings:
        sections[_HEADINGS[finding.kind]].append(_line(finding.places, finding.text, finding.message))
    sections["Perhaps mislabelled, the likeliest first"] = [
        _line([each.place], each.text, f"is under {each.intent}, and looks like {each.suggested}")
        for each in result.suspects
    ]
    return sections


def _line(places: Sequence[str], text: str | None, message: str) -> str:
    where = ", ".join(places[:_PLACES_SHOWN]) + (", ..." if len(places) > _PLACES_SHOWN else "")
    return f"{where}: {message}" if text is None else f'{where}: "{text[:100]}" {message}'
