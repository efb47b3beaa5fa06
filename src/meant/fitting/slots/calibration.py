"""Calibrates the confidences of slots: by a prior, which dev rows with slots correct."""

from dataclasses import replace

import numpy as np

from meant.core.batches import batches
from meant.core.text import canonical, is_blank, repeat_key
from meant.fitting.job import Job
from meant.fitting.thresholds.calibration import fit_log_odds
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.predictor import Request
from meant.runtime.slots.confidence import SlotCalibration, log_odds
from meant.runtime.slots.tagger import SlotTagger
from meant.runtime.slots.units import Units

# The network is too sure of itself to much the same degree whatever the set, its size or its language.
PRIOR = SlotCalibration(offset=-0.1, slope=0.7)
_PRIOR_STD = np.array([0.4, 0.12])
_MOST_ROWS = 1000
_LONGEST_ROW = 1000


def fit_calibration(
    tagger: SlotTagger, job: Job, encoder: Encoder, prior: SlotCalibration
) -> SlotCalibration:
    """A text in which the lexicon finds something is left out, since that has its own confidence."""
    seen = {repeat_key(example.text) for example in job.data.examples} if job.dev else set()
    dev = [row for row in job.dev if row.intents and len(row.text) <= _LONGEST_ROW and not is_blank(row.text)]
    dev = [row for row in dev if repeat_key(row.text) not in seen]
    if not any(row.slots for row in dev):
        return prior
    plain = replace(tagger, calibration=None)
    odds, right = [], []
    for rows in batches(dev[:: len(dev) // _MOST_ROWS + 1], lambda row: len(row.text)):
        texts = [row.text for row in rows]
        normalized = [canonical(text) for text in texts]
        tokens = encoder.tokenizer.encode_batch(normalized, add_special_tokens=False)
        states = encoder.encode([each.ids for each in tokens], tagger.layers).states
        found = plain.tag(
            texts, normalized, tokens, states, job.targets(rows), Request([row.context for row in rows])
        )
        matches = tagger.lexicon.matches(Units(normalized)) if tagger.lexicon else [[]] * len(rows)
        for row, slots, matched in zip(rows, found, matches, strict=True):
            gold = {(span.start, span.end, span.name, span.role) for span in row.slots}
            for slot in () if matched else slots:
                odds.append(log_odds(slot.confidence))
                right.append((slot.start, slot.end, slot.name, slot.role) in gold)
    features = np.column_stack([np.ones(len(odds)), odds])
    offset, slope = fit_log_odds(features, np.array(right), np.array([prior.offset, prior.slope]), _PRIOR_STD)
    return SlotCalibration(float(offset), max(float(slope), 0.1))
