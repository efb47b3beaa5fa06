"""Scope rules: how much a text looks like any known intent."""

from dataclasses import dataclass

from meant.core.arrays import Floats
from meant.runtime.storage.part import Part


class ScopeRule(Part):
    def scope(self, scores: Floats, further: Floats) -> Floats:
        """`scores` are the intents' columns, narrowed; `further` are the head's other columns."""
        raise NotImplementedError


@dataclass
class TopScore(ScopeRule, kind="top-score"):
    """The best intent's score, less that of the out-of-scope column where there is one."""

    allowances: Floats | None = None
    """What is added where each intent is the best. One with few examples scores low even when right."""

    def scope(self, scores: Floats, further: Floats) -> Floats:
        scope = scores.max(axis=1) - further.sum(axis=1)
        return scope if self.allowances is None else scope + self.allowances[scores.argmax(axis=1)]
