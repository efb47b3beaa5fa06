"""Finds the one sentence that carries each long text's intent, where the rest is filler.

In a ticket, most sentences say nothing about its intent, and a vector of the whole text drowns the one
that does. In an article on a topic, most sentences do, and the whole is the better guide.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from meant.core.arrays import Floats
from meant.core.dataset import Example
from meant.core.text import canonical, repeat_key
from meant.fitting.job import Job
from meant.fitting.kernel import KernelFitter
from meant.runtime.encoder import Encoder
from meant.runtime.pieces import cut
from meant.runtime.summary import Estimate

_FEWEST_SENTENCES = 3
_FEWEST_TEXTS = 20
_TRIAL_SENTENCES = 4000
_FILLER_SKILL = 0.15  # how far from guessing toward always right the other sentences may get
_FILLERS_A_TEXT = 2
_LEAST_CUE_SCORE = 0.3


class Cues(NamedTuple):
    job: Job
    """Each text's cue under its intent, and some filler as out of scope."""
    estimate: Estimate
    """Of deciding a whole text by its most telling sentence."""


def find_cues(job: Job, encoder: Encoder, whole: Estimate | None) -> Cues | None:
    """None unless the cues do better than `whole` says that whole texts do."""
    distinct = {repeat_key(example.text): example for example in job.data.examples}
    in_scope = [example for example in distinct.values() if example.intent is not None]
    if whole is None or job.data.is_multi_label or len(in_scope) < _FEWEST_TEXTS:
        return None
    texts = [in_scope[position] for position in np.random.default_rng(job.seed).permutation(len(in_scope))]
    counts = np.array(
        [len(_sentences(example)) for example in texts[: _TRIAL_SENTENCES // _FEWEST_SENTENCES]]
    )
    if np.median(counts) < _FEWEST_SENTENCES:
        return None
    trial = texts[: max(_FEWEST_TEXTS, int((counts.cumsum() <= _TRIAL_SENTENCES).sum()))]
    scores = _sentence_scores(job, trial, encoder)
    accuracy, filler_skill = _judge(scores, job.targets(trial).argmax(axis=1))
    if filler_skill > _FILLER_SKILL or accuracy < whole.accuracy:
        return None

    if len(trial) < len(texts):
        scores = _sentence_scores(job, texts, encoder)
    rows = [
        sentence
        for example in distinct.values()
        if example.intent is None
        for sentence in _sentences(example)
    ]
    for example, each, column in zip(texts, scores, job.targets(texts).argmax(axis=1), strict=True):
        sentences, cue = _sentences(example), each[:, column].argmax()
        dull = [position for position in np.argsort(each.max(axis=1))[:_FILLERS_A_TEXT] if position != cue]
        rows += [sentences[cue], *(replace(sentences[position], intent=None) for position in dull)]
    chosen = replace(job, data=job.data.with_examples(rows), dev=[])
    return Cues(_without_false_cues(chosen, encoder), Estimate(accuracy, len(trial), whole.untested))


def _without_false_cues(job: Job, encoder: Encoder) -> Job:
    """Filler that was taken for a cue lies among other filler, and scores near 0 for every intent."""
    scores = KernelFitter(replace(job, unlabelled=[]), encoder).left_out_scores()
    false = {repeat_key(text) for text, each in scores if each.max() < _LEAST_CUE_SCORE}
    kept = (row for row in job.data.examples if row.intent is None or repeat_key(row.text) not in false)
    return replace(job, data=job.data.with_examples(kept))


def _sentences(example: Example) -> list[Example]:
    spans = cut(example.text, clauses=False)
    return [Example(canonical(example.text[start:end]), example.intent) for start, end in spans]


def _sentence_scores(job: Job, texts: Sequence[Example], encoder: Encoder) -> list[Floats]:
    """For each text, sentences by intents: left-out scores, when every sentence has its text's intent."""
    sentences = [_sentences(example) for example in texts]
    data = job.data.with_examples(sentence for each in sentences for sentence in each)
    fitter = KernelFitter(replace(job, data=data, unlabelled=[]), encoder)
    found = {repeat_key(text): scores for text, scores in fitter.left_out_scores()}
    unknown = np.zeros(len(job.intents), np.float32)
    return [np.array([found.get(repeat_key(row.text), unknown) for row in each]) for each in sentences]


def _judge(scores: Sequence[Floats], truth: np.ndarray) -> tuple[float, float]:
    """The accuracy of each text's boldest sentence, and the skill of all its other sentences."""
    boldest, others = [], []
    for each, column in zip(scores, truth, strict=True):
        right = each.argmax(axis=1) == column
        position = each.max(axis=1).argmax()
        boldest.append(right[position])
        others.extend(np.delete(right, position))
    guessing = np.bincount(truth).max() / len(truth)
    return float(np.mean(boldest)), float((np.mean(others) - guessing) / max(1 - guessing, 1e-6))
