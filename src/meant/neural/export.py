"""From a backbone to the runtime's int8 Encoder, checked against the torch original."""

from collections.abc import Sequence

from torch import Tensor

from meant.core.arrays import Floats
from meant.core.errors import ModelError
from meant.core.text import canonical
from meant.fitting.augmentation.nonsense import nonsense
from meant.fitting.encoders.build import build_encoder
from meant.neural.backbone import Backbone, to_numpy
from meant.neural.corpus import Corpus
from meant.runtime.encoding.encoder import Encoder

_MEASURED_TEXTS = 96
_PROBED_TEXTS = 32
_PROBED_TOKENS = 64
_MOST_ERROR = 0.15  # of the variance between texts; int8 costs about 0.01


def export_encoder(backbone: Backbone, texts: Sequence[str]) -> Encoder:
    measured = [canonical(text) for text in texts[:: len(texts) // _MEASURED_TEXTS + 1]]
    encoder = build_encoder(backbone.checkpoint(), backbone.conventions, measured)
    corpus = probe(backbone, texts)
    check_export(encoder.encode(corpus.sequences).pooled, corpus.map(backbone.vectors), "vectors")
    return encoder


def probe(backbone: Backbone, texts: Sequence[str]) -> Corpus:
    """Texts to compare the two on. Nonsense is among them, so that they differ even if all mean the same."""
    sample = [*texts[:: -(len(texts) // _PROBED_TEXTS + 1)], *(each.text for each in nonsense()[:4])]
    return Corpus(backbone, sample, _PROBED_TOKENS, keep=False)


def check_export(exported: Floats, original: Tensor, what: str) -> None:
    expected = to_numpy(original)
    error = ((exported - expected) ** 2).mean() / (expected.var(axis=0).mean() + 1e-4)
    if not error <= _MOST_ERROR:
        raise ModelError(
            f"The exported model's {what} differ from the trained one's by {error:.0%} of their variance, "
            "so no model was written. Try a lower learning_rate, or another encoder."
        )
