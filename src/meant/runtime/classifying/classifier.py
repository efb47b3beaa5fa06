"""The usual predictor: the sum of its feature blocks' scores, calibrated."""

from collections.abc import Sequence
from dataclasses import dataclass

from meant.core.arrays import Floats
from meant.core.text import canonical
from meant.runtime.classifying.blocks import Batch, EncoderBlock, FeatureBlock
from meant.runtime.classifying.calibration import Calibration
from meant.runtime.classifying.scope import ScopeRule
from meant.runtime.encoding.encoder import Encoder, TextEncoder
from meant.runtime.predictor import Predictor, Request, Scores
from meant.runtime.slots.contract import Tagger
from meant.runtime.slots.token_budget import MAX_TOKENS, score_within_budget
from meant.runtime.text.tokenizing import with_offsets


@dataclass(eq=False, repr=False)
class Classifier(Predictor, kind="classifier"):
    intent_count: int
    calibration: Calibration
    scope_rule: ScopeRule
    blocks: list[FeatureBlock]
    tagger: Tagger | None = None

    @property
    def encoder(self) -> TextEncoder | None:
        """The first block's encoder, whose pass the tagger shares."""
        return next((block.encoder for block in self.blocks if isinstance(block, EncoderBlock)), None)

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        batch = Batch([canonical(text) for text in texts])
        if not (request.slots and self.tagger and isinstance(encoder := self.encoder, Encoder)):
            return self.calibrate(self.decision_function(batch), request)

        tokens = with_offsets(encoder.tokenizer, batch.texts)
        if sum(counts := [len(each) for each in tokens]) > MAX_TOKENS:
            return score_within_budget(self.score, texts, counts, request)
        encoded = encoder.read_tokens(batch.texts, [each.ids for each in tokens], self.tagger.layers)
        batch.encodings[encoder] = encoded
        scores = self.calibrate(self.decision_function(batch), request)
        probabilities = request.narrow(scores.probabilities)
        scores.members["slots"] = self.tagger.tag(
            texts, batch.texts, tokens, encoded.states, probabilities, request
        )
        return scores

    def decision_function(self, batch: Batch) -> Floats:
        """The raw scores: a column for each intent, and then any that the scope rule reads."""
        first, *others = (block.scores(batch) for block in self.blocks)
        return sum(others, first)

    def calibrate(self, decisions: Floats, request: Request) -> Scores:
        """Probabilities are calibrated over all intents, since a text may be none of the allowed ones."""
        scores, further = decisions[:, : self.intent_count], decisions[:, self.intent_count :]
        scope = self.scope_rule.scope(request.narrow(scores), further)
        return Scores(self.calibration.probabilities(scores), scope)
