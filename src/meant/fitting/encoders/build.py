"""Turns a checkpoint, from the hub or fine-tuned, into an int8 Encoder."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.core.progress import log
from meant.fitting.encoders.checkpoint import Checkpoint
from meant.fitting.encoders.conventions import Conventions
from meant.fitting.encoders.graph import build_graph
from meant.fitting.encoders.quantize import Range, quantize_rows
from meant.fitting.encoders.sentences import ordinary_sentences
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.encoding.session import open_session
from meant.runtime.storage.part import File

_LEAST_AGREEMENT = 0.99


def build_encoder(
    checkpoint: Checkpoint, conventions: Conventions, texts: Sequence[str] = (), depth: int | None = None
) -> Encoder:
    """Scales are measured on built-in sentences and on `texts`. `depth` cuts the graph after that layer."""
    checkpoint = replace(
        checkpoint, layers=checkpoint.layers[:depth], positions=checkpoint.positions[: conventions.max_tokens]
    )
    words, word_scales = quantize_rows(checkpoint.words)
    exact = Encoder(
        name=conventions.name,
        tokenizer_file=conventions.tokenizer_file,
        words=words,
        word_scales=word_scales,
        positions=checkpoint.positions,
        graph=File(".onnx", build_graph(checkpoint)),
        depth=len(checkpoint.layers),
        opening=conventions.opening,
        closing=conventions.closing,
        pooling=conventions.pooling,
    )
    sentences = ordinary_sentences()
    sequences = [ids[: exact.window] for ids in exact.tokenize([*sentences, *texts])]
    ranges, expected = _measure(exact, sequences)
    exact.baseline = _mean_cosine(expected[: len(sentences)])
    # The input of a layer's last product has the wildest outliers, so it is the first to stay in fp32.
    tame = {name: seen for name, seen in ranges.items() if not name.endswith(".active")}
    for attempt in (ranges, tame):
        encoder = replace(exact, graph=File(".onnx", build_graph(checkpoint, attempt)))
        if _agreement(encoder.encode(sequences).pooled, expected) >= _LEAST_AGREEMENT:
            return encoder
    log.info("%s runs in fp32, because int8 would change its vectors too much.", conventions.name)
    return replace(exact, graph=File(".onnx", build_graph(checkpoint, {})))


def _measure(exact: Encoder, sequences: Sequence[list[int]]) -> tuple[dict[str, Range], Floats]:
    """The range of every linear layer's input, and each sequence's vector."""
    session = open_session(exact.graph.data)
    names = [output.name for output in session.get_outputs()]
    seen: dict[str, list[Range]] = {name: [] for name in names}
    vectors = []
    for ids in sequences:
        outputs = dict(zip(names, session.run(names, {"embedded": exact.embed([ids])}), strict=True))
        vectors.append(exact.pool(outputs[f"layer_{exact.depth}"])[0])
        for name, (states,) in outputs.items():
            seen[name].append(Range(states.min(axis=0), states.max(axis=0), states.mean(axis=0)))
    ranges = {}
    for name, each in seen.items():
        lowest, highest, mean = np.stack(each, axis=1)
        ranges[name] = Range(lowest.min(axis=0), highest.max(axis=0), mean.mean(axis=0))
    return ranges, np.stack(vectors)


def _agreement(vectors: Floats, expected: Floats) -> float:
    """Like a mean cosine, but about the texts' centre: some encoders put every text in one narrow cone."""
    spread = ((expected - expected.mean(axis=0)) ** 2).sum()
    return float(1 - ((vectors - expected) ** 2).sum() / (2 * spread))


def _mean_cosine(vectors: Floats) -> float:
    units = unit_rows(vectors)
    return float((units @ units.T)[np.triu_indices(len(units), 1)].mean())
