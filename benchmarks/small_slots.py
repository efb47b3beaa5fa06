"""Slots of small bots, on values and sentences that their examples lack, and on replies to a question."""

import argparse
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import mean

import yaml

from benchmarks.common import record
from meant.core.context import Context
from meant.core.dataset import Dataset, Example, Span
from meant.methods.training import Recipe

GROUPS = ("seen sentence", "unseen sentence", "reply")
_EXAMPLES_A_FRAME = 2
_TESTS_A_FRAME = 5
_SEEDS = 3


def bots(split: str, seed: int) -> dict[str, tuple[list[Example], list[Example]]]:
    """Each bot's training rows and test rows. A test row's `template` names its group."""
    described = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text("utf-8"))
    half = slice(("dev", "test").index(split), None, 2)
    built = {}
    for name, bot in described.items():
        rng = random.Random(seed)
        pools = {slot: pool for slots, pool in bot["values"].items() for slot in slots.split(", ")}
        seen = {slot: cycle(rng.sample(pool["seen"], len(pool["seen"]))) for slot, pool in pools.items()}
        unseen = {slot: cycle(pool["unseen"][half]) for slot, pool in pools.items()}
        new_frames = {intent: frames[half] for intent, frames in bot["unseen"].items()}
        tests = [
            replace(row, template=group)
            for group, frames in zip(GROUPS, (bot["seen"], new_frames), strict=False)
            for row in _rows(frames, unseen, _TESTS_A_FRAME)
            if row.slots
        ]
        for slot, pool in pools.items():
            asked = Context(expected_slots=(slot,))
            tests += [
                Example(text, None, (Span(0, len(text), slot),), context=asked, template="reply")
                for text in pool["unseen"][half]
            ]
        built[name] = list(dict.fromkeys(_rows(bot["seen"], seen, _EXAMPLES_A_FRAME))), tests
    return built


def _rows(frames: dict[str, list[str]], values: dict[str, Iterator[str]], count: int) -> Iterator[Example]:
    for intent, own in frames.items():
        for frame in own * count:
            text, spans = "", []
            for plain, slot in re.findall(r"([^{]+)|\{(\w+)\}", frame):
                value = plain or next(values[slot])
                spans += [Span(len(text), len(text + value), slot)] if slot else []
                text += value
            yield Example(text, intent, tuple(spans))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--split", choices=("dev", "test"), default="test")
    split = arguments.parse_args().split
    right: dict[str | None, list[bool]] = {group: [] for group in GROUPS}
    for seed in range(_SEEDS):
        for examples, tests in bots(split, seed).values():
            model = Recipe.checked("fast", seed=seed).train(Dataset(examples))
            texts = [{"text": row.text, "context": row.context.to_dict()} for row in tests]
            for row, answer in zip(tests, model.predict_many(texts), strict=True):
                wanted, found = ([(s.start, s.end, s.name) for s in each.slots] for each in (row, answer))
                right[row.template].append(wanted == found)
    record("slots", f"small bots {split}", {group: mean(right[group]) * 1.0 for group in GROUPS})


if __name__ == "__main__":
    main()
