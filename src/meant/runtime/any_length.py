"""Lets a predictor of short texts read long ones, and stop early."""

from collections.abc import Sequence
from dataclasses import dataclass

from meant.runtime.early import StoppingRule, Tally, read_early
from meant.runtime.passages import score_in_passages
from meant.runtime.pieces import Cutter
from meant.runtime.predictor import Predictor, Request, Scores


@dataclass(eq=False, repr=False)
class AnyLength(Predictor, kind="any-length"):
    inner: Predictor
    longest_whole: int
    """A text with more characters is read in passages."""
    passage_length: int
    stopping: StoppingRule
    multi_label: bool
    finds_slots: bool

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        if request.early:
            return read_early(texts, self.stopping, self.score, self.finds_slots, request)
        long = [number for number, text in enumerate(texts) if len(text) > self.longest_whole]
        if not long:
            return self.inner.score(texts, request)
        short = [number for number, text in enumerate(texts) if len(text) <= self.longest_whole]
        parts = [self.inner.score([texts[number] for number in short], request)] if short else []
        parts += [
            score_in_passages(self.inner, texts[number], self.passage_length, self.multi_label, request)
            for number in long
        ]
        return Scores.joined(parts).take(sorted(range(len(texts)), key=(short + long).__getitem__))

    def check(self) -> Scores | None:
        return self.inner.check()

    def cutter(self) -> Cutter:
        return self.stopping.cutter()

    def start_reading(self, request: Request) -> Tally:
        return Tally(self.stopping, self.score, self.finds_slots, request)
