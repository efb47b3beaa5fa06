"""Jumper on made-up texts where the best step to stop at is known, and on several questions at once."""

import argparse
import random
from collections.abc import Mapping
from functools import partial
from itertools import accumulate, product
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

import meant
from benchmarks.jumper import Figures, add_run_options, run_all
from meant.runtime.model import Model

FILLER = ["the", "then", "over", "some", "quite", "with", "rather", "again", "also", "that", "here", "just"]
CUES = {1: ["apple", "cherry"], -1: ["hammer", "wrench"]}
CLASSES = {1: "A", -1: "B"}
CUE_CHANCE = 0.5
CUE_TRUTH = 0.75
QUESTIONS = {
    "colour": ["red", "green", "blue"],
    "size": ["small", "large"],
    "delivery": ["courier", "post", "pickup"],
}
# The simulation's own rewards, REINFORCE from the first epoch, and a network to suit sixteen words.
SETTINGS = {
    "reading_cost": 0,
    "warm_start": 0,
    "supervision": 0.5,
    "entropy": 0.02,
    "widths": 1,
    "filters": 16,
    "dropout": 0,
    "word_dropout": 0,
    "noise": 0,
    "epochs": 7,
    "batch_size": 100,
    "learning_rate": 0.01,
}


class Story(NamedTuple):
    pieces: list[str]
    votes: list[int]
    """Each piece's cue: 1 for A, −1 for B, 0 for none."""
    truth: int

    @property
    def text(self) -> str:
        return " ".join(self.pieces)

    def stop(self, lead: int) -> tuple[int, str] | None:
        """Where the rule "jump at this lead" stops, as the characters read, and its answer."""
        for count, total in enumerate(accumulate(self.votes), 1):
            if abs(total) == lead:
                return len(" ".join(self.pieces[:count])), CLASSES[total // lead]
        return None


def piece(dice: random.Random, cue: str | None) -> str:
    """Every piece ends alike, so nothing marks the last."""
    words = dice.choices(FILLER, k=3)
    if cue:
        words[dice.randrange(len(words))] = cue
    return " ".join(words) + ","


def stories(count: int, going_on: float, seed: int) -> list[Story]:
    dice, made = random.Random(seed), []
    for _ in range(count):
        truth = dice.choice((1, -1))
        votes: list[int] = []
        while not votes or dice.random() < going_on:
            votes.append((dice.random() < CUE_CHANCE) * (truth if dice.random() < CUE_TRUTH else -truth))
        made.append(Story([piece(dice, dice.choice(CUES[v]) if v else None) for v in votes], votes, truth))
    return made


def best_rule(going_on: float) -> tuple[int, float]:
    """By value iteration: the lead at which to jump, and the accuracy of doing so."""
    leads = np.arange(-20, 21)
    chance = 1 / (1 + ((1 - CUE_TRUTH) / CUE_TRUTH) ** leads)
    upward = chance * CUE_TRUTH + (1 - chance) * (1 - CUE_TRUTH)
    jump = value = np.maximum(chance, 1 - chance)
    for _ in range(2000):
        after_cue = upward * np.roll(value, -1) + (1 - upward) * np.roll(value, 1)
        wait = going_on * (CUE_CHANCE * after_cue + (1 - CUE_CHANCE) * value)
        value = np.maximum(jump, wait)
    # The first piece is always there.
    return int(leads[(leads > 0) & (jump >= wait)][0]), float(wait[leads == 0][0] / going_on)


def train_on_stories(count: int, going_on: float, seed: int, **options: Any) -> Model:
    rows = [{"text": each.text, "intent": CLASSES[each.truth]} for each in stories(count, going_on, seed)]
    return meant.train(rows, method="jumper", seed=seed, **options)


def judge_stops(model: Model, going_on: float, count: int) -> Figures:
    """On fresh texts. `rule_accuracy` is that of the best rule on these same texts."""
    fresh = stories(count, going_on, seed=-1_000_000)
    lead, optimum = best_rule(going_on)
    found = model.predict_many(story.text for story in fresh)
    stops = [(each.read, each.intent) if each.intent else None for each in found]
    ruled = [story.stop(lead) for story in fresh]

    def accuracy(answers: list[Any]) -> float:
        return mean(bool(one) and one[1] == CLASSES[s.truth] for one, s in zip(answers, fresh, strict=True))

    cues = {cue for each in CUES.values() for cue in each}
    rationales = [each.evidence.words for each in found if each.evidence]
    return {
        "accuracy": accuracy(stops),
        "rule_accuracy": accuracy(ruled),
        "optimum": optimum,
        "best_lead": lead,
        "best_step": mean(stop == rule for stop, rule in zip(stops, ruled, strict=True)),
        "none": mean(stop is None for stop in stops),
        "pieces_read": mean(each.text[: each.read].count(",") for each in found),
        "top_word_is_cue": mean(bool(words and words[0].text in cues) for words in rationales or [None]),
    }


def orders(count: int, seed: int) -> list[dict[str, Any]]:
    """Ten pieces, of which one names the value of each question. A fifth of the values are never named."""
    dice, made = random.Random(seed), []
    for _ in range(count):
        labels = {
            name: dice.choice(each) if dice.random() < 0.8 else None for name, each in QUESTIONS.items()
        }
        cues = [*labels.values(), *[None] * 7]
        dice.shuffle(cues)
        made.append({"text": " ".join(piece(dice, cue) for cue in cues), "labels": labels})
    return made


def judge_questions(model: Model, count: int) -> Figures:
    fresh = orders(count, seed=-1_000_000)
    pairs = list(zip(fresh, model.predict_many(row["text"] for row in fresh), strict=True))
    jumps = [
        (row["labels"][name], row["text"][evidence.start : evidence.end], evidence.words)
        for row, each in pairs
        for name, evidence in ((each.evidence and each.evidence.questions) or {}).items()
    ]
    return {
        "accuracy": mean(each.labels == row["labels"] for row, each in pairs),
        "evidence_has_cue": mean(bool(value and value in text) for value, text, _ in jumps),
        "top_word_is_cue": mean(bool(words and words[0].text == value) for value, _, words in jumps),
        "characters_read": mean((each.read or 0) / len(each.text) for _, each in pairs),
    }


def run(
    encoder: str | None, changes: Mapping[str, str], texts: int, case: str, seed: int
) -> dict[str, Figures]:
    if case == "questions":
        model = meant.train(orders(300, seed), method="jumper", seed=seed, encoder=encoder, settings=changes)
        return {case: judge_questions(model, 1000)}
    model = train_on_stories(texts, float(case), seed, encoder=encoder, settings={**SETTINGS, **changes})
    return {f"going on {case}": judge_stops(model, float(case), 5000)}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--texts", type=int, default=15_000, help="to train on")
    arguments.add_argument(
        "--cases",
        nargs="+",
        default=["0.98", "0.95", "questions"],
        help="a number is the chance that a text goes on after a piece",
    )
    arguments.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    add_run_options(arguments)
    given = arguments.parse_args()
    changes = dict(pair.split("=") for pair in given.set)
    jobs = list(product(given.cases, range(given.seeds)))
    run_all("simulation", partial(run, given.encoder, changes, given.texts), jobs, given.processes)


if __name__ == "__main__":
    main()
