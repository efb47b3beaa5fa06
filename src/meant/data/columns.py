"""Which column holds the texts, and which the labels, going by their names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from meant.core.errors import DataError

LAYOUTS = ("rows", "groups", "columns")
COLUMNS_HINT = " If each column holds the texts of one intent, use --layout columns."


class ColumnError(DataError):
    """A table in which the columns to read cannot be told."""


class ShapeError(ColumnError):
    """JSON or YAML in no shape that is known."""


@dataclass(frozen=True)
class Wanted:
    text: str | None = None
    label: str | None = None
    """The columns that the user named, by header or by number from 1."""
    labelled: bool = True
    may_guess: bool = True
    """Whether columns with no known name may be told apart by what they hold."""
    layout: str | None = None


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`Intent Name`, `intent_name` and `intentName` all give `intent name`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]))).lower()


@dataclass(frozen=True)
class Role:
    noun: str
    flag: str
    usual_names: Sequence[str]
    """Patterns, the surest first. Two columns that match the same one are ambiguous."""

    def rank(self, name: str) -> int | None:
        match = self._pattern.fullmatch(plain_name(name))
        return int(str(match.lastgroup)[1:]) if match else None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(f"(?P<_{rank}>{usual})" for rank, usual in enumerate(self.usual_names)))

    def candidates(self, names: Iterable[str], asked: str | None) -> list[str]:
        """The names that fit best."""
        names = list(names)
        if asked is not None:
            exact = [name for name in names if name.strip() == asked.strip()]
            return exact or [name for name in names if plain_name(name) == plain_name(asked) != ""]
        ranked = [(rank, name) for name in names if (rank := self.rank(name)) is not None]
        best = min(ranked, default=(0, ""))[0]
        return [name for rank, name in ranked if rank == best]

    def choose(self, names: Sequence[str], asked: str | None, place: str) -> str | None:
        found = self.candidates(names, asked)
        if len(found) > 1:
            raise ColumnError(
                f"{place}: the columns {listed(found)} could each hold the {self.noun}s. "
                f"Name one with {self.flag}."
            )
        if asked is None or found:
            return found[0] if found else None
        if asked.isdecimal() and 1 <= int(asked) <= len(names):
            return names[int(asked) - 1]
        raise ColumnError(f"{place}: {self.flag} names {asked!r}, but the columns are {listed(names)}.")

    def not_found(self, names: Sequence[str], place: str, *, in_table: bool = False) -> ColumnError:
        hint = " A bare list of labels goes after --labels." if self is LABEL and len(names) == 1 else ""
        hint += COLUMNS_HINT if in_table and names[1:] else ""
        return ColumnError(
            f"{place}: no {self.noun} column among {listed(names)}. Name it with {self.flag}.{hint}"
        )


_TEXTS = "(sentence|utterance|phrase|example)s?|query|queries"
_LOOSE_TEXTS = "(question|message|input|request|prompt)s?|utt"
TEXT = Role(
    "text",
    "--text-column",
    (
        "texts?",
        _TEXTS,
        _LOOSE_TEXTS,
        rf"\w+ (texts?|{_TEXTS}|{_LOOSE_TEXTS})",
        "content|body|review|comment|tweet",
        "patterns?",
    ),
)
LABEL = Role(
    "label",
    "--label-column",
    (
        "intents",
        "intent",
        "(intent|label|category|class) (name|text)",
        "label",
        "labels|category|categories|class|classes",
        r"(?!predicted |suggested )\w+ (intent|label|category|class)",
        "tags?|topic|target|sentiment",
        "predicted intents",
        "predicted intent",
    ),
)


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:12])
    return f"{shown} and {len(names) - 12:,} more" if len(names) > 12 else shown or "none"
