"""Finds the several requests in one text, by cutting it where each part stands as a request alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from meant.core.arrays import Floats
from meant.core.prediction import Prediction, SubRequest
from meant.runtime.deciding.decider import Decider
from meant.runtime.deciding.refiner import Answer
from meant.runtime.deciding.rescorer import score_variants
from meant.runtime.messages.chatter import Pleasantries
from meant.runtime.messages.words import MAX_CHARACTERS, WORD, Span, has_words
from meant.runtime.predictor import Request, Score, Scores
from meant.runtime.storage.part import Part

_CONJUNCTIONS = (
    r"and then|and also|and after that|after that|as well as|and|then|also|plus|but|"
    r"y luego|y también|y|und dann|und|dann|et puis|et|puis|e poi|e depois|e|en dan|и|затем"
)
_JOINT = re.compile(
    rf"(?:(?<![,;.!?])[,;.!?]++(?:\s++|$)|\n\s*+|[，。；！？]|(?<!\s)\s++(?=(?:{_CONJUNCTIONS}|&)\s))"
    rf"(?P<conjunction>(?:(?:{_CONJUNCTIONS}|&),?\s++){{1,3}}|然后|还有)?|(?P<unspaced>然后|并且)",
    re.IGNORECASE,
)
_MAX_PIECES = 40
_MAX_PIECES_A_REQUEST = 4
_MIN_UNKNOWN_WORDS = 3
_REFUSAL_GAIN = 0.6


def pieces(text: str) -> tuple[list[Span], list[bool]]:
    """The stretches between conjunctions and punctuation, and whether a conjunction precedes each."""
    spans: list[Span] = []
    joined, start, follows = [], len(text) - len(text.lstrip()), False
    for joint in _JOINT.finditer(text):
        if len(spans) == _MAX_PIECES - 1:
            break
        if has_words(text[start : joint.start()]) and has_words(text[joint.end() : joint.end() + 40]):
            spans.append((start, len(text[: joint.start()].rstrip())))
            joined.append(follows)
            start, follows = joint.end(), bool(joint["conjunction"] or joint["unspaced"])
    return [*spans, (start, len(text.rstrip().rstrip(",")))], [*joined, follows]


@dataclass
class Splitter(Part, kind="splitter"):
    """Chooses the cuts by dynamic programming over the scores of every run of pieces."""

    pleasantries: Pleasantries | None = None
    """A greeting or thanks beside a request is no request of its own."""
    request_cost: float = 0.25
    """What each request must earn. A typical, confident request earns 1."""
    punctuation_cost: float = 0.15
    """Added for a cut with no conjunction."""
    unknown_cost: float = 0.2
    """How much better the rest must score for a part to count as a request that is out of scope."""

    def cuts(
        self, texts: Sequence[str], request: Request, score: Score, decider: Decider
    ) -> list[list[Span]]:
        """The span of each request in each text."""
        parted = [pieces(self._without_pleasantries(text)) for text in texts]
        runs = [(row, *run) for row, (spans, _) in enumerate(parted) for run in _runs(len(spans))]
        gains: dict[tuple[int, int, int], float] = {}
        if runs:
            parts = [
                texts[row][parted[row][0][first][0] : parted[row][0][after - 1][1]]
                for row, first, after in runs
            ]
            scores = score_variants(score, parts, [row for row, _, _ in runs], request)
            gains = dict(zip(runs, self._gains(scores, decider).tolist(), strict=True))
        return [self._best_cuts(row, texts[row], *each, gains) for row, each in enumerate(parted)]

    def _without_pleasantries(self, text: str) -> str:
        if self.pleasantries and len(text) <= MAX_CHARACTERS and _JOINT.search(text):
            plain = self.pleasantries.without(text)
            return plain if has_words(plain) else text
        return text

    def _gains(self, scores: Scores, decider: Decider) -> Floats:
        low, median = decider.threshold(0.01), decider.threshold(0.5)
        typicality = (scores.scope - low) / (median - low) if median > low else scores.scope
        gains = np.clip(typicality, 0, 1) * scores.probabilities.max(axis=1)
        return np.where(np.isfinite(scores.scope), gains, _REFUSAL_GAIN) - self.request_cost

    def _best_cuts(
        self,
        row: int,
        text: str,
        spans: list[Span],
        joined: list[bool],
        gains: dict[tuple[int, int, int], float],
    ) -> list[Span]:
        best: dict[int, tuple[float, list[Span]]] = {0: (0.0, [])}
        for first, after in sorted(_runs(len(spans)), key=lambda run: run[1]):
            start, end = spans[first][0], spans[after - 1][1]
            gain = gains[row, first, after] - (self.punctuation_cost if first and not joined[first] else 0)
            is_joined = joined[first] if first else after < len(spans) and joined[after]
            if is_joined and len(WORD.findall(text, start, end)) >= _MIN_UNKNOWN_WORDS:
                gain = max(gain, -self.unknown_cost)
            if after not in best or best[first][0] + gain > best[after][0]:
                best[after] = best[first][0] + gain, [*best[first][1], (start, end)]
        return best[len(spans)][1] if len(spans) > 1 else spans


def _runs(count: int) -> Iterator[tuple[int, int]]:
    """Each run of pieces that could be one request, the whole text among them. None for a single piece."""
    if count > 1:
        yield 0, count
        for first in range(count):
            ends = range(first + 1, min(first + _MAX_PIECES_A_REQUEST, count) + 1)
            yield from ((first, after) for after in ends if after - first < count)


def for_parts(request: Request, decider: Decider) -> Request:
    """The request for a text's parts. Each may be rejected, so each gets half of the text's share."""
    quantiles, threshold = decider.scope_quantiles, request.threshold
    if quantiles[0] < threshold < quantiles[-1]:
        threshold = decider.threshold(
            float(np.interp(threshold, quantiles, np.linspace(0, 0.5, len(quantiles))))
        )
    return replace(request, early=False, threshold=threshold)


def add_requests(
    predictions: Sequence[Prediction], cuts: Sequence[list[Span]], request: Request, answer: Answer
) -> None:
    """Answers each span alone, and lists the answers in `requests` with the whole text's offsets."""
    parts = [(row, span) for row, spans in enumerate(cuts) if len(spans) > 1 for span in spans]
    texts = [predictions[row].text[start:end] for row, (start, end) in parts]
    found: dict[int, list[SubRequest]] = {}
    for (row, (start, end)), part in zip(
        parts, answer(texts, request.take([row for row, _ in parts])), strict=True
    ):
        slots = [replace(slot, start=slot.start + start, end=slot.end + start) for slot in part.slots]
        new, earlier = (
            SubRequest(start, end, part.intent, part.confidence, slots, part.negated),
            found.setdefault(row, []),
        )
        if earlier and _continues(earlier[-1], new):
            earlier[-1].end, earlier[-1].slots = end, earlier[-1].slots + slots
        else:
            earlier.append(new)
    for row, whole in enumerate(predictions):
        whole.requests = found.get(row, [])
        if len(whole.requests) < 2:
            start, end = cuts[row][0][0], cuts[row][-1][1]
            whole.requests = [
                SubRequest(start, end, whole.intent, whole.confidence, whole.slots, whole.negated)
            ]


def _continues(earlier: SubRequest, later: SubRequest) -> bool:
    """Whether a part says the same again. One that fills a slot anew is a request of its own."""
    refilled = {slot.name for slot in earlier.slots} & {slot.name for slot in later.slots}
    return (earlier.intent, earlier.negated) == (later.intent, later.negated) and not refilled
