"""Cuts text into sentences or clauses, in any script, whole or as it arrives."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from meant.core.scripts import HAN, SYLLABIC

if TYPE_CHECKING:
    from regex import Match, Pattern

MOST_WORDS = 40

# Members of character classes. Every repeat below is bounded, so a piece is too, and time is linear.
_SPACE = r"\s\x00-\x1f\x7f\p{Cs}"
_BREAK = r"\n\r\v\f\x85\u2028\u2029"
_SENTENCE_MARK = r"\p{Sentence_Terminal}…\u0f0d"
_CLAUSE_MARK = r"\p{Terminal_Punctuation}…"
_TIGHT_MARK = r"[\p{Terminal_Punctuation}--\p{ASCII}]"  # needs no space after it
_CLOSER = r"\p{Pe}\p{Pf}\p{Pi}\"'*_"
_SYLLABLE = rf"[[{SYLLABIC}]--[\p{{P}}\p{{Nd}}]]"
_UNSPACED = HAN + _SYLLABLE

_ADDRESS = rf"(?:https?://|www\.)[^{_SPACE}{_TIGHT_MARK}]{{1,1000}}"
_SPACED_WORD = rf"[^{_SPACE}{_UNSPACED}{_TIGHT_MARK}]{{1,100}}"
_WIDE_DECIMALS = r"(?:(?<=\d)[，．：،]\d{1,30}){0,8}"
_WORD = (
    rf"(?=[^{_SPACE}])"
    rf"(?>(?:{_ADDRESS}|{_SPACED_WORD}{_WIDE_DECIMALS}|[{HAN}]{{1,2}}|(?:[{_SYLLABLE}]\p{{M}}{{0,3}}){{1,4}}|)"
    rf"(?:{_TIGHT_MARK}[{_CLAUSE_MARK}\p{{Pe}}\p{{Pf}}]{{0,8}})?)"
)
_GAP = rf"[[{_SPACE}]--[{_BREAK}]]{{0,40}}"

_SHORTENED = (
    "mr|mrs|ms|dr|prof|sr|sra|jr|st|mt|gen|gov|sen|rep|rev|capt|col|lt|sgt|mme|mlle|hr|"
    "inc|corp|co|ltd|bros|dept|univ|ave|blvd|rd|apt|tel|ext|acct|ref|nr|vol|fig|pp|approx|est|"
    "vs|etc|cf|ca|bzw|usw|ggf|jan|feb|apr|aug|sep|sept|oct|nov|dec|ул|стр|см"
)
# A listed word, an initial, a dotted form such as "e.g.", or the number of an item in a list.
_ABBREVIATION = rf"(?:\b(?:(?i:{_SHORTENED})|[\p{{Lu}}--I])|\p{{L}}\.\p{{L}}|(?<![^{_BREAK}])\d{{1,2}})\."
_LOOK_BACK = 32  # no rule looks further behind a piece than this


class Piece(NamedTuple):
    start: int
    end: int
    text: str


def cut(text: str, *, most_words: int = MOST_WORDS, clauses: bool = True) -> Iterator[tuple[int, int]]:
    """The start and end of each piece, found only as they are asked for. Only blanks lie between pieces.

    A piece ends at a sentence mark, a line break, its `most_words`-th word, or, with `clauses`, at a comma,
    colon or the like. Two to four characters of a script without spaces count as a word.
    """
    return (match.span() for match in _piece_pattern(most_words, clauses).finditer(text))


def words(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each word, as `cut` counts them."""
    return cut(text, most_words=1)


class Cutter:
    """Gives the pieces that `cut` gives, however the text is split into chunks."""

    def __init__(self, *, most_words: int = MOST_WORDS, clauses: bool = True) -> None:
        self._pattern = _piece_pattern(most_words, clauses)
        self._kept = ""
        self._dropped = 0  # characters of the text before those kept
        self._position = 0  # where in those kept the next piece is looked for

    def feed(self, chunk: str) -> Iterator[Piece]:
        """The pieces that no later text can change: those with at least one character after them."""
        spent = max(0, self._position - _LOOK_BACK)
        self._kept = self._kept[spent:] + chunk
        self._dropped += spent
        self._position -= spent
        return self._settled()

    def finish(self) -> Iterator[Piece]:
        """The pieces that are left when the text ends."""
        return map(self._take, self._pattern.finditer(self._kept, self._position))

    def _settled(self) -> Iterator[Piece]:
        # A piece that could still grow takes in the letter added here, and so shows itself.
        for match in self._pattern.finditer(self._kept + "x", self._position):
            if match.end() >= len(self._kept):
                self._position = match.start()
                return
            yield self._take(match)

    def _take(self, match: "Match[str]") -> Piece:
        self._position = match.end()
        return Piece(self._dropped + match.start(), self._dropped + match.end(), match[0])


@cache
def _piece_pattern(most_words: int, clauses: bool) -> "Pattern[str]":
    import regex

    mark = _CLAUSE_MARK if clauses else _SENTENCE_MARK
    # Marks end a piece only after something else, so ". . ." is not three pieces.
    ending = rf"[^{_SPACE}{mark}] ?[{mark}]{{1,16}}[{_CLOSER}]{{0,4}}(?<!{_ABBREVIATION})"
    return regex.compile(rf"{_WORD}(?:(?<!{ending}){_GAP}{_WORD}){{0,{most_words - 1}}}", regex.VERSION1)
