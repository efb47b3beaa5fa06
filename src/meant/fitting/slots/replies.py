"""Made-up replies to a bot's question, so that `expected_slots` works where no example has a context."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from meant.fitting.slots import english
from meant.fitting.slots.annotation import Annotation, Mark, Marked
from meant.fitting.slots.value_sampling import ValueSampler
from meant.runtime.slots.phrases import key_of

_REPLIES = 200
_REPLIES_A_LABEL = (4, 24)
_FRAMED_SHARE = 0.4
_LOWERED_SHARE = 0.3
_PUNCTUATED_SHARE = 0.15
_UNASKED_SHARE = 0.3
_SEVERAL_ASKED_SHARE = 0.15
_NON_ANSWERS_A_REPLY = 0.4


def made_up_replies(
    rows: Sequence[Marked], annotation: Annotation, sampler: ValueSampler, seed: int
) -> list[Marked]:
    """Values alone or in a short phrase, and texts that answer nothing.

    A reply's intent is random, since the classifier's may be any.
    """
    rng = random.Random(seed)
    labels = [label for label in range(len(annotation.tags.labels)) if sampler.has_values(label)]
    if not labels:
        return []

    def asked(text: str, marks: tuple[Mark, ...], expected: int) -> Marked:
        others = [rng.choice(labels)] * (rng.random() < _SEVERAL_ASKED_SHARE)
        intent = rng.randrange(len(annotation.tags.of_intent))
        return Marked(text, (intent,), marks, expected=(expected, *others))

    def reply(label: int) -> Marked:
        value = sampler.draw(label)
        value = value.lower() if rng.random() < _LOWERED_SHARE else value
        if rng.random() < _UNASKED_SHARE:
            own = annotation.tags.of_intent[:, label].nonzero()[0].tolist()
            return Marked(
                value,
                rng.choice(((), tuple(rng.sample(own, min(len(own), 1))))),
                (Mark(0, len(value), label),),
                expected=(),
            )
        is_framed = annotation.is_english and rng.random() < _FRAMED_SHARE
        before, after = (rng.choice(english.REPLY_FRAMES) if is_framed else "{}").split("{}")
        after += rng.choice("..!?") * (rng.random() < _PUNCTUATED_SHARE)
        return asked(before + value + after, (Mark(len(before), len(before + value), label),), label)

    def joint_reply(one: int, other: int) -> Marked:
        first, second = sampler.draw(one), sampler.draw(other)
        text = f"{first} {second}"
        marks = Mark(0, len(first), one), Mark(len(first) + 1, len(text), other)
        row = asked(text, marks, one)
        return replace(row, expected=rng.choice(((one, other), (one, other), (one,), (other,))))

    fewest, most = _REPLIES_A_LABEL
    replies = [reply(label) for label in labels * min(max(_REPLIES // len(labels), fewest), most)]
    pairs = [pair for pair in sampler.neighbours if pair[0] != pair[1]]
    replies += [joint_reply(*rng.choice(pairs)) for _ in range(most if pairs else 0)]
    values = {key_of(row.text[mark.start : mark.end]) for row in rows for mark in row.marks}
    usual = english.NON_ANSWERS if annotation.is_english else ()
    for texts, is_asked in ((usual, True), ([*usual, *_plain_words(rows)], False)):
        if pool := [text for text in texts if key_of(text) not in values]:
            count = min(int(_NON_ANSWERS_A_REPLY * len(replies)) + 10, len(pool))
            for text in rng.sample(pool, count):
                text = rng.choice((text, text, text.capitalize()))
                replies.append(
                    asked(text, (), rng.choice(labels)) if is_asked else Marked(text, (), (), expected=())
                )
    return replies


def _plain_words(rows: Sequence[Marked]) -> Iterator[str]:
    """The last word or two of each row without slots."""
    endings = (row.text.split()[-1 - turn % 2 :] for turn, row in enumerate(rows) if not row.marks)
    return iter(dict.fromkeys(" ".join(words) for words in endings if "".join(words).isalpha()))
