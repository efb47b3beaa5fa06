"""The slot tagger of `fast`, with the amount of its training fitted to the data."""

import numpy as np

from meant.fitting.job import Job
from meant.fitting.slots.annotation import annotate
from meant.fitting.slots.calibration import fit_calibration
from meant.fitting.slots.learning import learn
from meant.fitting.slots.lexicon import fit_lexicon
from meant.fitting.slots.samples import to_samples
from meant.fitting.slots.selection import select_rows
from meant.fitting.slots.swaps import swapped
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.slots.contract import Tagger
from meant.runtime.slots.tagger import SlotTagger

_ENOUGH_UNITS = 18_000  # made-up rows fill small data up to this
_SWAPS_A_ROW = 5
_FEWEST_SWAPS = 200
_PASSES = 20
_UNITS_READ = (25_000, 1_000_000)
_UNITS_A_STEP = (160, 480)
_STEPS_BEFORE_GROWING = 250


def fit_tagger(job: Job, encoder: Encoder) -> Tagger | None:
    """None where the data has no spans, and no lookup or pattern that gives slots."""
    if not (job.data.has_slots or job.data.lexicon):
        return None
    annotation = annotate(job)
    lexicon = fit_lexicon(job, annotation, encoder)
    tagger = SlotTagger(annotation.tags, lexicon, annotation.by_letter, layers=[])
    if not any(row.marks for row in annotation.rows):
        return tagger if lexicon and any(entity.trusted for entity in lexicon.entities) else None

    rows, units = select_rows(annotation, job.seed)
    row_units = units / len(rows)
    wanted = min(
        max(_SWAPS_A_ROW * sum(bool(row.marks) for row in rows), _FEWEST_SWAPS),
        int((_ENOUGH_UNITS - units) / row_units),
    )
    made = swapped(rows, annotation.tags.kinds, job.data.lexicon, wanted, job.seed)
    tagger.layers = sorted({max(1, round(encoder.depth * share)) for share in (1 / 6, 1 / 2, 1)})
    samples = to_samples(rows + made, len(rows), annotation, lexicon, encoder, tagger.layers)

    read = np.clip(_PASSES * units, *_UNITS_READ)
    step_units = np.clip(read / _STEPS_BEFORE_GROWING, *_UNITS_A_STEP)
    batch = int(np.ceil(step_units * len(samples.intents) / len(samples.tags)))
    random = np.random.default_rng(job.seed)
    tagger.scorer, tagger.transitions = learn(samples, annotation.tags, int(read / step_units), batch, random)
    tagger.calibration = fit_calibration(tagger, job, encoder)
    return tagger
