"""Marked texts as the arrays that the network learns from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Bools, Floats, Ints
from meant.core.batches import batches
from meant.core.progress import progress
from meant.fitting.slots.annotation import Annotation, Marked, unit_tags
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.slots import features
from meant.runtime.slots.features import Gazetteer, positions_in
from meant.runtime.slots.lexicon import SlotLexicon
from meant.runtime.slots.tags import read_tags
from meant.runtime.slots.units import Alignment, Units

STATE_STEP = 1 / 24
"""Standardised states are kept in int8, as multiples of this."""
_TEXTS_AT_ONCE = 400


@dataclass
class Samples:
    """Arrays have a row for each unit, unless they say otherwise."""

    bounds: Ints
    """Where each text's units start, and where the last text's end."""
    intents: Bools
    """Texts by intents."""
    tags: Ints
    states: Ints
    mean: Floats
    spread: Floats
    """`states * STATE_STEP * spread + mean` is the sum of the states of a unit's first and last token."""
    features: Ints
    """Places in `known`."""
    uncased_shapes: Ints
    """The SHAPE column, had the text been typed in lower case."""
    known: Ints
    gazetteer: Gazetteer


def to_samples(
    rows: Sequence[Marked],
    real: int,
    annotation: Annotation,
    lexicon: SlotLexicon | None,
    encoder: Encoder,
    layers: Sequence[int],
) -> Samples:
    """The first `real` rows are the user's, and the rest are made from them."""
    units = Units([row.read for row in rows], annotation.by_letter)
    tags = unit_tags(rows, units)
    states, mean, spread, alignment = _states(units, encoder, layers)
    phrases = features.phrase_hashes(features.spelling_features(units.pieces)[:, features.WORD], units)
    gazetteer, seen = _gazetteer(phrases, tags, units.bounds[real])
    hashes = features.unit_features(units, alignment, lexicon.matches(units) if lexicon else [], gazetteer)
    hashes[:, features.SEEN] = seen
    uncased = features.spelling_features([piece.lower() for piece in units.pieces])[:, features.SHAPE]

    # A word or pair that only one example has would let the network learn that example by heart.
    counted, counts = np.unique(hashes[: units.bounds[real]], return_counts=True)
    closed = hashes[:, [features.SHAPE, features.TOKENS, features.SEEN, features.LISTED]].ravel()
    known = np.unique(np.concatenate([np.zeros(1, np.uint32), counted[counts > 1], closed, uncased]))
    intents = np.zeros((len(rows), len(annotation.tags.of_intent)), bool)
    for position, row in enumerate(rows):
        intents[position, row.intents] = True
    places = positions_in(known, hashes), positions_in(known, uncased)
    return Samples(units.bounds, intents, tags, states, mean, spread, *places, known, gazetteer)


def _states(units: Units, encoder: Encoder, layers: Sequence[int]) -> tuple[Ints, Floats, Floats, Alignment]:
    """The first batch sets the scale, so the texts must be in no particular order."""
    states = np.empty((len(units), len(layers) * encoder.width), np.int8)
    alignments: list[Alignment] = []
    done = 0
    with progress("Encoding for slots", len(units.read)) as advance:
        for texts in batches(units.read, lambda text: len(text) + 200_000 // _TEXTS_AT_ONCE):
            tokens = encoder.tokenizer.encode_batch(texts, add_special_tokens=False)
            encoded = encoder.encode([each.ids for each in tokens], layers).states
            alignment = Units(texts, units.by_letter).align(tokens)
            flat = np.concatenate([*encoded, np.zeros((1, states.shape[1]), np.float32)])
            summed = flat[alignment.first]
            summed += flat[alignment.last]
            if not done:
                mean, spread = summed.mean(axis=0), summed.std(axis=0)
                spread = np.maximum(spread, max(0.5 * float(np.median(spread)), 1e-2))
            summed -= mean
            summed /= spread * STATE_STEP
            states[done : done + len(summed)] = np.rint(summed, out=summed).clip(-127, 127, out=summed)
            done += len(summed)
            alignments.append(alignment)
            advance(len(texts))
    return states, mean, spread, Alignment(*map(np.concatenate, zip(*alignments, strict=True)))


def _gazetteer(phrases: Ints, tags: Ints, real_units: int) -> tuple[Gazetteer, Ints]:
    """Also gives the SEEN column for training, in which no slot vouches for itself."""
    firsts, afters, kinds = np.array([*read_tags(tags.tolist())], np.intp).reshape(-1, 3).T
    fits = afters - firsts <= features.LONGEST_PHRASE
    spans = (afters - firsts - 1)[fits], firsts[fits]
    real = spans[1] < real_units
    pairs = Counter(zip(phrases[spans][real].tolist(), kinds[fits][real].tolist(), strict=True))
    tallies: dict[int, Counter[int]] = {}
    for (phrase, kind), count in sorted(pairs.items()):
        tallies.setdefault(phrase, Counter())[kind] = count
    tallies = {0: Counter[int]()} | {phrase: tally for phrase, tally in tallies.items() if phrase}
    hashes = np.array(list(tallies), np.uint32)
    places = positions_in(hashes, phrases)
    uses = np.bincount(places[:, :real_units].ravel(), minlength=len(hashes)).tolist()
    gazetteer = Gazetteer(hashes, np.array(list(map(_class, tallies.values(), uses)), np.int32))

    classes = gazetteer.classes[places]
    in_order = list(tallies.values())
    own = zip(places[spans].tolist(), kinds[fits].tolist(), strict=True)
    classes[spans] = [_class(in_order[place] - Counter([kind]), uses[place] - 1) for place, kind in own]
    return gazetteer, features.seen_feature(classes)


def _class(tally: Counter[int], uses: int) -> int:
    """A phrase's usual kind, unless it is mostly no slot of its own."""
    if not tally or 2 * tally.total() < uses:
        return 0
    return 1 + max(tally, key=tally.__getitem__)
