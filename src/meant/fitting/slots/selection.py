"""The rows that the slot network learns from: short, distinct, and no more than memory allows."""

import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from meant.core.progress import log
from meant.fitting.slots.annotation import Annotation, Marked
from meant.runtime.slots.units import cut

_MOST_UNITS = 300_000
_LONGEST_ROW = 128
_LONGEST_PIECE = 4 * _LONGEST_ROW
_MAX_PIECES_A_ROW = 8
_MIN_WITHOUT_SLOTS = 150


def select_rows(annotation: Annotation, seed: int) -> tuple[list[Marked], int]:
    """The rows in a random order, and how many units they have. The order of a file changes nothing."""
    rng = random.Random(seed)
    distinct = {
        (row.text, row.intents, tuple(mark[:3] for mark in row.marks), repr(row.expected)): row
        for row in annotation.rows
    }
    rows = [distinct[key] for key in sorted(distinct)]
    rng.shuffle(rows)
    has_slots = set(annotation.tags.of_intent.nonzero()[0].tolist())
    needed: list[Marked] = []
    others: list[Marked] = []
    for row in rows:
        (needed if row.marks or has_slots.intersection(row.intents) else others).append(row)
    # Intents with no slots only show more words that are not slots.
    others = [row for row in others if row.intents][: max(_MIN_WITHOUT_SLOTS, len(needed) // 4)]
    pieces = [piece for row in needed + others for piece in _pieces(row, annotation.by_letter)]

    if sum(size for _, size in pieces) > _MOST_UNITS:
        count, pieces = len(pieces), _rare_first(pieces)
        pieces = pieces[: bisect_left(list(accumulate(size for _, size in pieces)), _MOST_UNITS)]
        log.info(
            "Slots are learned from %.0f%% of the text, with rare slots kept.", 100 * len(pieces) / count
        )
    rng.shuffle(pieces)
    return [row for row, _ in pieces], sum(size for _, size in pieces)


def _pieces(row: Marked, by_letter: bool) -> list[tuple[Marked, int]]:
    """A long row gives only a few pieces, those with slots first. One enormous span teaches nothing."""
    pieces = [piece for piece in _short_pieces(row, by_letter) if piece[1] <= _LONGEST_PIECE]
    if len(pieces) <= _MAX_PIECES_A_ROW:
        return pieces
    marked = _rare_first([piece for piece in pieces if piece[0].marks])[: 2 * _MAX_PIECES_A_ROW]
    return marked + [piece for piece in pieces if not piece[0].marks][: _MAX_PIECES_A_ROW // 2]


def _short_pieces(row: Marked, by_letter: bool) -> Iterator[tuple[Marked, int]]:
    """Each with its number of units. No cut falls inside a slot."""
    units = cut(row.text, by_letter)
    if len(units) <= _LONGEST_ROW:
        yield row, len(units)
        return
    start = end = size = first_mark = next_mark = 0
    for unit in units:
        end, size = end + len(unit), size + 1
        while next_mark < len(row.marks) and row.marks[next_mark].end <= end:
            next_mark += 1
        in_slot = next_mark < len(row.marks) and row.marks[next_mark].start < end
        if end == len(row.text) or (size >= _LONGEST_ROW and not in_slot):
            start += row.text[start] == " "
            marks = tuple(
                mark._replace(start=mark.start - start, end=mark.end - start)
                for mark in row.marks[first_mark:next_mark]
            )
            yield replace(row, text=row.text[start:end], marks=marks), size
            start, size, first_mark = end, 0, next_mark


def _rare_first(pieces: list[tuple[Marked, int]]) -> list[tuple[Marked, int]]:
    """Any prefix holds each label of slot under each intent about as often as it can."""
    seen: Counter[tuple[tuple[int, ...], int]] = Counter()

    def turn(piece: tuple[Marked, int]) -> int:
        row = piece[0]
        keys = {(row.intents, mark.label) for mark in row.marks} or {(row.intents, -1)}
        seen.update(keys)
        return min(seen[key] for key in keys)

    return sorted(pieces, key=turn)
