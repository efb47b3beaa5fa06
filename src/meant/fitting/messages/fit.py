"""Fits the rescorers of a kernel classifier to its examples."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from meant.core.arrays import Floats, unit_rows
from meant.core.text import composed
from meant.fitting.augmentation.label_names import label_words
from meant.fitting.job import Job
from meant.fitting.messages import antonym_words
from meant.fitting.messages.chat_words import CHAT_SPELLINGS, PLEASANTRIES
from meant.fitting.messages.refusal_words import REVERSALS, refusal_cues
from meant.runtime.deciding.decider import Decider
from meant.runtime.deciding.rescorer import Rescorer
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.messages.chatter import ChatterFilter
from meant.runtime.messages.opposites import NO_OPPOSITE, Antonyms, OppositeCheck, Polarity
from meant.runtime.messages.refusals import RefusalCheck, RefusalCues
from meant.runtime.messages.several_intents import RequestUnion
from meant.runtime.messages.spelling import SpellingCorrector
from meant.runtime.messages.splitting import Splitter
from meant.runtime.messages.vocabulary import Vocabulary, word_hash
from meant.runtime.messages.words import MAX_CHARACTERS, WORD, blanked, has_words, lowered

_MAX_TEXTS_AN_INTENT = 100  # enough to tell what an intent's examples are like
_MAX_LETTERS = 48
_MAX_LISTED_SPELLINGS = 5000
_MIN_REFUSING_SHARE = 0.4
_MAX_ENGLISH_VOCABULARY = 60_000
_ADDRESS = re.compile(r"(?<!\S)[^\s@]*+@\S+|(?:https?://|www\.)\S+")


def fit_rescorers(job: Job, encoder: Encoder, decider: Decider, centroids: Floats) -> list[Rescorer]:
    """`centroids` has the sum of each intent's vectors."""
    hyper, texts = job.hyperparameters, _texts_by_intent(job)
    vocabulary = fit_vocabulary(job, encoder)
    size = encoder.tokenizer.get_vocab_size()
    only_english = size < _MAX_ENGLISH_VOCABULARY
    courtesies = np.array(
        [_share(not has_words(PLEASANTRIES.without(text)) for text in own) >= 0.5 for own in texts]
    )
    min_scope, cues = decider.threshold(hyper.clause_reject), refusal_cues(only_english)
    return [
        SpellingCorrector(
            vocabulary,
            _alphabet(vocabulary),
            {word: meant for word, meant in CHAT_SPELLINGS.items() if not vocabulary.public_words.get(word)},
            int(size * hyper.common_word_share),
            hyper.sure_confidence,
            hyper.real_word_gain,
        ),
        ChatterFilter(
            PLEASANTRIES,
            vocabulary,
            courtesies,
            decider.threshold(hyper.typical_share),
            hyper.sure_confidence,
            hyper.story_confidence,
            hyper.new_word_share,
            hyper.story_gap,
            hyper.story_gain,
        ),
        *(
            [RequestUnion(Splitter(PLEASANTRIES), decider)]
            if job.data.is_multi_label and not job.has_overlapping_intents
            else []
        ),
        OppositeCheck(
            list(_polarities(job, texts, unit_rows(centroids))),
            antonym_words.NEGATION,
            antonym_words.IDIOMS,
            min_scope,
        ),
        RefusalCheck(
            cues,
            PLEASANTRIES,
            job.intents,
            np.array([_is_refusing(own, cues) for own in texts]),
            np.array(
                [_side(antonym_words.STATES[0], own, hyper.polar_share) > 0 or "yes" in own for own in texts]
            ),
            min_scope,
            hyper.restated_gap,
        ),
    ]


def fit_vocabulary(job: Job, encoder: Encoder) -> Vocabulary:
    names = (f"{label_words(intent)} {job.descriptions.get(intent, '')}" for intent in job.intents)
    texts = {
        lowered(_ADDRESS.sub(" ", text))
        for text in (*(example.text for example in job.data.examples), *names)
    }
    counts = Counter(word for text in texts for word in set(WORD.findall(composed(text).replace("'", " "))))
    counts = Counter({word: count for word, count in counts.items() if not any(map(str.isdigit, word))})
    for spelling in islice(_listed_spellings(job), _MAX_LISTED_SPELLINGS):  # given as lists, and so no secret
        counts.update(dict.fromkeys(WORD.findall(lowered(spelling)), 2))
    tokenizer = encoder.tokenizer
    prefix = next((each for each in "▁Ġ" if tokenizer.token_to_id(f"{each}a") is not None), "")
    ids = {word: tokenizer.token_to_id(prefix + word) for word in counts}
    public = sorted((at, counts[word]) for word, at in ids.items() if at is not None)
    hashes = sorted(word_hash(word) for word, at in ids.items() if at is None and counts[word] > 1)
    columns = np.array(public, np.int32).reshape(-1, 2).T
    return Vocabulary(encoder, prefix, columns[0], columns[1], np.array(hashes, np.int32))


def _listed_spellings(job: Job) -> Iterator[str]:
    lexicon = job.data.lexicon
    for values in (lexicon.synonyms, *(lookup.values for lookup in lexicon.lookups.values())):
        for value, spellings in values.items():
            yield from (value, *spellings)


def _alphabet(vocabulary: Vocabulary) -> str:
    letters = Counter(letter for word in vocabulary.public_words for letter in word)
    common = {letter for letter, _ in letters.most_common(_MAX_LETTERS)}
    return "".join(sorted(common | set("abcdefghijklmnopqrstuvwxyz" if "e" in common else "")))


def _texts_by_intent(job: Job) -> list[list[str]]:
    """Each intent's name, and then some of its examples, in lower case."""
    texts: dict[str, set[str]] = {intent: set() for intent in job.intents}
    for example in job.data.examples:
        if len(example.text) <= MAX_CHARACTERS:
            for intent in example.intents:
                texts[intent].add(lowered(example.text))
    return [
        [label_words(intent), *sorted(own)[:: len(own) // _MAX_TEXTS_AN_INTENT + 1]]
        for intent, own in texts.items()
    ]


def _share(outcomes: Iterable[bool]) -> float:
    return float(np.mean(list(outcomes)))


def _is_refusing(texts: Sequence[str], cues: RefusalCues) -> bool:
    """Whether an intent is itself a refusal: its examples refuse, say no, or take something back."""
    for text in texts:
        if found := cues.find(text):
            rest = blanked(text, [(each.start, each.end) for each in found])
            if len(WORD.findall(rest)) < 3:
                return True
    says_no = [antonym_words.STATES[0].sides(text) == {-1} or cues.reverses(text) for text in texts]
    return says_no[0] or _share(says_no) >= _MIN_REFUSING_SHARE


def _polarities(job: Job, texts: list[list[str]], centroids: Floats) -> Iterator[Polarity]:
    hyper = job.hyperparameters
    covers_both = [bool(re.match(antonym_words.EITHER_WAY, own[0])) for own in texts]
    for antonyms in (*antonym_words.STATES, *antonym_words.ACTIONS, antonym_words.DOING):
        sides = np.array([_side(antonyms, own, hyper.polar_share) for own in texts])
        sides[covers_both] = 0
        for intent in sides.nonzero()[0].tolist():
            others, opposite = np.flatnonzero(sides == -sides[intent]), NO_OPPOSITE
            if len(others):
                nearness = centroids[others] @ centroids[intent]
                nearest = int(others[nearness.argmax()])
                alike = np.flatnonzero(sides == sides[intent])
                is_mutual = alike[(centroids[alike] @ centroids[nearest]).argmax()] == intent
                if is_mutual and nearness.max() >= hyper.opposite_cosines[antonyms.negator is None]:
                    opposite = nearest
            yield Polarity(intent, antonyms, int(sides[intent]), opposite)

    takes_back = re.compile(f"{REVERSALS}|{antonym_words.TAKES_BACK}")
    for intent, own in enumerate(texts):
        if sum(bool(takes_back.search(text)) for text in own) <= len(own) // 15:
            yield Polarity(intent, antonym_words.UNDOING, 1, NO_OPPOSITE)
        if len(own) > 1 and _side(antonym_words.ASKING_ABOUT, ["", *own[1:]], hyper.polar_share) > 0:
            yield Polarity(intent, antonym_words.ASKING_ABOUT, 1, NO_OPPOSITE)
        elif verb := re.match(rf"(?!{antonym_words.LOOKING_UP})[a-z]{{3,}}(?= )", own[0]):  # as in block_card
            asked = Antonyms("(?!)", rf"{antonym_words.DID_YOU}{verb[0]}\w*", "(?!)")
            if len(own) > 1 and not any(map(asked.sides, own)):
                yield Polarity(intent, asked, 1, NO_OPPOSITE)


def _side(antonyms: Antonyms, texts: Sequence[str], min_share: float) -> int:
    """1 or -1 if the intent's name, or enough of its examples, are on that side and none is on the other."""
    sides = [antonyms.sides(text) for text in texts]
    for side in (1, -1):
        own, other = sides.count({side}), sides.count({-side})
        if (sides[0] == {side} or own >= min_share * len(texts)) and other <= own // 20:
            return side
    return 0
