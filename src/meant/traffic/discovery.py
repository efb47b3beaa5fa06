"""Finds candidate intents in traffic."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from meant.analysis.evaluation import predict_with_progress
from meant.analysis.keywords import plain_words
from meant.core.arrays import Floats, Ints, unit_rows
from meant.core.dataset import Dataset, is_out_of_scope_name
from meant.core.errors import UsageError
from meant.core.limits import MAX_INTENTS
from meant.core.prediction import Prediction
from meant.core.text import canonical
from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Job
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.model import Model
from meant.traffic.grouping import NO_GROUP, extend_groups, find_groups, poorly_served, support
from meant.traffic.naming import LlmNamer, keywords_of, ranked_names, unused_name
from meant.traffic.pool import Message, affordable, collect, without_mash

_MAX_TEXTS = 100_000
_MAX_CLUSTERED = 15_000  # the others join the group of their nearest text
_DOUBTED_SHARE = 0.2  # of in-scope texts: a model's own threshold lets most near misses through
_CHARACTERS_READ = 2_000
_EXAMPLES = 5
_EXAMPLE_CANDIDATES = 50
_NEAR_DUPLICATE = 0.9


@dataclass
class Group:
    """A candidate intent."""

    name: str
    size: int
    """How many rows of the traffic it holds, repeats included."""
    keywords: list[str]
    examples: list[str]
    """A few typical texts that differ from each other."""
    nearest_intent: str | None
    """The model's intent that these texts are most like. None without a model."""
    rows: list[int] = field(repr=False)
    """Positions in the traffic, from 0."""
    texts: list[str] = field(repr=False)
    """Every distinct text, the most typical first, so that strays come last."""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "texts"}


@dataclass(frozen=True)
class Discovery:
    groups: list[Group]
    """The most worth adding first: large, tight and poorly served."""
    rows: int
    """How many rows the traffic has."""

    def to_dict(self) -> dict[str, Any]:
        return {"groups": [group.to_dict() for group in self.groups], "rows": self.rows}


def discover_groups(
    texts: Iterable[str],
    model: Model | None = None,
    *,
    count: int | None = None,
    encoder: str | None = None,
    namer: LlmNamer | None = None,
    seed: int = 0,
) -> Discovery:
    """Groups the texts that `model` does not serve, or all of them where there is no model."""
    if count is not None and not 1 <= count <= MAX_INTENTS:
        raise UsageError(f"groups is {count}. Ask for 1 to {MAX_INTENTS:,}, or leave it out.")
    pool = collect(texts, _MAX_TEXTS, seed)
    if not pool.messages:
        return Discovery([], pool.rows)
    chosen = _encoder(model, encoder, [message.text for message in pool.messages])
    if not (messages := without_mash(pool.messages, chosen)):
        return Discovery([], pool.rows)
    corpus = _Corpus(messages, model, chosen)
    labels = corpus.labels(count, seed)
    ranked = sorted(
        (corpus.describe(np.flatnonzero(labels == label)) for label in np.unique(labels[labels != NO_GROUP])),
        key=lambda described: -described.worth,
    )
    asked = namer.names([each.group.examples for each in ranked]) if namer else [""] * len(ranked)
    taken = list(model.intents if model else ())
    for each, name in zip(ranked, asked, strict=True):
        each.group.name = unused_name([name] if name else each.names, taken)
        taken.append(each.group.name)
    return Discovery([each.group for each in ranked], pool.rows)


@dataclass(frozen=True)
class _Described:
    group: Group
    names: list[str]
    worth: float


class _Corpus:
    """The distinct texts with their vectors. The first `clustered` are a sample, with words and answers."""

    def __init__(self, messages: Sequence[Message], model: Model | None, encoder: Encoder) -> None:
        self.messages = sorted(messages, key=lambda message: message.priority)
        self.repeats = np.array([len(message.rows) for message in self.messages])
        texts = [canonical(message.text[:_CHARACTERS_READ]) for message in self.messages]
        self.encoder, self.vectors = encoder, encoder.vectors(texts)
        self.clustered = min(len(texts), affordable(model, _MAX_CLUSTERED))
        self.words = [plain_words(text) for text in texts[: self.clustered]]
        self.frequencies = Counter(word for words in self.words for word in set(words))
        self.answers: list[Prediction] = []
        if model:
            # A method with a rule of its own, such as an LLM's, keeps it.
            reject = None if model.decider.reject is None else _DOUBTED_SHARE
            self.answers = predict_with_progress(model, texts[: self.clustered], reject=reject)
        self.doubted = np.array([_is_doubted(each) for each in self.answers] or [True] * self.clustered)

    def labels(self, count: int | None, seed: int) -> Ints:
        sample, others = np.split(self.vectors, [self.clustered])
        baseline = self.encoder.baseline
        labels = np.full(self.clustered, NO_GROUP)
        rows = np.flatnonzero(poorly_served(sample, self.doubted, baseline) if self.answers else self.doubted)
        if len(rows):
            words = [self.words[row] for row in rows]
            labels[rows] = find_groups(sample[rows], words, self.repeats[rows], baseline, count, seed)
        if not len(others):
            return labels
        return np.append(labels, extend_groups(others, sample, labels, baseline, with_noise=bool(count)))

    def describe(self, members: Ints) -> _Described:
        sampled = members[members < self.clustered]
        words = [self.words[row] for row in sampled]
        centroid = unit_rows(np.sqrt(self.repeats[members], dtype=np.float32) @ self.vectors[members])
        members = members[np.argsort(-self.vectors[members] @ centroid, kind="stable")]
        texts = [self.messages[row].text for row in members]
        rows = sorted(position for row in members for position in self.messages[row].rows)
        keywords = keywords_of(words, self.frequencies, self.clustered)
        examples = [texts[at] for at in _varied(self.vectors[members[:_EXAMPLE_CANDIDATES]])]
        group = Group("", len(rows), keywords, examples, self._nearest_intent(sampled), rows, texts)
        cohesion = support(self.vectors[sampled], self.repeats[sampled], self.encoder.baseline).mean()
        worth = float(len(rows) * cohesion * self.doubted[sampled].mean())
        return _Described(group, ranked_names(keywords, words, centroid, self.encoder), worth)

    def _nearest_intent(self, members: Ints) -> str | None:
        totals: dict[str, float] = {}
        for row in members if self.answers else ():
            for ranked in self.answers[row].ranking:
                if not is_out_of_scope_name(ranked.intent):
                    totals[ranked.intent] = totals.get(ranked.intent, 0) + ranked.confidence
        return max(totals, key=totals.__getitem__, default=None)


def _encoder(model: Model | None, asked: str | None, texts: list[str]) -> Encoder:
    if model and model.encoder and not asked:
        return model.encoder
    return choose_encoder(Job(Dataset(), [], unlabelled=texts, encoder=asked))


def _is_doubted(answer: Prediction) -> bool:
    """A refusal has no intent, and yet the model has understood it."""
    return not answer.negated if answer.intent is None else is_out_of_scope_name(answer.intent)


def _varied(vectors: Floats) -> list[int]:
    """The first few rows, with those that nearly repeat an earlier one put last."""
    is_repeat = np.tril(vectors @ vectors.T, -1).max(axis=1) > _NEAR_DUPLICATE
    return np.argsort(is_repeat, kind="stable")[:_EXAMPLES].tolist()
