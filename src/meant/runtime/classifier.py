"""The usual predictor: an encoder with a head, n-grams, or the sum of both."""

from collections.abc import Sequence
from dataclasses import dataclass

from meant.core.arrays import Floats
from meant.core.text import canonical
from meant.runtime.calibration import Calibration
from meant.runtime.encoder import Encoded, Encoder, TextEncoder
from meant.runtime.heads import Head
from meant.runtime.ngrams import NgramScorer
from meant.runtime.predictor import Predictor, Request, Scores
from meant.runtime.scope import ScopeRule
from meant.runtime.tagger import Tagger
from meant.runtime.tokenizing import with_offsets


@dataclass(eq=False, repr=False)
class Classifier(Predictor, kind="classifier"):
    intent_count: int
    calibration: Calibration
    scope_rule: ScopeRule
    encoder: TextEncoder | None = None
    head: Head | None = None
    ngrams: NgramScorer | None = None
    tagger: Tagger | None = None

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        tagger = self.tagger if request.slots else None
        read = [canonical(text) for text in texts]
        if not (tagger and isinstance(self.encoder, Encoder)):
            encoded = self.encode(read)
            return self.judge(self.columns(read, encoded), encoded, request)

        tokens = with_offsets(self.encoder.tokenizer, read)
        encoded = self.encoder.read_tokens(read, [each.ids for each in tokens], tagger.layers)
        scores = self.judge(self.columns(read, encoded), encoded, request)
        scores.slots = tagger.tag(texts, read, tokens, encoded.states, scores.probabilities)
        return scores

    def encode(self, read: Sequence[str]) -> Encoded | None:
        return self.encoder.read(read) if self.encoder else None

    def columns(self, read: Sequence[str], encoded: Encoded | None) -> Floats:
        """The raw scores of texts in `canonical` form."""
        dense = [self.head.scores(encoded)] if self.head and encoded else []
        first, *others = dense + ([self.ngrams.scores(read)] if self.ngrams else [])
        return sum(others, first)

    def judge(self, columns: Floats, encoded: Encoded | None, request: Request) -> Scores:
        scores = request.narrow(columns[:, : self.intent_count])
        scope = self.scope_rule.scope(scores, columns[:, self.intent_count :], encoded)
        return Scores(self.calibration.probabilities(scores), scope)
