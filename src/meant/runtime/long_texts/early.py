"""Early decisions for a classifier: evidence adds up piece by piece, until the margin is wide enough."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, margin
from meant.core.prediction import Evidence
from meant.runtime.classifying.calibration import SingleLabel
from meant.runtime.predictor import Request, Score, Scores
from meant.runtime.storage.part import Part
from meant.runtime.text.segments import Cutter, Piece, cut, words

_EVIDENCE_REACH = 3  # pieces to either side, for text with no punctuation


def log_probabilities(probabilities: Floats) -> Floats:
    return np.log(np.maximum(probabilities, 1e-6))


@dataclass
class StoppingRule(Part, kind="stopping-rule"):
    piece_words: int
    min_scope: float
    """A piece with less says nothing about any intent, and is passed over."""
    min_margin: float | None
    """None never stops."""
    calibration: SingleLabel
    """Of the totals at a stop."""
    scope_gain: float = 0.0
    """Added to a piece's scope, which is lower than a whole text's for being short."""

    def cutter(self) -> Cutter:
        return Cutter(most_words=self.piece_words, clauses=False)

    def pieces(self, text: str) -> Iterator[Piece]:
        spans = cut(text, most_words=self.piece_words, clauses=False)
        return (Piece(start, end, text[start:end]) for start, end in spans)


class Scorers(NamedTuple):
    whole: Score
    pieces: Score
    finds_slots: bool


class RunningTotals:
    """One text's reading. With no stop before its end, its answer is that of the whole text."""

    def __init__(self, rule: StoppingRule, scorers: Scorers, request: Request) -> None:
        self._rule, self._scorers = rule, scorers
        self._request = replace(request, early=False)
        self._piece_request = replace(self._request, slots=False)
        self._pieces: list[Piece] = []
        self._totals: Floats | float = 0.0
        self._scope = -np.inf
        # For each intent, the piece that spoke for it most strongly.
        self._support: Floats | float = -np.inf
        self._strongest = np.array(-1)

    def take(self, piece: Piece) -> Scores | None:
        scores = self._scorers.pieces([piece.text], self._piece_request)
        return self.add(piece, scores.probabilities[0], scores.scope[0])

    def add(self, piece: Piece, probabilities: Floats, scope: float) -> Scores | None:
        support = probabilities * (1 + max(scope, 0))
        self._strongest = np.where(support > self._support, len(self._pieces), self._strongest)
        self._support = np.maximum(support, self._support)
        self._pieces.append(piece)
        scope += self._rule.scope_gain
        if self._rule.min_margin is None or scope < self._rule.min_scope:
            return None
        self._totals = totals = self._totals + log_probabilities(probabilities)
        self._scope = max(scope, self._scope)
        if margin(totals) < self._rule.min_margin or self._scope < self._request.threshold:
            return None
        decided = self._rule.calibration.probabilities(totals[None] - totals.max())
        scores = Scores(decided, np.array([self._scope]))
        if self._scorers.finds_slots and self._request.slots:
            only_best = np.arange(len(totals))[None] == self._request.narrow(decided).argmax()
            tagged = self._scorers.whole([self.text_read()], replace(self._request, allowed=only_best))
            scores.members = tagged.members
        return self.concluded(scores, piece.end)

    def finish(self, length: int) -> Scores:
        return self.concluded(self._scorers.whole([self.text_read()], self._request), length)

    def text_read(self) -> str:
        """With blanks between the pieces that keep their offsets, and the breaks that ended them."""
        parts, end, blank = [], 0, " "
        for piece in self._pieces:
            parts.append(blank * (piece.start - end) + piece.text)
            end, blank = piece.end, " " if self._runs_on(piece) else "\n"
        return "".join(parts)

    def concluded(self, scores: Scores, read: int) -> Scores:
        answered = scores.scope[0] >= self._request.threshold
        best = self._request.narrow(scores.probabilities).argmax()
        evidence = self._sentence(self._strongest[best]) if answered else None
        return replace(scores, members=scores.members | {"read": [read], "evidence": [evidence]})

    def _sentence(self, position: int) -> Evidence:
        """As much as was read of the sentence that holds a piece."""
        first = last = position
        while first > max(0, position - _EVIDENCE_REACH) and self._runs_on(self._pieces[first - 1]):
            first -= 1
        while last < min(len(self._pieces) - 1, position + _EVIDENCE_REACH) and self._runs_on(
            self._pieces[last]
        ):
            last += 1
        return Evidence(self._pieces[first].start, self._pieces[last].end)

    def _runs_on(self, piece: Piece) -> bool:
        """Whether only the limit on words ended it: with room, it would take one more."""
        _, end = next(cut(f"{piece.text} a", most_words=self._rule.piece_words + 1, clauses=False))
        return end > len(piece.text) and len(list(words(piece.text))) == self._rule.piece_words


def read_early(texts: Sequence[str], rule: StoppingRule, scorers: Scorers, request: Request) -> Scores:
    """Many readings in step, so that their pieces are scored in batches."""
    readings = [RunningTotals(rule, scorers, request.take([row])) for row in range(len(texts))]
    unread = {number: rule.pieces(text) for number, text in enumerate(texts)}
    results: dict[int, Scores] = {}
    rounds = 0
    while unread:
        # A text that is still open after many rounds takes several pieces at once.
        taken = [
            (number, piece) for number, pieces in unread.items() for piece in islice(pieces, 1 + rounds // 4)
        ]
        rounds += 1
        if taken:
            of_pieces = replace(request.take([number for number, _ in taken]), early=False, slots=False)
            scores = scorers.pieces([piece.text for _, piece in taken], of_pieces)
            for (number, piece), probabilities, scope in zip(
                taken, scores.probabilities, scores.scope, strict=True
            ):
                if number not in results and (decided := readings[number].add(piece, probabilities, scope)):
                    results[number] = decided
        unread = {number: unread[number] for number, _ in taken if number not in results}

    if ended := [number for number in range(len(texts)) if number not in results]:
        wholes = scorers.whole(
            [readings[number].text_read() for number in ended], replace(request.take(ended), early=False)
        )
        for row, number in enumerate(ended):
            results[number] = readings[number].concluded(wholes.take([row]), len(texts[number]))
    return Scores.joined([results[number] for number in range(len(texts))])
