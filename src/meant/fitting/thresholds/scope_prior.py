"""The scope to expect of in-scope texts, where there are too few examples to measure it."""

import numpy as np

from meant.core.arrays import Floats
from meant.fitting.augmentation.label_names import label_words
from meant.fitting.encoders.sentences import ordinary_sentences
from meant.fitting.job import Job
from meant.fitting.rows import Rows, typical_size
from meant.fitting.validation.held_out import SHARES
from meant.runtime.classifying.classifier import Classifier
from meant.runtime.deciding.decider import DEFAULT_REJECT, Decider
from meant.runtime.predictor import Request

_NEAR_NAMES = np.interp(SHARES, (0, 0.05, 0.2, 0.5, 1), (0.0, 0.1, 0.25, 0.45, 1.1))
_EXAMPLES_ADD, _EXAMPLES_ADD_OVER_ORDINARY = 0.12, 0.05
_LONG_EXAMPLE = 80
_FULL_INTENT = 25


def prior_scope(job: Job, classifier: Classifier) -> Floats:
    """The scope at each of SHARES. In-scope texts can lie nearly as far out as ordinary sentences do."""
    sentences = [each for each in ordinary_sentences() if each.isascii() and len(each.split()) > 3]
    outscored = 0.05 if _is_broad(job) else 0.6
    scopes = classifier.score(sentences, Request()).scope
    ordinary = np.quantile(scopes, outscored + (1 - outscored) * SHARES)
    if job.data.examples:
        return np.minimum(_NEAR_NAMES + _EXAMPLES_ADD, ordinary + _EXAMPLES_ADD_OVER_ORDINARY + SHARES)
    return np.minimum(_NEAR_NAMES, ordinary + SHARES / 2)


def few_shot_allowances(job: Job, rows: Rows, decider: Decider, prior: Floats) -> Floats:
    """What to add to the scope, so that an intent with far fewer examples gets a lower threshold."""
    sizes = rows.targets.sum(axis=0)[:-1]
    typical = min(typical_size(sizes), _FULL_INTENT)
    scarcity = np.maximum((sizes + 1) ** -0.5 - (typical + 1) ** -0.5, 0)
    gap = decider.threshold() - np.interp(DEFAULT_REJECT, SHARES, prior)
    smallness = np.log((typical_size(sizes) + 1) / (sizes + 1))
    hyper = job.hyperparameters
    return (hyper.few_shot_allowance * max(gap, 0) * scarcity + hyper.size_allowance * smallness).astype(
        np.float32
    )


def _is_broad(job: Job) -> bool:
    """Whether the intents are topics, such as "World", which no few words or articles can cover."""
    if job.data.examples:
        return bool(np.median([len(example.text) for example in job.data.examples]) > _LONG_EXAMPLE)
    phrases = [job.descriptions.get(intent) or label_words(intent) for intent in job.intents]
    return bool(np.median([len(phrase.split()) for phrase in phrases]) < 2)
