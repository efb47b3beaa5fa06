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
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.summary import Estimate
from meant.runtime.text.segments import cut

_MIN_SENTENCES = 3
_MIN_TEXTS = 20
_TRIAL_SENTENCES = 4000
_MAX_FILLER_SKILL = 0.15  # how far from guessing toward always right the other sentences may get
_COMPARED_SENTENCES = 20_000
_NEIGHBOURS = 3
_FILLERS_A_TEXT = 2


class KeySentences(NamedTuple):
    job: Job
    """Each text's key sentence under its intent, and some filler as out of scope."""
    estimate: Estimate
    """Of deciding a whole text by its most telling sentence."""


def find_key_sentences(job: Job, encoder: Encoder, whole: Estimate | None) -> KeySentences | None:
    """None unless the key sentences do better than `whole` says that whole texts do."""
    distinct = {repeat_key(example.text): example for example in job.data.examples}
    in_scope = [example for example in distinct.values() if example.intent is not None]
    if whole is None or job.data.is_multi_label or len(in_scope) < _MIN_TEXTS:
        return None
    texts = [in_scope[position] for position in np.random.default_rng(job.seed).permutation(len(in_scope))]
    counts = np.array([len(_sentences(example)) for example in texts[: _TRIAL_SENTENCES // _MIN_SENTENCES]])
    if np.median(counts) < _MIN_SENTENCES:
        return None
    trial = texts[: max(_MIN_TEXTS, int((counts.cumsum() <= _TRIAL_SENTENCES).sum()))]
    scores = _sentence_scores(job, trial, encoder)
    accuracy, filler_skill = _accuracies(scores, job.targets(trial).argmax(axis=1))
    if filler_skill > _MAX_FILLER_SKILL or accuracy < whole.accuracy:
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
        sentences, key = _sentences(example), each[:, column].argmax()
        dull = [position for position in np.argsort(each.max(axis=1))[:_FILLERS_A_TEXT] if position != key]
        rows += [sentences[key], *(replace(sentences[position], intent=None) for position in dull)]
    chosen = replace(job, data=job.data.with_examples(rows), dev=[])
    return KeySentences(chosen, Estimate(accuracy, len(trial), whole.untested))


def _sentences(example: Example) -> list[Example]:
    spans = cut(example.text, clauses=False)
    return [Example(canonical(example.text[start:end]), example.intent) for start, end in spans]


def _sentence_scores(job: Job, texts: Sequence[Example], encoder: Encoder) -> list[Floats]:
    """For each text, sentences by intents: how much nearer a sentence is to that intent's other texts.

    Filler has neighbours under every intent, and so scores near 0.
    """
    sentences = [_sentences(example) for example in texts]
    owners = np.arange(len(texts)).repeat([len(each) for each in sentences])
    vectors = encoder.vectors([sentence.text for each in sentences for sentence in each])
    compared = np.random.default_rng(job.seed).permutation(len(owners))[:_COMPARED_SENTENCES]
    intents = job.targets(texts).argmax(axis=1)[owners[compared]]
    nearness = np.full((len(owners), len(job.intents)), -1, np.float32)
    for intent in np.unique(intents):
        members = compared[intents == intent]
        for rows in np.array_split(np.arange(len(owners)), len(owners) // 2048 + 1):
            cosines = np.where(owners[rows, None] == owners[members], 0, vectors[rows] @ vectors[members].T)
            nearness[rows, intent] = np.sort(cosines, axis=1)[:, -_NEIGHBOURS:].mean(axis=1)
    margins = nearness - np.sort(nearness, axis=1)[:, [-2]]
    return np.split(margins, np.flatnonzero(np.diff(owners)) + 1)


def _accuracies(scores: Sequence[Floats], truth: np.ndarray) -> tuple[float, float]:
    """The accuracy of each text's surest sentence, and the skill of all its other sentences."""
    surest: list[bool] = []
    others: list[bool] = []
    for each, column in zip(scores, truth, strict=True):
        right = each.argmax(axis=1) == column
        position = each.max(axis=1).argmax()
        surest.append(right[position])
        others.extend(np.delete(right, position))
    guessing = np.bincount(truth).max() / len(truth)
    return float(np.mean(surest)), float((np.mean(others) - guessing) / max(1 - guessing, 1e-6))
