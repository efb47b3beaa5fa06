"""What labels themselves say about their intents."""

import re

from meant.core.dataset import Example
from meant.fitting.job import Job

_WORD_BREAK = re.compile(
    r"[_\s]+|(?<=\w)[-./:#+]+(?=\w)|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)"
)


def label_words(label: str) -> str:
    """`card_lost`, `CardLost` and `card/lost` all read "card lost"."""
    return _WORD_BREAK.sub(" ", label).strip().lower() or label


def label_examples(job: Job) -> list[Example]:
    """Each intent's name, and its description where it has one, as examples of it."""
    return [
        Example(text, intent)
        for intent in job.intents
        for text in (label_words(intent), job.descriptions.get(intent))
        if text
    ]


def label_sentences(job: Job) -> list[Example]:
    """With no example at all, names are also put in a sentence: the encoder knows those better."""
    if job.data.examples:
        return []
    return [Example(f"Tell me about {label_words(intent)}", intent) for intent in job.intents]
