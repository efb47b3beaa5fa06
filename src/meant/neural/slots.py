"""JointBERT's slot head: a linear layer on each word's first token, with or without a CRF."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from meant.core.arrays import Ints
from meant.core.dataset import Example
from meant.core.text import canonical
from meant.fitting.job import Job
from meant.fitting.slots import fit_tagger
from meant.fitting.slots.annotation import Marked, annotate, unit_tags
from meant.fitting.slots.augmentation import augment
from meant.fitting.slots.calibration import PRIOR, fit_calibration
from meant.fitting.slots.value_sampling import ValueSampler
from meant.neural.backbone import DROPOUT, Tokens, to_numpy
from meant.neural.corpus import Corpus
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.slots.contract import Tagger
from meant.runtime.slots.scorers import LinearScorer, MeanScorer
from meant.runtime.slots.tagger import SlotTagger
from meant.runtime.slots.units import Units

NO_TAG = -1


def crf_loss(emissions: Tensor, tags: Tensor, transitions: Tensor, follows: Tensor) -> Tensor:
    """For each text, log Σ exp(score) over all sequences that keep the BIO rules, less the gold score.

    `emissions` is texts by words by tags. A text starts as if after tag 0, and is padded with NO_TAG.
    """
    real, gold = tags != NO_TAG, tags.clamp(min=0)
    peaks = emissions.detach().amax(dim=2, keepdim=True)
    odds, weights = (emissions - peaks).exp() + 1e-20, transitions.exp() * follows
    reached, totals = weights[:1], []
    for step in odds.unbind(1):
        here = reached * step
        totals.append(here.sum(dim=1, keepdim=True))
        reached = (here / totals[-1]) @ weights
    everything = (torch.stack(totals, dim=1).log() + peaks)[..., 0]
    previous = functional.pad(gold[:, :-1], (1, 0))
    moves = transitions.flatten().gather(0, (previous * len(transitions) + gold).flatten()).view_as(gold)
    return ((everything - emissions.gather(2, gold[..., None])[..., 0] - moves) * real).sum(dim=1)


class Marks:
    """A job's spans, read once however many models learn from parts of it."""

    def __init__(self, job: Job) -> None:
        self.annotation = annotate(job)
        self._rows = dict(zip(job.data.examples, self.annotation.rows, strict=True))

    def of(self, examples: Sequence[Example]) -> list[Marked]:
        """An example that is not the job's has no slots."""
        return [self._rows.get(each) or Marked(canonical(each.text), (), ()) for each in examples]

    def augmented(self, job: Job, count: int) -> list[Example]:
        """New examples, made from those of `job` with other values in their slots. `of` knows their marks."""
        own = self.of(job.data.examples)
        sampler = ValueSampler(own, self.annotation, job.data.lexicon, (), job.seed)
        rows = augment(own, self.annotation, sampler, count, job.seed)
        examples = [Example(row.text, tuple(job.intents[at] for at in row.intents) or None) for row in rows]
        self._rows = dict(zip(examples, rows, strict=True)) | self._rows
        return examples


def read_marks(job: Job) -> Marks | None:
    """None where no span can be learned."""
    marks = Marks(job) if job.data.has_slots else None
    return marks if marks and any(row.marks for row in marks.annotation.rows) else None


class SlotHead(nn.Module):
    def __init__(self, corpus: Corpus, examples: Sequence[Example], marks: Marks, crf: bool) -> None:
        """`corpus` holds the texts of `examples`."""
        super().__init__()
        self.corpus, self.annotation = corpus, marks.annotation
        count = len(self.annotation.tags)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(corpus.backbone.token_width, count)
        self.transitions = nn.Parameter(torch.zeros(count, count)) if crf else None
        self.follows = corpus.backbone.tensor(self.annotation.tags.follows)
        self.words = _words(corpus, marks.of(examples), self.annotation.by_letter)

    def loss(self, tokens: Tokens, batch: Sequence[int]) -> Tensor:
        """`tokens` are from the last layer."""
        words = [self.words[position] for position in batch]
        padded = np.zeros((2, len(batch), max(1, *(each.shape[1] for each in words))), np.int64)
        padded[1] = NO_TAG
        for row, each in enumerate(words):
            padded[:, row, : each.shape[1]] = each
        firsts, tags = self.corpus.backbone.tensor(padded)
        with torch.autocast(tags.device.type, enabled=False):
            emissions = self.output(self.dropout(tokens.states.float())).take_along_dim(
                firsts[..., None], dim=1
            )
            if self.transitions is not None:
                return crf_loss(emissions, tags, self.transitions, self.follows).mean()
            total = functional.cross_entropy(emissions.mT, tags, ignore_index=NO_TAG, reduction="sum")
            return total / max(int((padded[1] != NO_TAG).sum()), 1)

    def tagger(self) -> SlotTagger:
        return SlotTagger(
            self.annotation.tags,
            lexicon=None,
            by_letter=self.annotation.by_letter,
            layers=[self.corpus.backbone.depth],
            scorer=LinearScorer(to_numpy(self.output.weight.T), to_numpy(self.output.bias)),
            transitions=None if self.transitions is None else to_numpy(self.transitions),
        )


def _words(corpus: Corpus, rows: Sequence[Marked], by_letter: bool) -> list[Ints]:
    """For each text, its words' first tokens above their tags, as far as training reads."""
    units = Units([row.text for row in rows], by_letter)
    tokens = corpus.backbone.tokenizer.encode_batch(list(units.texts), add_special_tokens=False)
    firsts = units.align(tokens).first - np.cumsum([0, *map(len, tokens)])[units.owners]
    is_read = firsts < np.array([len(ids) for ids in corpus.sequences])[units.owners]
    pairs = np.stack([firsts + len(corpus.backbone.conventions.opening), unit_tags(rows, units)])[:, is_read]
    return np.split(pairs, np.bincount(units.owners[is_read], minlength=len(rows)).cumsum()[:-1], axis=1)


def averaged(tuned: SlotTagger | None, other: Tagger | None) -> Tagger | None:
    """The mean of a SlotHead's tagger and `fast`'s, which also knows spellings, lookups and neighbours."""
    if tuned is None:
        return other
    assert isinstance(other, SlotTagger)
    assert isinstance(tuned.scorer, LinearScorer)
    assert other.scorer
    weights = tuned.scorer.weights
    padded = np.concatenate([weights * (layer in tuned.layers) for layer in other.layers])
    scorer = MeanScorer([other.scorer, replace(tuned.scorer, weights=padded)])
    transitions = [each.transitions for each in (tuned, other) if each.transitions is not None]
    return replace(other, scorer=scorer, transitions=np.sum(transitions, axis=0) / 2)


def calibrated_average(tuned: SlotTagger | None, job: Job, encoder: Encoder) -> Tagger | None:
    """`averaged` with a new tagger of `fast`'s, and calibrated as a whole on the job's dev rows."""
    tagger = averaged(tuned, fit_tagger(job, encoder))
    if tuned and isinstance(tagger, SlotTagger):
        tagger.calibration = fit_calibration(tagger, job, encoder, PRIOR)
    return tagger
