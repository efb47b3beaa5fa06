"""Picks the encoder that suits the language of the data."""

import regex

from meant.core.progress import log
from meant.core.text import canonical
from meant.fitting.augmentation.label_names import label_examples
from meant.fitting.encoders.cache import load_encoder
from meant.fitting.job import Job
from meant.runtime.encoding.encoder import Encoder

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_SAMPLE_TEXTS = 400
_MOST_STRANGE = 0.35  # English sets measure up to 0.13, other languages from 0.55
_ENOUGH_WORDS, _MOST_STRANGE_OF_FEW = 12, 0.8
_MOST_IN_OTHER_SCRIPTS = 0.1
_WORD = regex.compile(r"[\p{L}\p{M}]{3,}|[^\P{L}\p{Latin}]+")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")


def choose_encoder(job: Job) -> Encoder:
    return load_encoder(choose_source(job))


def choose_source(job: Job, english: str = ENGLISH) -> str:
    """The user's encoder, else `english` if the data is English, else the multilingual one."""
    encoder = load_encoder(job.encoder or ENGLISH)
    if not _is_english_only(encoder) or not _is_foreign(encoder, _sample(job)):
        return job.encoder or english
    if job.encoder:
        log.warning(
            "Much of this data is not in the language of the encoder %s. Try --encoder %s",
            job.encoder,
            MULTILINGUAL,
        )
        return job.encoder
    log.info("Much of this data is not English, so the encoder is %s.", MULTILINGUAL)
    return MULTILINGUAL


def _is_foreign(encoder: Encoder, texts: list[str]) -> bool:
    other_script = sum(len(_OTHER_SCRIPT.findall(text)) > len(text) / 3 for text in texts)
    if other_script > _MOST_IN_OTHER_SCRIPTS * len(texts):
        return True
    # A few English labels, such as "login" and "signup", can all be missing from the vocabulary.
    most = (
        _MOST_STRANGE if sum(len(text.split()) for text in texts) >= _ENOUGH_WORDS else _MOST_STRANGE_OF_FEW
    )
    return strange_share(encoder, texts) > most


def strange_share(encoder: Encoder, texts: list[str]) -> float:
    """The mean share of a text's words that are in another script, or that the vocabulary lacks."""
    worded = [words for text in texts if (words := _WORD.findall(canonical(text).lower())[:50])]
    distinct = list({word for words in worded for word in words})
    # A cased vocabulary has names only with their capital.
    spellings = (
        encoder.tokenize([f" {spell(word)}" for word in distinct]) for spell in (str.lower, str.title)
    )
    pieces = [min(each, key=len) for each in zip(*spellings, strict=True)]
    strange = {
        word for word, ids in zip(distinct, pieces, strict=True) if len(ids) > 1 or _OTHER_SCRIPT.search(word)
    }
    return sum(sum(word in strange for word in words) / len(words) for words in worded) / max(len(worded), 1)


def _is_english_only(encoder: Encoder) -> bool:
    """Such a vocabulary has whole tokens for English words, and none for the commonest of other languages."""
    english = encoder.tokenize([" yesterday", " morning", " thanks"])
    others = encoder.tokenize([" porque", " werden", " быть"])
    return all(len(ids) == 1 for ids in english) and all(len(ids) > 1 for ids in others)


def _sample(job: Job) -> list[str]:
    texts = [example.text for example in job.data.examples] + job.unlabelled
    texts = sorted(texts or [example.text for example in label_examples(job)])
    return texts[:: len(texts) // _SAMPLE_TEXTS + 1]
