"""Keeps values whole: a slot starts or ends inside a word or a value only where its examples do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING

from meant.runtime.slots.lexicon import Match, SlotLexicon, Strength
from meant.runtime.slots.precedence import Candidate, Chooser
from meant.runtime.slots.units import SPACED_LETTER
from meant.runtime.slots.value_features import ValueSpan
from meant.runtime.storage.part import Part

if TYPE_CHECKING:
    from regex import Pattern

_LETTER = rf"[{SPACED_LETTER}\p{{M}}]"
_ALPHANUMERIC = rf"[{_LETTER}\d]"
_FLAG_HALF = r"\p{Regional_Indicator}"
_NO_ELISION = (
    r"(?<!\b(?:[cdjlmnstCJLMNST]|[Qq]u|[a-z]{1,2}ll|un))"  # l'aéroport and dell'Aquila are two words
)


def _around(before: str, mark: str, after: str) -> str:
    """Both sides of a mark that joins two parts of a word."""
    return f"(?<={before})(?={mark}{after})|(?<={before}{mark})(?={after})"


_JOINTS = {
    "grapheme": r"(?<=\u200d)|(?=[\u200d\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f])"
    rf"|(?<=(?<!{_FLAG_HALF})(?:{_FLAG_HALF}{{2}}){{0,8}}{_FLAG_HALF})(?={_FLAG_HALF})",
    "letters": _around(_LETTER, "", _LETTER),
    "digits": _around(r"\d", "[.,:/]?", r"\d") + "|" + _around(r"\d", " ", r"0\d\d\b"),
    "suffix": _around(r"\d", "-?", _LETTER),
    "prefix": _around(_LETTER, "", r"\d"),
    "hyphen": _around(_ALPHANUMERIC, r"[\-\u2010\u2011_&@]", _ALPHANUMERIC),
    "apostrophe": _around(_LETTER + _NO_ELISION, "'", rf"(?![sS]\b){_LETTER}"),
    "dot": _around(_ALPHANUMERIC, r"\.", r"[\p{Ll}\d]") + "|" + _around(rf"\b{_LETTER}", r"\.", _LETTER),
}
"""The places inside a word at which a slot could be cut, by name."""
_COMPOUND_JOINTS = ("hyphen", "apostrophe", "dot")


@cache
def _joint_pattern() -> "Pattern[str]":
    import regex

    return regex.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _JOINTS.items()), regex.V1)


def joint_at(text: str, position: int) -> str | None:
    """What joins the characters on both sides of a position, or None between words."""
    if not 0 < position < len(text):
        return None
    if " " in text[position - 1 : position + 1] and "0" not in text[position : position + 2]:
        return None  # the usual case, without the pattern
    match = _joint_pattern().match(text, position)
    return match.lastgroup if match else None


@dataclass(eq=False, repr=False)
class Edges(Part, kind="slot-edges"):
    cuts: list[list[str]]
    """For each label, the joints at which its slots may start or end."""
    whole_kinds: list[list[str]]
    """For each label, the kinds of value that its slots never cut."""
    repeated: list[bool]
    """For each label, whether one of its slots may follow another after a mere space, as in a list."""

    def widen(
        self,
        text: str,
        slots: Sequence[Candidate],
        values: Sequence[Sequence[ValueSpan]],
        matches: Sequence[Match],
        choose: Chooser,
    ) -> list[Candidate]:
        """Extends slots to whole words and to their `values`, and joins those that are parts of one."""
        between_matches = _between(matches)
        widened: list[Candidate] = []
        for slot, own_values in zip(slots, values, strict=True):
            start, end, label = slot[:3]
            if text[end - 1] == "," and end - start > 1 and text[end - 2] != " ":
                end -= 1
            reached = widened[-1].end if widened else 0
            for first, last, kind in own_values:
                if kind in self.whole_kinds[label]:
                    start, end = min(start, max(first, reached)), max(end, last)
            while start >= reached and self._is_joined(text, start, label, between_matches):
                start -= 1
            end = max(end, reached)
            while self._is_joined(text, end, label, between_matches):
                end += 1
            continues = widened and widened[-1].label == label and not self.repeated[label]
            if start < reached or (continues and text[reached:start] in ("", " ")):
                other = widened.pop()
                start = other.start
                if other.label != label:  # by their context, so "to Winston-Salem" stays a destination
                    label = choose(start, min(end, start + 100), [other.label, label])[0]
                slot = max((each for each in (other, slot) if each.label == label), key=itemgetter(3))
            widened.append(slot._replace(start=start, end=end))
        return widened

    def whole_matches(self, text: str, matches: Sequence[Match], lexicon: SlotLexicon) -> list[Match]:
        """The matches, with those that are part of a compound word as mere hints: gluten in gluten-free."""
        between_matches = _between(matches)

        def cuts_a_word(match: Match) -> bool:
            entity = lexicon.entities[match.entity]
            joints = {joint_at(text, edge) for edge in match[:2] if edge not in between_matches}
            joints = joints.intersection(_COMPOUND_JOINTS)
            return not entity.patterns and bool(joints.difference(*(self.cuts[at] for at in entity.labels)))

        return [match._replace(strength=Strength.HINT) if cuts_a_word(match) else match for match in matches]

    def _is_joined(self, text: str, position: int, label: int, free: Collection[int]) -> bool:
        joint = joint_at(text, position)
        return joint is not None and joint not in self.cuts[label] and position not in free


def _between(matches: Sequence[Match]) -> set[int]:
    """Both sides of each single character that parts two matches, as in Paris-London."""
    starts = {match.start for match in matches}
    return {match.end + side for match in matches if match.end + 1 in starts for side in (0, 1)}
