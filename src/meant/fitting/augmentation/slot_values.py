"""Examples with other values in their slots, so that a value does not steer the intent."""

from collections.abc import Iterator
from random import Random

from meant.core.dataset import Example, Span
from meant.core.text import canonical
from meant.fitting.job import Job

_MAX_ROWS = 400
_ROWS_AN_EXAMPLE = 2
_MIN_FREE_TEXT_WORDS = 1.6
_MAX_BORROWED_WORDS = 4


def with_other_values(job: Job) -> list[tuple[Example, str | None]]:
    """New examples, each with the text of the one that it was made from, if any."""
    examples = sorted(job.data.examples, key=lambda example: example.text)
    uses: dict[tuple[object, str], list[tuple[Example, Span]]] = {}
    for example in examples:
        for span in example.slots if example.intents else ():
            uses.setdefault((example.intent, span.entity or span.name), []).append((example, span))
    random = Random(job.seed)
    short = [each for each in examples if not each.slots and len(each.text.split()) <= _MAX_BORROWED_WORDS]
    made: list[tuple[Example, str | None]] = []
    for (intent, name), marked in uses.items():
        if lookup := job.data.lexicon.lookups.get(name):
            values = sorted(lookup.values)
            values = random.sample(values, min(len(values), _MAX_ROWS // len(uses) + 1))
            is_exclusive = sum(other == name for _, other in uses) == 1
            made += _listed(marked, values, is_exclusive, random)
        elif _is_free_text(marked) and (borrowed := [each.text for each in short if each.intent != intent]):
            framed = [(example, span) for example, span in marked if span.start > 0] * _ROWS_AN_EXAMPLE
            made += [_filled(example, span, random.choice(borrowed)) for example, span in framed]
    return random.sample(made, min(len(made), _MAX_ROWS))


def _listed(
    marked: list[tuple[Example, Span]], values: list[str], is_exclusive: bool, random: Random
) -> Iterator[tuple[Example, str | None]]:
    """Each value in some example, and also alone if an example shows that a value alone has this intent."""
    stands_alone = is_exclusive and any(
        span.end - span.start == len(example.text) for example, span in marked
    )
    for value in values:
        yield _filled(*random.choice(marked), value)
        if stands_alone:
            yield Example(value, marked[0][0].intent), None


def _is_free_text(marked: list[tuple[Example, Span]]) -> bool:
    """Whether a slot's values are phrases that seldom repeat, such as tasks and titles."""
    values = [example.text[span.start : span.end] for example, span in marked]
    words = [sum(word.replace("'", "").isalpha() for word in value.split()) for value in values]
    has_digits = any(letter.isdigit() for value in values for letter in value)
    is_varied = len(set(values)) >= max(4, 0.8 * len(values))
    return is_varied and sum(words) >= _MIN_FREE_TEXT_WORDS * len(words) and not has_digits


def _filled(example: Example, span: Span, value: str) -> tuple[Example, str]:
    text = example.text
    return Example(text[: span.start] + value + text[span.end :], example.intent), canonical(text)
