"""Zero-shot by entailment: the intent is the one whose hypothesis the text entails best."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from meant.core.arrays import Floats, Ints, softmax
from meant.core.text import canonical, readable
from meant.runtime.costly import CostlyPredictor, Pace
from meant.runtime.nli.cross_encoder import CrossEncoder
from meant.runtime.predictor import Predictor, Request, Scores

_TEXTS_A_PIECE = 32  # enough to fill both batches and cores; an interrupt loses a second or two


@dataclass(eq=False, repr=False)
class Entailment(CostlyPredictor, kind="entailment"):
    cross_encoder: CrossEncoder
    hypotheses: list[str]
    """One for each intent."""
    guide: Predictor
    """A quick model of the same intents. It picks the shortlist, and says what is out of scope."""
    shortlist: int
    weight: float | None
    """Of an entailment logit, beside the guide's log probability. None ranks by entailment alone."""

    def __post_init__(self) -> None:
        self._claims = [self.cross_encoder.tokenizer.claim(each) for each in self.hypotheses]

    @property
    def pace(self) -> Pace:
        return Pace(_TEXTS_A_PIECE, 1)

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        guided = self.guide.score(texts, replace(request, early=False, slots=False))
        logits = request.narrow(np.log(np.maximum(guided.probabilities, 1e-9)))
        allowed = len(self.hypotheses) if request.allowed is None else int(request.allowed.sum(axis=1).max())
        shortlists = np.argsort(-logits, axis=1, kind="stable")[:, : min(self.shortlist, allowed)]
        entailed, read = self._entailed(texts, shortlists)
        listed = np.arange(len(texts))[:, None], shortlists
        if self.weight is None:
            logits[listed] = entailed
        else:
            is_allowed = request.narrow(np.zeros_like(logits))[listed] == 0
            lowest = entailed.min(axis=1, keepdims=True, where=is_allowed, initial=np.inf)
            logits[listed] += self.weight * (entailed - lowest)
        probabilities = softmax(request.narrow(logits))
        if request.allowed is not None:  # the text may be none of the allowed intents
            probabilities *= 1 - np.minimum((guided.probabilities * ~request.allowed).sum(axis=1), 1)[:, None]
        return Scores(probabilities, guided.scope, {"read": read})

    def _entailed(self, texts: Sequence[str], shortlists: Ints) -> tuple[Floats, list[Any]]:
        """The logit of each pair, and how far each text was read if not to its end."""
        tokenizer = self.cross_encoder.tokenizer
        room = tokenizer.window - max(map(len, self._claims))
        pairs, read = [], []
        for text, shortlist in zip(texts, shortlists, strict=True):
            whole = canonical(text)
            ids, end = tokenizer.head(whole, room)
            pairs += [tokenizer.join(ids, self._claims[intent]) for intent in shortlist]
            read.append(_offset(text, whole[:end]) if end < len(whole) else None)
        return self.cross_encoder.logits(pairs).reshape(shortlists.shape), read


def _offset(text: str, head: str) -> int:
    """Where `head`, a start of the text's canonical form, ends in the text as it was given."""
    *earlier, last = head.split(" ")
    word = next(islice(re.finditer(r"\S+", readable(text)), len(earlier), None))
    return min(word.start() + len(last), word.end())
