"""Examples that have the same text."""

from collections.abc import Iterable

from meant.core.dataset import Example
from meant.core.text import repeat_key


def group_repeats(examples: Iterable[Example]) -> list[list[Example]]:
    """One group for each distinct text, in order of first appearance."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(repeat_key(example.text), []).append(example)
    return list(groups.values())


def conflicts(examples: Iterable[Example]) -> list[list[Example]]:
    """For each text under several labels, one example of each label."""
    repeated = (group for group in group_repeats(examples) if len(group) > 1)
    labelled = ({frozenset(example.intents): example for example in group} for group in repeated)
    return [list(by_label.values()) for by_label in labelled if len(by_label) > 1]
