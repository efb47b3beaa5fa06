"""The slot tagger of `fast`, with the size of its training fitted to the data."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np

from meant.core.progress import log
from meant.fitting.job import Job
from meant.fitting.slots.annotation import Annotation, Marked, annotate
from meant.fitting.slots.lexicon import fit_lexicon
from meant.fitting.slots.swaps import swapped
from meant.runtime.encoder import Encoder
from meant.runtime.slots.tagger import SlotTagger
from meant.runtime.slots.units import cut
from meant.runtime.tagger import Tagger

_MOST_UNITS = 400_000
_ENOUGH_ROWS = 2000
_SWAPS_A_ROW = 6


def fit_tagger(job: Job, encoder: Encoder) -> Tagger | None:
    """None where the data has no spans, and no lookup or pattern that gives slots."""
    if not (job.data.has_slots or job.data.lexicon):
        return None
    annotation = annotate(job)
    lexicon = fit_lexicon(job, annotation, encoder)
    tagger = SlotTagger(annotation.tags, lexicon, annotation.by_letter, layers=[])
    if not any(row.marks for row in annotation.rows):
        return tagger if lexicon and any(entity.trusted for entity in lexicon.entities) else None

    from meant.fitting.slots.learning import learn
    from meant.fitting.slots.samples import to_samples

    rows = _rows(annotation, job.seed)
    made = swapped(rows, annotation.tags.kinds, job.data.lexicon, 0, job.seed)
    tagger.layers = sorted({1, (encoder.depth + 1) // 2, encoder.depth})
    made = swapped(rows, annotation.tags.kinds, job.data.lexicon, min(400, 6 * len(rows)), job.seed)
    samples = to_samples(rows + made, len(rows), annotation, lexicon, encoder, tagger.layers)
    tagger.scorer, tagger.transitions = learn(
        samples, annotation.tags, 150, 24, np.random.default_rng(job.seed)
    )
    return tagger


def _rows(annotation: Annotation, seed: int) -> list[Marked]:
    has_slots = annotation.tags.of_intent.any(axis=1)
    rows = [row for row in annotation.rows if row.marks or has_slots[list(row.intents)].any()]
    random.Random(seed).shuffle(rows)
    return rows
