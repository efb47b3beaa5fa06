"""Reads one live text, chunk by chunk, until the model has decided."""

from collections.abc import Callable, Iterable
from typing import Protocol, runtime_checkable

from meant.core.errors import DataError, UsageError
from meant.core.limits import MAX_TEXT_CHARACTERS
from meant.core.prediction import Prediction
from meant.core.text import is_blank
from meant.runtime.predictor import Request, Scores
from meant.runtime.text.segments import Cutter, Piece


class Reading(Protocol):
    """One text on its way through a predictor. Its Scores are for that one text."""

    def take(self, piece: Piece) -> Scores | None:
        """Reads the next piece. Returns the scores once decided, and is then called no more."""

    def finish(self, length: int) -> Scores:
        """The text, of `length` characters and at least one piece, has ended with no decision."""


@runtime_checkable
class EarlyPredictor(Protocol):
    """A predictor that can stop early. Its `score` must give what a Reading of the same pieces gives."""

    def cutter(self) -> Cutter:
        """A new Cutter, which cuts as this predictor reads."""

    def start_reading(self, request: Request) -> Reading | None:
        """None if this one was not fitted to stop early."""


class Reader:
    """Its answer is that of `predict(text, early=True)`, whatever the chunks; `text` is what was fed."""

    def __init__(
        self, reading: Reading, cutter: Cutter, decide: Callable[[str, Scores | None], Prediction]
    ) -> None:
        """`decide` answers a text from its scores, or from None if it is blank."""
        self._reading, self._cutter, self._decide = reading, cutter, decide
        self._chunks: list[str] = []
        self._length = 0
        self._decision: Prediction | None = None
        self._finished = False

    def feed(self, chunk: str) -> Prediction | None:
        """None until the decision is made. From then on it returns that decision, and reads nothing."""
        if self._finished:
            raise UsageError("This text is finished. Call model.reader() again for the next one.")
        if self._decision is None:
            self._check(chunk)
            self._chunks.append(chunk)
            self._length += len(chunk)
            self._read(self._cutter.feed(chunk))
        return self._decision

    def finish(self) -> Prediction:
        """Ends the text, and returns the answer whether or not a decision came before."""
        self._finished = True
        if self._decision is None:
            self._read(self._cutter.finish())
        if self._decision is None:
            text = "".join(self._chunks)
            self._decision = self._decide(
                text, None if is_blank(text) else self._reading.finish(self._length)
            )
        return self._decision

    def _check(self, chunk: str) -> None:
        if not isinstance(chunk, str):
            raise DataError(f"A chunk must be a string, and {chunk!r:.40} is a {type(chunk).__name__}.")
        if self._length + len(chunk) > MAX_TEXT_CHARACTERS:
            raise DataError(
                f"This chunk takes the text past the limit of {MAX_TEXT_CHARACTERS:,} characters. "
                "Call finish() for the answer so far, and start a new reader."
            )

    def _read(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            if scores := self._reading.take(piece):
                self._decision = self._decide("".join(self._chunks), scores)
                return
