"""Fits when a classifier may stop reading, and how it reads long texts."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats, margin
from meant.fitting.job import Fit
from meant.fitting.kernel.learner import Fold
from meant.fitting.rows import Rows
from meant.fitting.thresholds.calibration import fit_single_label
from meant.runtime.classifying.calibration import SingleLabel
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.long_texts.any_length import AnyLength
from meant.runtime.long_texts.early import StoppingRule, log_probabilities
from meant.runtime.long_texts.passages import Passages
from meant.runtime.predictor import Request

_PIECE_WORDS = 8
_SENTENCE_WORDS = 30
_PRIOR_MARGIN = 3.0
_MARGINS = np.arange(1.0, 25, 0.25)
_LONG_ENOUGH = 100  # characters in the median text; shorter ones are read at a glance
_MIN_ROWS = 50
_MAX_PIECES = 16
_MIN_KEY_SENTENCE_SCOPE = 0.2
_SHORTEST_IN_PASSAGES = 400
_SHORTEST_BY_SENTENCE = 40
_COURTESY_LENGTH, _COURTESY_WEIGHT = 20, 0.35


class _Trace(NamedTuple):
    """One held-out text, read to its end."""

    steps: Floats
    """Pieces by intents."""
    scopes: Floats
    target: Floats
    whole_is_right: float
    whole_scope: float


def for_any_length(fit: Fit, rows: Rows, folds: Iterable[Fold], loss: float, by_sentence: bool) -> Fit:
    """Lets the fitted classifier, or a cascade round it, read long texts and stop early.

    `loss` is the accuracy that stopping early may cost. With `by_sentence`, the classifier learned from
    single sentences, and must read every text that way.
    """
    *_, classifier = fit.predictor.parts(Classifier)
    if by_sentence:  # the lowest scopes are those of filler that was taken for a key sentence
        fit.decider.scope_quantiles = np.maximum(fit.decider.scope_quantiles, _MIN_KEY_SENTENCE_SCOPE)
    median, long = np.quantile([len(text) for text in rows.texts] or [0], (0.5, 0.95))
    # Short training texts cannot show what stopping costs, so only a sentence well in scope may decide.
    rule = StoppingRule(_SENTENCE_WORDS, fit.decider.threshold(0.2), _PRIOR_MARGIN, SingleLabel(1.0))
    if fit.decider.multi_label:
        rule.min_margin = None  # another intent may always follow
    elif median >= _LONG_ENOUGH and classifier.intent_count > 1 and not by_sentence:
        rule = replace(rule, piece_words=_PIECE_WORDS, min_scope=fit.decider.threshold(0.05))
        rule = _fit_rule(
            rule,
            (Fold(replace(each, calibration=classifier.calibration), unseen) for each, unseen in folds),
            loss,
        )
    predictor = AnyLength(
        inner=fit.predictor,
        longest_whole=_SHORTEST_BY_SENTENCE if by_sentence else max(_SHORTEST_IN_PASSAGES, 2 * int(long)),
        passages=Passages(0 if by_sentence else int(median)),
        intent_weights=_intent_weights(rows),
        stopping=rule,
        multi_label=fit.decider.multi_label,
        finds_slots=classifier.tagger is not None,
    )
    return replace(fit, predictor=predictor)


def _intent_weights(rows: Rows) -> Floats:
    """Intents whose examples are short, and much shorter than the rest, are courtesies: greetings, thanks."""
    lengths = np.array([len(text) for text in rows.texts])
    sizes = rows.targets.sum(axis=0)[:-1]
    means = (lengths @ rows.targets)[:-1] / np.maximum(sizes, 1e-6)
    short = min(_COURTESY_LENGTH, 0.7 * lengths.sum() / max(len(lengths), 1))
    return np.where((sizes > 0) & (means < short), _COURTESY_WEIGHT, 1).astype(np.float32)


def _fit_rule(rule: StoppingRule, folds: Iterable[Fold], loss: float) -> StoppingRule:
    """Lowers the margin that stops a reading for as long as held-out texts lose no more than `loss`."""
    traces = [trace for classifier, rows in folds for trace in _traces(rule, classifier, rows)]
    if len(traces) < _MIN_ROWS:
        return replace(rule, min_margin=2 * _PRIOR_MARGIN)
    gain = max(0.0, float(np.median([trace.whole_scope - trace.scopes[:2].max() for trace in traces])))
    running = [
        (trace.steps * (trace.scopes + gain >= rule.min_scope)[:, None]).cumsum(axis=0) for trace in traces
    ]
    margins = [margin(totals) for totals in running]
    chosen = replace(rule, min_margin=None, scope_gain=gain)
    for least in _MARGINS[::-1]:
        stops = [
            (totals[np.argmax(each >= least)], trace)
            for trace, totals, each in zip(traces, running, margins, strict=True)
            if (each >= least).any()
        ]
        losses = np.array([trace.whole_is_right - trace.target[totals.argmax()] for totals, trace in stops])
        # Half a standard error more, since the sample that chose the margin favours it.
        if losses.sum() + np.linalg.norm(losses) / 2 > loss * len(traces):
            break
        chosen.min_margin, decided = float(least), stops
    if chosen.min_margin is not None and decided:
        totals = np.array([totals - totals.max() for totals, _ in decided])
        chosen.calibration = fit_single_label(totals, np.array([trace.target for _, trace in decided]), 0.7)
    return chosen


def _traces(rule: StoppingRule, classifier: Classifier, rows: Rows) -> list[_Trace]:
    pieces = [[piece.text for piece in islice(rule.pieces(text), _MAX_PIECES)] for text in rows.texts]
    scores = classifier.score([piece for each in pieces for piece in each], Request())
    wholes = classifier.score(rows.texts, Request())
    edges = np.cumsum([len(each) for each in pieces])[:-1]
    steps, scopes = np.split(log_probabilities(scores.probabilities), edges), np.split(scores.scope, edges)
    targets = rows.targets.toarray()[:, :-1]
    right = targets[np.arange(len(rows)), wholes.probabilities.argmax(axis=1)]
    return [_Trace(*each) for each in zip(steps, scopes, targets, right, wholes.scope, strict=True)]
