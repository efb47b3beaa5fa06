"""The words that mark each intent."""

import math
from collections import Counter
from collections.abc import Sequence

from meant.core.dataset import Example
from meant.core.text import repeat_key
from meant.runtime.text.segments import words

_MARKS = "\"'.,;:!?()[]{}¿¡。，、！？"


def plain_words(text: str) -> list[str]:
    """A text's words in lower case, without the marks round them."""
    text = repeat_key(text)
    return list(filter(None, (text[start:end].strip(_MARKS) for start, end in words(text))))


def marking_words(examples: Sequence[Example], count: int) -> dict[str, list[str]]:
    """For each intent, the words that many of its examples have and few others do."""
    everywhere: Counter[str] = Counter()
    within: dict[str, Counter[str]] = {}
    sizes = Counter(intent for example in examples for intent in example.intents)
    for example in examples:
        present = dict.fromkeys(plain_words(example.text)).keys()
        everywhere.update(present)
        for intent in example.intents:
            within.setdefault(intent, Counter()).update(present)

    def best(intent: str) -> list[str]:
        others = len(examples) - sizes[intent]
        marks = {}
        for word, seen in within[intent].items():
            inside, outside = seen / sizes[intent], (everywhere[word] - seen + 1) / (others + 2)
            if inside > outside:
                marks[word] = (inside - outside) * math.log(inside / outside)
        return sorted(marks, key=lambda word: -marks[word])[:count]

    return {intent: best(intent) for intent in sorted(within)}
