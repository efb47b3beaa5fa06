"""Bounds the memory of tagging, which holds several layers' states for every token of a batch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from meant.core.text import is_blank
from meant.runtime.deciding.decider import likely_intents
from meant.runtime.predictor import Request, Score, Scores

MAX_TOKENS = 32_000
_WINDOW_CHARACTERS = 1_000  # no character makes so many tokens that a window could pass MAX_TOKENS


def score_within_budget(
    score: Score, texts: Sequence[str], token_counts: Sequence[int], request: Request
) -> Scores:
    """Scores a batch of more than MAX_TOKENS tokens in parts that each have fewer."""
    return Scores.joined(
        [
            _score_long(score, texts[rows[0]], request.take(rows))
            if token_counts[rows[0]] > MAX_TOKENS
            else score([texts[row] for row in rows], request.take(rows))
            for rows in _groups(token_counts)
        ]
    )


def _groups(token_counts: Sequence[int]) -> Iterator[range]:
    first = total = 0
    for row, count in enumerate(token_counts):
        if row > first and total + count > MAX_TOKENS:
            yield range(first, row)
            first, total = row, 0
        total += count
    yield range(first, len(token_counts))


def _score_long(score: Score, text: str, request: Request) -> Scores:
    """The intent comes from the whole text, and that intent's slots from windows of it."""
    scores = score([text], replace(request, slots=False))
    narrowed = replace(request, allowed=likely_intents(request.narrow(scores.probabilities)))
    windows = {start: text[start:end] for start, end in _windows(text) if not is_blank(text[start:end])}
    found = score(list(windows.values()), narrowed).members["slots"]
    scores.members["slots"] = [
        [
            replace(slot, start=start + slot.start, end=start + slot.end)
            for start, slots in zip(windows, found, strict=True)
            for slot in slots
        ]
    ]
    return scores


def _windows(text: str) -> Iterator[tuple[int, int]]:
    """Each ends after a sentence or at a space, where its second half has one."""
    start = 0
    while start < len(text):
        end = start + _WINDOW_CHARACTERS
        if end < len(text):
            breaks = (
                text.rfind(mark, end - _WINDOW_CHARACTERS // 2, end) for mark in ("\n", ". ", "。", " ")
            )
            end = next((at + 1 for at in breaks if at > 0), end)
        yield start, end
        start = end
