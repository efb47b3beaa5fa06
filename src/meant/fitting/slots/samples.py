"""Marked texts as the arrays that the network learns from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meant.core.arrays import Bools, Floats, Ints
from meant.core.batches import batches
from meant.core.progress import progress
from meant.fitting.slots.annotation import Marked, unit_tags
from meant.fitting.slots.privacy import Vocabulary
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.slots import features
from meant.runtime.slots.features import Gazetteer, positions_in
from meant.runtime.slots.phrases import fold
from meant.runtime.slots.tagger import SlotTagger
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
    expected: Bools
    """Texts by labels: what the bot had asked for."""
    lacks_context: Bools
    """The texts that would be tagged the same whatever the bot had asked for."""
    tags: Ints
    states: Ints
    mean: Floats
    std: Floats
    """`states * STATE_STEP * std + mean` is the sum of the states of a unit's first and last token."""
    features: Ints
    """Places in `known`."""
    uncased_shapes: Ints
    """The SHAPE column, had the text been typed in lower case."""
    known: Ints
    gazetteer: Gazetteer


def to_samples(
    rows: Sequence[Marked], real: int, tagger: SlotTagger, encoder: Encoder, vocabulary: Vocabulary
) -> Samples:
    """The first `real` rows are the user's, and the rest are made from them."""
    units = Units([row.text for row in rows], tagger.by_letter)
    tags = unit_tags(rows, units)
    intents = _indicators([row.intents for row in rows], len(tagger.tags.of_intent))
    expected = _indicators([row.expected or () for row in rows], len(tagger.tags.labels))
    states, mean, std, alignment = _states(units, encoder, tagger.layers)

    real_units = units.bounds[real]
    phrases = features.phrase_hashes(features.spelling_features(units.pieces)[:, features.WORD], units)
    gazetteer, seen = _gazetteer(phrases, tags, units, real_units, vocabulary)
    matches = tagger.lexicon.matches(units) if tagger.lexicon else []
    values = list(map(tagger.value_features.spans, units.texts)) if tagger.value_features else []
    hashes = features.unit_features(units, alignment, matches, values, gazetteer)
    hashes[:, features.SEEN] = seen
    uncased = features.spelling_features([piece.lower() for piece in units.pieces])[:, features.SHAPE]

    # A word or pair that only one example has would be learned by heart, and could be recovered.
    shared = _in_several_texts(hashes[:real_units], units.owners[:real_units], units.texts)
    closed = hashes[:, [features.SHAPE, *range(features.TOKENS, features.COLUMNS)]].ravel()
    known = np.unique(np.concatenate([np.zeros(1, np.uint32), shared, closed, uncased]))
    return Samples(
        bounds=units.bounds,
        intents=intents,
        expected=expected,
        lacks_context=np.array([row.expected is None and not row.is_bare for row in rows]),
        tags=tags,
        states=states,
        mean=mean,
        std=std,
        features=positions_in(known, hashes),
        uncased_shapes=positions_in(known, uncased),
        known=known,
        gazetteer=gazetteer,
    )


def _indicators(chosen: Sequence[tuple[int, ...]], width: int) -> Bools:
    indicators = np.zeros((len(chosen), width), bool)
    for row, columns in enumerate(chosen):
        indicators[row, list(columns)] = True
    return indicators


def _in_several_texts(hashes: Ints, owners: Ints, texts: Sequence[str]) -> Ints:
    """The hashes that at least two different texts have."""
    numbers: dict[str, int] = {}
    distinct = np.array([numbers.setdefault(text.casefold(), len(numbers)) for text in texts], np.int64)
    pairs = np.unique(distinct[owners, None] << 32 | hashes)
    found, counts = np.unique(pairs.astype(np.uint32), return_counts=True)
    return found[counts > 1]


def _states(units: Units, encoder: Encoder, layers: Sequence[int]) -> tuple[Ints, Floats, Floats, Alignment]:
    """The first batch sets the scale, so the texts must be in no particular order."""
    states = np.empty((len(units), len(layers) * encoder.token_width), np.int8)
    alignments: list[Alignment] = []
    done = 0
    with progress("Encoding for slots", len(units.texts)) as advance:
        for texts in batches(units.texts, lambda text: len(text) + 200_000 // _TEXTS_AT_ONCE):
            tokens = encoder.tokenizer.encode_batch(texts, add_special_tokens=False)
            encoded = encoder.encode([each.ids for each in tokens], layers).states
            alignment = Units(texts, units.by_letter).align(tokens)
            flat = np.concatenate([*encoded, np.zeros((1, states.shape[1]), np.float32)])
            summed = flat[alignment.first]
            summed += flat[alignment.last]
            if not done:
                mean, std = summed.mean(axis=0), summed.std(axis=0)
                std = np.maximum(std, max(0.5 * float(np.median(std)), 1e-2))
            summed -= mean
            summed /= std * STATE_STEP
            states[done : done + len(summed)] = np.rint(summed, out=summed).clip(-127, 127, out=summed)
            done += len(summed)
            alignments.append(alignment)
            advance(len(texts))
    return states, mean, std, Alignment(*map(np.concatenate, zip(*alignments, strict=True)))


def _gazetteer(
    phrases: Ints, tags: Ints, units: Units, real_units: int, vocabulary: Vocabulary
) -> tuple[Gazetteer, Ints]:
    """Also gives the SEEN column for training, in which each slot is left out of its own count.

    A phrase that only one example has is kept only if it is made of public words.
    """
    firsts, afters, labels = np.array([*read_tags(tags.tolist())], np.intp).reshape(-1, 3).T
    fits = afters - firsts <= features.LONGEST_PHRASE
    spans = (afters - firsts - 1)[fits], firsts[fits]
    real = spans[1] < real_units
    marked = phrases[spans][real]
    kept = set(_in_several_texts(marked[:, None], units.owners[spans[1][real]], units.texts).tolist())
    for phrase, first, after in zip(marked.tolist(), spans[1][real], afters[fits][real], strict=True):
        if phrase not in kept and vocabulary.is_public(" ".join(map(fold, units.pieces[first:after]))):
            kept.add(phrase)
    pairs = Counter(zip(marked.tolist(), labels[fits][real].tolist(), strict=True))
    tallies = {0: Counter[int]()}
    for (phrase, label), count in sorted(pairs.items()):
        if phrase and phrase in kept:
            tallies.setdefault(phrase, Counter())[label] = count
    hashes = np.array(list(tallies), np.uint32)
    places = positions_in(hashes, phrases)
    uses = np.bincount(places[:, :real_units].ravel(), minlength=len(hashes)).tolist()
    gazetteer = Gazetteer(hashes, np.array(list(map(_class, tallies.values(), uses)), np.int32))

    classes = gazetteer.classes[places]
    in_order = list(tallies.values())
    own = zip(places[spans].tolist(), labels[fits].tolist(), strict=True)
    classes[spans] = [_class(in_order[place] - Counter([label]), uses[place] - 1) for place, label in own]
    return gazetteer, features.seen_feature(classes)


def _class(tally: Counter[int], uses: int) -> int:
    """A phrase's usual label, unless it is mostly no slot of its own."""
    if not tally or 2 * tally.total() < uses:
        return 0
    return 1 + max(tally, key=tally.__getitem__)
