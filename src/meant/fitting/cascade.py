"""Fits a quick first stage, and the margins at which its answers may stand for the full model's."""

from itertools import chain

import numpy as np

from meant.core.arrays import Floats
from meant.fitting.held_out import HeldOut
from meant.fitting.job import Fit
from meant.fitting.kernel import KernelFitter
from meant.fitting.kernel_head import KernelSolver, Solved
from meant.fitting.ridge import Kernel
from meant.runtime.cascade import Cascade, plainness
from meant.runtime.classifier import Classifier
from meant.runtime.encoder import Encoder
from meant.runtime.predictor import Predictor
from meant.runtime.word_average import WordAverage

_FEWEST_ROWS = 1500
"""With fewer held-out rows, even no mistake at all would not show a loss to be small."""

_QUICK_KERNEL = Kernel(sharpness=2.0, ngram_weight=0.7, ridge=0.1)
_QUICK_SCALE = 9.0
_REJECT_LEVELS = (0, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3)
_MOST_LOST = 0.001
"""The share of in-scope texts that the full model gets right and the cascade wrong."""
_MOST_LEAKED = 0.005
"""The share of unknown intents' texts that the full model turns away and the cascade answers."""
_ENOUGH_INTENTS = 75  # fewer say less about the unknown ones, and are allowed that much less of a leak
_LEAST_SETTLED = 0.2  # below this the first stage costs about what it saves
_STRANGER_ROWS = 6000
_SAMPLE_TEXTS = 5000
_COMMON = 0.01


def with_first_stage(fit: Fit, fitter: KernelFitter) -> Predictor:
    """A cascade round the fitted classifier or, where the data cannot show one to be safe, that alone."""
    full, solved, rows = fit.predictor, fitter.solved, fitter.solved_rows
    assert isinstance(full, Classifier)
    if len(solved.held_out.scope) < _FEWEST_ROWS or full.intent_count < 2:
        return full
    random = np.random.default_rng(fitter.job.seed)
    sample = rows.take(random.permutation(len(rows))[:_SAMPLE_TEXTS])
    solver = KernelSolver(
        _word_average(fitter.encoder, sample.texts), fitter.solver.ngrams, fitter.job.seed, _QUICK_KERNEL
    )
    quick = solver.solve(rows, with_strangers=True)
    exact_pair = solved, quick
    if solved.strangers is None:  # only the exact solve can leave an intent out
        some = rows.take(random.permutation(len(rows))[:_STRANGER_ROWS])
        exact_pair = fitter.solver.solve(some, with_strangers=True), solver.solve(some, with_strangers=True)

    thresholds = np.array([fit.decider.threshold(level) for level in _REJECT_LEVELS])
    known = plainness(quick.held_out.scores, quick.held_out.scope)
    shares = np.searchsorted(np.sort(solved.held_out.scope), thresholds) / len(known)
    least = np.maximum.accumulate(
        [
            max(
                _losing_little(solved.held_out, quick.held_out, threshold),
                _leaking_little(*exact_pair, share),
            )
            for threshold, share in zip(thresholds, shares, strict=True)
        ]
    )
    worthwhile = (known[:, None] >= least).mean(axis=0) >= _LEAST_SETTLED
    if not worthwhile.any():
        return full
    settled = known >= least[0]
    held_out = quick.held_out
    quick.classifier.calibration = HeldOut(
        held_out.scores[settled], held_out.scope[settled], held_out.targets[settled]
    ).calibration(_QUICK_SCALE)
    return Cascade(quick.classifier, full, np.maximum(thresholds, -1e30)[worthwhile], least[worthwhile])


def _word_average(encoder: Encoder, texts: list[str]) -> WordAverage:
    """Only very common tokens weigh less than the rest, so the weights show no rare word of the data."""
    present = np.fromiter(chain.from_iterable(map(set, encoder.tokenize(texts))), np.intp)
    frequency = np.maximum(np.bincount(present, minlength=len(encoder.words)) / len(texts), _COMMON)
    lengths = np.sqrt(np.einsum("ij,ij->i", encoder.words, encoder.words, dtype=np.float32))
    weights = (0.1 - np.log(frequency)) / np.maximum(lengths, 1)
    average = WordAverage(encoder, weights.astype(np.float32), np.zeros(encoder.width, np.float32))
    average.centre = average.vectors(texts).mean(axis=0)
    return average


def _losing_little(full: HeldOut, quick: HeldOut, threshold: float) -> float:
    lost = full.right() & (full.scope >= threshold) & ~quick.right()
    return _letting_through(plainness(quick.scores, quick.scope)[lost], _MOST_LOST * len(lost))


def _leaking_little(full: Solved, quick: Solved, rejected_share: float) -> float:
    """An intent's rows, scored as if the intent were unknown, stand in for out-of-scope texts."""
    assert full.strangers
    assert quick.strangers
    if rejected_share == 0:
        return -np.inf
    threshold = np.quantile(full.held_out.scope, rejected_share)
    slow, fast, among = full.strangers, quick.strangers, len(full.strangers.scope)
    if among < _FEWEST_ROWS // 3:  # two intents, say: the in-scope rows that are turned away stand in instead
        slow, fast = full.held_out, quick.held_out
        among = int((slow.scope < threshold).sum())
    allowed = _MOST_LEAKED * among * min(1, full.classifier.intent_count / _ENOUGH_INTENTS)
    return _letting_through(plainness(fast.scores, fast.scope)[slow.scope < threshold], allowed)


def _letting_through(harmful: Floats, allowed: float) -> float:
    """The least plainness that new texts can be expected to pass no more than `allowed` times."""
    rank = max(int(allowed), 1)
    return float(np.sort(harmful)[-rank]) + 1e-6 if len(harmful) >= rank else 0.0
