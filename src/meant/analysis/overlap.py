"""Tells which texts a model was trained on, from what the model holds anyway."""

from collections.abc import Sequence

import numpy as np

from meant.core.arrays import Bools, Floats
from meant.core.batches import batches
from meant.core.dataset import Example
from meant.core.progress import log
from meant.core.text import canonical, counted
from meant.runtime.classifying.blocks import EncoderBlock, NgramBlock
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.heads import GraphHead
from meant.runtime.encoding.session import in_blocks, open_session
from meant.runtime.model import Model

_SAME_TEXT = 0.98  # the kernel is 1 between a text and itself, but for the rounding to int8
_TEXTS_A_RUN = 256
_MAX_CHECKED = 5_000
_NOTABLE_SHARE = 0.03  # any test set shares a few short texts with the training data
_NOTABLE_SHARE_BY_NGRAMS = 0.2


def trained_on(model: Model, texts: Sequence[str]) -> Bools | None:
    """For each text, whether it is one of the model's training examples. None if the model cannot tell.

    A kernel head keeps each example's vector as a centre; past 16,000 examples, only those of a sample.
    An unlabelled text that training gave a pseudo-label is a centre too.
    A model of n-grams alone tells by knowing every n-gram of the text, which an unseen text seldom shares.
    """
    normalized = [canonical(text) for text in texts]
    if not (normalized and model.summary.examples):
        return np.zeros(len(normalized), bool)
    for block in model.predictor.parts(EncoderBlock):
        if block.encoder is model.encoder and isinstance(block.head, GraphHead):
            return _at_a_centre(model, block.head, normalized)
    classifier = next(model.predictor.parts(Classifier), None)
    if model.encoder is None and classifier and isinstance(only := classifier.blocks[0], NgramBlock):
        return np.concatenate([_known_share(only, batch) > 1 - 1e-4 for batch in batches(normalized, len)])
    return None


def count_trained_on(model: Model, examples: Sequence[Example], called: str) -> int | None:
    """How many of the examples the model was trained on, with a warning if that is enough to matter."""
    step = len(examples) // _MAX_CHECKED + 1
    if (seen := trained_on(model, [example.text for example in examples[::step]])) is None:
        return None
    count = round(seen.mean() * len(examples))
    if is_notable(model, seen.mean()):
        log.warning(
            "%s was trained on %s of these %s, so its figures are too high. Evaluate on other texts.",
            called,
            "all" if seen.all() else f"{'about ' if step > 1 or not model.encoder else ''}{count:,}",
            counted(len(examples), "row"),
        )
    return count


def is_notable(model: Model, share: float) -> bool:
    """Whether having been trained on this share of some rows is enough to flatter a model's figures."""
    return bool(share >= (_NOTABLE_SHARE if model.encoder else _NOTABLE_SHARE_BY_NGRAMS))


def _at_a_centre(model: Model, head: GraphHead, texts: Sequence[str]) -> Bools | None:
    import onnx

    graph = onnx.load_model_from_string(head.graph.data)
    if not (kernel := next((node.output[0] for node in graph.graph.node if node.op_type == "Exp"), None)):
        return None
    graph.graph.output.append(onnx.helper.make_tensor_value_info(kernel, onnx.TensorProto.FLOAT, None))
    session = open_session(graph.SerializeToString())
    vectors = model.embed(texts)

    def nearest(rows: slice) -> Floats:
        return session.run([kernel], {"vectors": vectors[rows]})[0].max(axis=1)

    return in_blocks(nearest, len(texts), _TEXTS_A_RUN) > _SAME_TEXT


def _known_share(block: NgramBlock, texts: Sequence[str]) -> Floats:
    """The share of each text's squared TF-IDF length that lies in the buckets which training kept."""
    values, _, bounds = block.ngrams.vectorize(texts)
    owners = np.arange(len(texts)).repeat(np.diff(bounds))
    return np.bincount(owners, values**2, len(texts)).astype(np.float32)
