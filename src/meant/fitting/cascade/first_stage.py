"""A cascade's first stage: a kernel head on a linear guess at the text's vector from its word average."""

from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.fitting.encoders.checkpoint import Affine
from meant.fitting.encoders.writer import GraphWriter
from meant.fitting.kernel.ridge import Kernel, Points, solve_exactly
from meant.fitting.kernel.solver import finished_head, kernel_scores
from meant.fitting.validation.grouping import Arranged
from meant.fitting.validation.held_out import HeldOut
from meant.runtime.classifying.blocks import EncoderBlock
from meant.runtime.classifying.calibration import SingleLabel
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.classifying.scope import TopScore
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.encoding.word_average import WordAverage

USUAL_SCALE = 9.0

_KERNEL = Kernel(sharpness=2.5, ngram_weight=0, ridge=0.15)
_GUESS_RIDGE = 0.3
_GUESS_WIDTH = 256  # a narrower guess is quicker to score


class FirstStage(NamedTuple):
    classifier: Classifier
    held_out: HeldOut
    strangers: HeldOut


def fit_first_stage(encoder: Encoder, arranged: Arranged, vectors: Floats) -> FirstStage:
    """`vectors` are the encoder's, of the arranged rows."""
    rows, average = arranged.rows, WordAverage(encoder)
    guess, guessed = _fit_guess(average.vectors(rows.texts), vectors)
    solution = solve_exactly(
        _KERNEL, Points(guessed), rows.targets.toarray(), rows.looseness, arranged.intents, arranged.twins
    )
    writer = GraphWriter()
    (centred,) = writer.linears("vectors", [guess])
    unit = writer.node("LpNormalization", centred)
    head = finished_head(writer, kernel_scores(writer, unit, guessed, solution.weights, _KERNEL.sharpness))
    return FirstStage(
        Classifier(
            rows.targets.shape[1] - 1, SingleLabel(USUAL_SCALE), TopScore(), [EncoderBlock(average, head)]
        ),
        arranged.held_out(solution.held_out, solution.tested),
        arranged.strangers(solution.group_held_out),
    )


def _fit_guess(averages: Floats, vectors: Floats) -> tuple[Affine, Floats]:
    """Ridge regression to the vectors' main directions, and each row's unit guess by the other rows.

    A row's own vector would flatter its guess, as it cannot a new text's.
    """
    mean = averages.mean(axis=0)
    inputs, outputs = averages - mean, vectors - vectors.mean(axis=0)
    outputs = outputs @ np.linalg.eigh(outputs.T @ outputs).eigenvectors[:, -_GUESS_WIDTH:]
    normal = inputs.T @ inputs + _GUESS_RIDGE * np.eye(len(mean), dtype=np.float32)
    spread = inputs @ np.linalg.inv(normal)
    weights = spread.T @ outputs
    leverage = np.einsum("ij,ij->i", spread, inputs)[:, None]
    return Affine(weights.T, -mean @ weights), unit_rows(inputs @ weights - leverage * outputs)
