"""What the rest of a sentence says of its times: past or future, and morning or evening."""

from bisect import bisect_left
from collections.abc import Sequence

from meant.values.dates import Either, Expression
from meant.values.language import Language, Tense
from meant.values.times import Moment

_EARLIEST_HOUR = {"wake_cue": 3, "table_cue": 11}

Cue = tuple[int, Tense | None]
"""A position among the words, with the tense that shows there, or None where a new clause starts."""


def tense_cues(words: list[str], language: Language) -> list[Cue]:
    cues: list[Cue] = []
    endings = language.past_ending or ()
    for position, word in enumerate(words):
        before = language.classes.get(words[position - 1], ()) if position else ()
        starts_a_clause = "clause_start" in before and "subject" in language.classes.get(word, ())
        if starts_a_clause or (word in ".!?" and position + 1 < len(words)):
            cues.append((position, None))
        elif "subject" in before and word not in language.tenses and word.endswith(endings):
            cues.append((position, "past"))
        phrases = [
            (len(start), tense)
            for start, tense in language.tenses.get(word, ())
            if words[max(position - len(start), 0) : position] == start
        ]
        if phrases:
            cues.append((position, max(phrases)[1]))
    return cues


def tense_at(cues: Sequence[Cue], position: int) -> Tense | None:
    """The nearest cue before a position decides, or else the next one in the clause."""
    place = bisect_left(cues, position, key=lambda cue: cue[0])
    before = cues[place - 1][1] if place else None
    return before or (cues[place][1] if place < len(cues) else None)


def likely_hours(words: list[str], language: Language) -> int | None:
    """The first of the twelve hours that a text is about, as an alarm is about the morning."""
    classes = [language.classes[word] for word in words if word in language.classes]
    return next((hour for cue, hour in _EARLIEST_HOUR.items() if any(cue in each for each in classes)), None)


def with_likely_hours(time: Expression, earliest: int | None) -> Expression:
    if earliest is None or not isinstance(time, Moment) or time.part or not time.clock or time.clock.exact:
        return time
    likely, other = (time.clock.from_hour(hour % 24) for hour in (earliest, earliest + 12))
    return Either(time._replace(clock=likely), time._replace(clock=other._replace(hour=other.hour % 24)))
