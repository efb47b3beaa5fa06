"""Training and test rows that share no text."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from meant.core.dataset import Example
from meant.core.errors import DataError
from meant.core.progress import log
from meant.core.repeats import group_repeats
from meant.core.text import counted, is_blank, repeat_key

_TEST_SHARE = 0.2


def split_examples(
    examples: Sequence[Example], given_test: Sequence[Example] | None, seed: int
) -> tuple[list[Example], list[Example]]:
    """Tests on the given rows, else on those marked as test data, else on a fifth of each intent."""
    rest = [example for example in examples if example.split != "test"]
    offered = examples if given_test is None else given_test
    test = [example for example in offered if example.split == "test"] or list(given_test or ())
    if not test:
        return _hold_out(rest, seed)
    if not rest:  # every row is marked as test data
        return _hold_out([replace(example, split=None) for example in examples], seed)
    tested = {repeat_key(example.text) for example in test}
    train = [example for example in rest if repeat_key(example.text) not in tested]
    if not train:
        raise DataError(
            "Every training text is also a test text. Test on other examples, or leave out --test."
        )
    if len(train) < len(rest):
        log.warning(
            "Not training on %s whose text is in the test data.", counted(len(rest) - len(train), "row")
        )
    return train, test


def few_of_each(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    """At most `count` rows of each intent, at random. Dev rows would be further examples, so they go."""
    by_intents: dict[tuple[str, ...], list[Example]] = {}
    for example in Random(seed).sample(examples, len(examples)):
        if example.split is None:
            by_intents.setdefault(example.intents, []).append(example)
    return [example for rows in by_intents.values() for example in rows[:count]]


def _hold_out(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    by_intents: dict[tuple[str, ...], list[list[Example]]] = {}
    for group in group_repeats(examples):
        if not is_blank(group[0].text) and all(example.split is None for example in group):
            intents = sorted({intent for example in group for intent in example.intents})
            by_intents.setdefault(tuple(intents), []).append(group)
    random = Random(seed)
    tested = set()
    for _, groups in sorted(by_intents.items()):
        keys = sorted(repeat_key(group[0].text) for group in groups)
        tested.update(random.sample(keys, min(max(1, round(len(keys) * _TEST_SHARE)), len(keys) - 1)))
    if not tested:
        raise DataError(
            "No intent has two different texts, so none can be held out. Add examples, or give --test."
        )
    train = [example for example in examples if repeat_key(example.text) not in tested]
    return train, [example for example in examples if repeat_key(example.text) in tested]
