"""Reads texts piece by piece, and stops on each once every question has its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from meant.core.arrays import Floats, softmax
from meant.core.prediction import Evidence
from meant.runtime.classifying.calibration import Calibration
from meant.runtime.jumper.network import WAIT, Network
from meant.runtime.jumper.rationale import rationale
from meant.runtime.predictor import Predictor, Request, Scores
from meant.runtime.text.segments import Cutter, Piece, cut

_TEXTS_AT_ONCE = 32  # enough for full speed, and their responses stay in the cache


@dataclass(eq=False, repr=False)
class Jumper(Predictor, kind="jumper"):
    network: Network
    intents: int
    """How many there are. If any, the intent is the network's first question."""
    questions: dict[str, list[str]]
    """Its other questions, in order, each with its values."""
    most_words: int
    calibration: Calibration | None

    always_early: ClassVar[bool] = True

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        return self.read(texts, request).scores()

    def read(self, texts: Sequence[str], request: Request) -> "Readings":
        readings = Readings(self, request, len(texts))
        unread = [cut(text, most_words=self.most_words) for text in texts]
        waiting = list(range(len(texts)))
        while waiting:
            pieces = {}
            for row in waiting:
                if span := next(unread[row], None):
                    pieces[row] = Piece(*span, texts[row][span[0] : span[1]])
                else:
                    readings.read[row] = len(texts[row])
            rows, waiting = list(pieces), []
            for first in range(0, len(rows), _TEXTS_AT_ONCE):
                some = rows[first : first + _TEXTS_AT_ONCE]
                waiting += readings.advance(some, [pieces[row] for row in some])
        return readings

    def cutter(self) -> Cutter:
        return Cutter(most_words=self.most_words)

    def start_reading(self, request: Request) -> "Readings":
        return Readings(self, request, 1)


class Readings:
    """How far each of several texts has come. With one text, it is the Reading of a live one."""

    def __init__(self, jumper: Jumper, request: Request, count: int) -> None:
        self._jumper, self._request = jumper, request
        network = jumper.network
        self._states = np.zeros((count, network.units), np.float32)
        self._features = np.zeros((count, network.features), np.float32)
        self._decisions = np.full((count, len(network.policy_bias)), WAIT)
        self._evidence: list[dict[int, Evidence]] = [{} for _ in range(count)]
        self.logits = np.zeros((count, jumper.intents), np.float32)
        """The intents' logits at the jump, or else at the last piece read."""
        self.read = [0] * count

    def advance(self, rows: list[int], pieces: list[Piece]) -> list[int]:
        """Reads one more piece of each of `rows`, and returns those that have a question still open."""
        network, intents = self._jumper.network, self._jumper.intents
        ids, spans = zip(*(network.words.tokenize(piece.text) for piece in pieces), strict=True)
        responses = network.responses(ids)
        features = network.pool(responses)
        decisions = self._decisions[rows]
        step = network.step(features, self._states[rows], decisions)
        open_questions = decisions == WAIT
        if intents:
            logits = step.logits[:, 0, 1 : 1 + intents]
            self.logits[rows] = np.where(open_questions[:, :1], logits, self.logits[rows])
            logits[:] = self._request.take(rows).narrow(logits)
        decisions = np.where(open_questions, step.logits.argmax(axis=2), decisions)

        # A feature that is silent in this piece has no word to point at.
        novelty = (features - self._features[rows]) ** 2 * (features > 0)
        for at, question in np.argwhere(open_questions & (decisions != WAIT)).tolist():
            importance = network.slope(step, at, question, decisions[at, question]) * novelty[at]
            words = rationale(pieces[at], spans[at], responses[at], importance, network.widths)
            self._evidence[rows[at]][question] = Evidence(pieces[at].start, pieces[at].end, words)
        self._states[rows], self._features[rows], self._decisions[rows] = step.state, features, decisions
        for row, piece in zip(rows, pieces, strict=True):
            self.read[row] = piece.end
        return np.compress((decisions == WAIT).any(axis=1), rows).tolist()

    def take(self, piece: Piece) -> Scores | None:
        return None if self.advance([0], [piece]) else self.scores()

    def finish(self, length: int) -> Scores:
        self.read[0] = length
        return self.scores()

    def scope(self) -> Floats:
        """The best intent's share of the policy, less 2 where there was no jump: that is under 0."""
        if not self._jumper.intents:
            return np.zeros(len(self.read))
        return self._request.narrow(softmax(self.logits)).max(axis=1) - 2 * (self._decisions[:, 0] == WAIT)

    def scores(self) -> Scores:
        jumper = self._jumper
        probabilities = jumper.calibration.probabilities(self.logits) if jumper.calibration else self.logits
        numbered = list(enumerate(jumper.questions, bool(jumper.intents)))
        labels = [
            {name: jumper.questions[name][row[at] - 1] if row[at] != WAIT else None for at, name in numbered}
            for row in self._decisions.tolist()
        ]
        evidence = []
        for jumps in self._evidence:
            main = jumps.get(0) if jumper.intents else next(reversed(jumps.values()), None)
            others = {name: jumps[at] for at, name in numbered if at in jumps}
            evidence.append(replace(main, questions=others) if main and others else main)
        members: dict[str, list[Any]] = {"read": self.read, "evidence": evidence}
        return Scores(probabilities, self.scope(), members | ({"labels": labels} if numbered else {}))
