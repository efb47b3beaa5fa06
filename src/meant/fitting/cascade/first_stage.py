"""A cascade's first stage: a kernel head on a linear map from the word average to the text's vector."""

from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.writer import GraphWriter
from meant.fitting.hyperparameters import Hyperparameters
from meant.fitting.kernel.ridge import Kernel, Points, solve_exactly
from meant.fitting.kernel.solver import finished_head, kernel_scores
from meant.fitting.validation.grouping import SortedRows
from meant.fitting.validation.held_out import HeldOut
from meant.runtime.classifying.blocks import EncoderBlock
from meant.runtime.classifying.calibration import SingleLabel
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.scope import TopScore
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.encoding.word_average import WordAverage

_MAP_RIDGE = 0.3
_MAP_WIDTH = 256  # a narrower output is quicker to score


class FirstStage(NamedTuple):
    classifier: Classifier
    held_out: HeldOut
    class_held_out: HeldOut


def fit_first_stage(
    encoder: Encoder, ordered: SortedRows, vectors: Floats, hyper: Hyperparameters
) -> FirstStage:
    """`vectors` are the encoder's, of the sorted rows."""
    rows, average = ordered.rows, WordAverage(encoder)
    linear_map, mapped = _fit_map(average.vectors(rows.texts), vectors)
    kernel = Kernel(hyper.gamma, ngram_weight=0, ridge=hyper.first_stage_ridge)
    solution = solve_exactly(
        kernel, Points(mapped), rows.targets.toarray(), rows.sample_weight, ordered.classes, ordered.groups
    )
    writer = GraphWriter()
    (centred,) = writer.linears("vectors", [linear_map])
    unit = writer.node("LpNormalization", centred)
    head = finished_head(writer, kernel_scores(writer, unit, mapped, solution.weights, kernel.gamma))
    return FirstStage(
        Classifier(
            rows.targets.shape[1] - 1,
            SingleLabel(hyper.first_stage_logit_scale),
            TopScore(),
            [EncoderBlock(average, head)],
        ),
        ordered.held_out(solution.held_out, solution.tested),
        ordered.class_held_out(solution.class_held_out),
    )


def _fit_map(averages: Floats, vectors: Floats) -> tuple[Affine, Floats]:
    """Ridge regression to the vectors' main directions, and each row's leave-one-out output.

    A row's own vector would make its output better than a new text's can be.
    """
    mean = averages.mean(axis=0)
    inputs, outputs = averages - mean, vectors - vectors.mean(axis=0)
    outputs = outputs @ np.linalg.eigh(outputs.T @ outputs).eigenvectors[:, -_MAP_WIDTH:]
    normal = inputs.T @ inputs + _MAP_RIDGE * np.eye(len(mean), dtype=np.float32)
    spread = inputs @ np.linalg.inv(normal)
    weights = spread.T @ outputs
    leverage = np.einsum("ij,ij->i", spread, inputs)[:, None]
    return Affine(weights.T, -mean @ weights), unit_rows(inputs @ weights - leverage * outputs)
