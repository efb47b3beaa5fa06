"""Finds what in the data will hurt a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from meant.analysis.findings import Finding, plain_findings
from meant.analysis.keywords import marking_words
from meant.core.arrays import Floats
from meant.core.dataset import Dataset, Example
from meant.core.repeats import group_repeats
from meant.core.text import is_blank, repeat_key
from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Job
from meant.fitting.kernel.learner import Learner

_WORDS = 8
_OVERLAP = 0.1  # of the smaller intent's examples
_FEWEST_MIX_UPS = 3


@dataclass(frozen=True)
class Suspect:
    """An example that the other examples would put under another intent."""

    text: str
    intent: str
    suggested: str
    margin: float
    """How far the suggested intent is ahead. Over 0.5 is a strong sign."""
    place: str


@dataclass(frozen=True)
class DataCheck:
    examples: int
    intents: int
    findings: list[Finding]
    suspects: list[Suspect]
    """The likeliest first."""
    words: dict[str, list[str]]
    """The words that mark each intent."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check_data(data: Dataset, encoder: str | None = None) -> DataCheck:
    filled = data.with_examples(example for example in data.examples if not is_blank(example.text))
    blank = [Finding("blank", "has no text", [each.place]) for each in data.examples if is_blank(each.text)]
    suspects = _suspects(filled, encoder) if len(filled.intents) > 1 else []
    return DataCheck(
        examples=len(data.examples),
        intents=len(data.intents),
        findings=[*plain_findings(filled.examples), *_overlaps(filled.examples, suspects), *blank],
        suspects=suspects,
        words=marking_words(filled.examples, _WORDS),
    )


def _suspects(data: Dataset, encoder: str | None) -> list[Suspect]:
    job = Job(data, data.intents, encoder=encoder)
    groups = {repeat_key(group[0].text): group for group in group_repeats(data.examples)}
    columns = {intent: column for column, intent in enumerate(job.intents)}
    suspects = [
        suspect
        for text, scores in Learner.prepare(job, choose_encoder(job)).leave_one_out_scores()
        for example in groups[repeat_key(text)]
        for suspect in _doubts(example, scores, columns, job.intents)
    ]
    return sorted(suspects, key=lambda suspect: -suspect.margin)


def _doubts(
    example: Example, scores: Floats, columns: dict[str, int], intents: list[str]
) -> Iterator[Suspect]:
    own = [columns[intent] for intent in example.intents]
    others = scores.copy()
    others[own] = -np.inf
    best = int(others.argmax())
    for column in own:
        if (margin := float(others[best] - scores[column])) > 0:
            yield Suspect(example.text, intents[column], intents[best], round(margin, 3), example.place)


def _overlaps(examples: Sequence[Example], suspects: Sequence[Suspect]) -> Iterator[Finding]:
    sizes = Counter(intent for example in examples for intent in example.intents)
    mix_ups: dict[tuple[str, ...], list[str]] = {}
    for suspect in suspects:
        mix_ups.setdefault(tuple(sorted((suspect.intent, suspect.suggested))), []).append(suspect.place)
    for (one, other), found in sorted(mix_ups.items(), key=lambda item: -len(item[1])):
        if len(found) >= max(_FEWEST_MIX_UPS, _OVERLAP * min(sizes[one], sizes[other])):
            yield Finding(
                "overlap", f"{one} and {other}: {len(found)} examples look more like the other", found
            )
