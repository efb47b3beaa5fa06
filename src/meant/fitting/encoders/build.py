"""Turns a checkpoint, from the hub or fine-tuned, into an int8 Encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from meant.core.arrays import Floats, Ints, unit_rows
from meant.core.progress import log
from meant.fitting.encoders.checkpoint import Checkpoint
from meant.fitting.encoders.conventions import Conventions
from meant.fitting.encoders.graph import build_graph, linear_inputs
from meant.fitting.encoders.quantize import Range, quantize_rows
from meant.fitting.encoders.sentences import calibration_sentences, ordinary_sentences
from meant.fitting.encoders.writer import measure_ranges
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.encoding.six_bits import SixBitRows
from meant.runtime.storage.part import File
from meant.runtime.text import unigram

_MIN_AGREEMENT = 0.99
_MIN_AGREEMENT_ALL_INT8 = 0.995  # higher, since the next choice is still mostly int8
_LARGE_VOCABULARY = 100_000  # tokens; such a table is most of a model's size, and of its time to open


def build_encoder(
    checkpoint: Checkpoint, conventions: Conventions, texts: Sequence[str] = (), depth: int | None = None
) -> Encoder:
    """Scales are measured on built-in sentences and on `texts`. `depth` cuts the graph after that layer."""

    def graph(ranges: Mapping[str, Range]) -> File:
        return File(".onnx", build_graph(checkpoint, ranges))

    checkpoint = replace(
        checkpoint, layers=checkpoint.layers[:depth], positions=checkpoint.positions[: conventions.max_tokens]
    )
    is_large = len(checkpoint.words) >= _LARGE_VOCABULARY
    tokenizer_file = conventions.tokenizer_file
    words, word_scales = _quantize_words(checkpoint.words, is_large)
    exact = Encoder(
        name=conventions.name,
        tokenizer_file=unigram.compact(tokenizer_file) if is_large else tokenizer_file,
        words=words,
        word_scales=word_scales,
        positions=checkpoint.positions,
        graph=graph({}),
        depth=len(checkpoint.layers),
        opening=conventions.opening,
        closing=conventions.closing,
        pooling=conventions.pooling,
        first_pooled=conventions.first_pooled,
        projections=conventions.projections,
    )
    sentences = ordinary_sentences()
    measured = [*sentences, *calibration_sentences(), *texts]
    sequences = [ids[: exact.window] for ids in exact.tokenize(measured)]
    samples = ({"embedded": exact.embed([ids])} for ids in sequences)
    ranges = measure_ranges(exact.graph.data, linear_inputs(exact.depth), samples)
    expected = exact.encode(sequences).pooled
    exact.baseline = _mean_cosine(expected[: len(sentences)])
    # The input of a layer's last product has the largest outliers, so it is the first to stay in fp32.
    even = {name: seen for name, seen in ranges.items() if not name.endswith(".active")}
    for attempt, min_agreement in ((ranges, _MIN_AGREEMENT_ALL_INT8), (even, _MIN_AGREEMENT)):
        encoder = replace(exact, graph=graph(attempt))
        if _agreement(encoder.encode(sequences).pooled, expected) >= min_agreement:
            return encoder
    log.info("%s runs in fp32, because int8 would change its vectors too much.", conventions.name)
    return exact


def _quantize_words(words: Floats, is_large: bool) -> tuple[Ints | SixBitRows, Floats]:
    return SixBitRows.quantize(words) if is_large and words.shape[1] % 4 == 0 else quantize_rows(words)


def _agreement(vectors: Floats, expected: Floats) -> float:
    """Like a mean cosine, but about the texts' centre: some encoders put every text in one narrow cone."""
    spread = ((expected - expected.mean(axis=0)) ** 2).sum()
    return float(1 - ((vectors - expected) ** 2).sum() / (2 * spread))


def _mean_cosine(vectors: Floats) -> float:
    units = unit_rows(vectors)
    return float((units @ units.T)[np.triu_indices(len(units), 1)].mean())
