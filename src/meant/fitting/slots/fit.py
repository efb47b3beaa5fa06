"""The slot tagger of `fast`, with the amount of its training fitted to the data."""

from dataclasses import replace

import numpy as np

from meant.fitting.job import Job
from meant.fitting.slots.annotation import annotate
from meant.fitting.slots.augmentation import augment
from meant.fitting.slots.calibration import PRIOR, fit_calibration
from meant.fitting.slots.learning import learn
from meant.fitting.slots.privacy import Vocabulary
from meant.fitting.slots.replies import made_up_replies
from meant.fitting.slots.rules import tagger_without_scorer
from meant.fitting.slots.samples import to_samples
from meant.fitting.slots.selection import select_rows
from meant.fitting.slots.value_sampling import ValueSampler
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.slots.contract import Tagger

_ENOUGH_UNITS = 18_000  # augmented rows fill small data up to this
_VARIANTS_A_ROW = 5
_MIN_VARIANTS = 300
_EPOCHS = 20
_TRAINED_UNITS = (40_000, 1_000_000)
_BATCH_UNITS = (160, 480)
_STEPS_BEFORE_GROWING = 250


def fit_tagger(job: Job, encoder: Encoder) -> Tagger | None:
    """None where the data has no spans, and no lookup or pattern that gives slots."""
    if not (job.data.has_slots or job.data.lexicon):
        return None
    if checked := [example for example in job.data.examples if not example.slots_unknown]:
        job = replace(job, data=job.data.with_examples(checked))
    annotation = annotate(job)
    vocabulary = Vocabulary(encoder, annotation.locale)
    tagger = tagger_without_scorer(job, annotation, vocabulary)
    rows, units = select_rows(annotation, job.seed)
    if not (marked := sum(bool(row.marks) for row in rows)):
        return tagger if tagger.lexicon and tagger.lexicon.has_global else None

    room = int((_ENOUGH_UNITS - units) * len(rows) / units)
    variants = min(max(_VARIANTS_A_ROW * marked, _MIN_VARIANTS), room)
    sampler = ValueSampler(rows, annotation, job.data.lexicon, vocabulary.words, job.seed)
    made = augment(rows, annotation, sampler, variants, job.seed)
    made += made_up_replies(rows, annotation, sampler, job.seed)
    tagger.layers = sorted({max(1, round(encoder.depth * share)) for share in (1 / 6, 1 / 2, 1)})
    samples = to_samples(rows + made, len(rows), tagger, encoder, vocabulary)

    trained_units = np.clip(_EPOCHS * units, *_TRAINED_UNITS)
    batch_units = np.clip(trained_units / _STEPS_BEFORE_GROWING, *_BATCH_UNITS)
    batch_size = int(np.ceil(batch_units * len(samples.intents) / len(samples.tags)))
    steps, random = int(trained_units / batch_units), np.random.default_rng(job.seed)
    tagger.scorer, tagger.transitions = learn(samples, annotation.tags, steps, batch_size, random)
    tagger.calibration = fit_calibration(tagger, job, encoder, PRIOR)
    return tagger
