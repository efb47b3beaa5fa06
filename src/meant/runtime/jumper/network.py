"""Jumper's trained network: filters over a piece, a GRU over the pieces, and a policy for each question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from meant.core.arrays import Floats, Ints, sigmoid, softmax
from meant.runtime.encoding.session import open_session
from meant.runtime.jumper.words import WordTable
from meant.runtime.storage.part import File, Part

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

WAIT = 0
"""The action that the paper calls None. Action `n` is a question's n-th value."""
NO_ACTION = -1e4
"""The logit that fills out a question with fewer values than another."""


class Step(NamedTuple):
    """The controller's work on one piece of each of several texts."""

    state: Floats
    logits: Floats
    """Texts by questions by actions."""
    gate_slopes: Floats
    """Texts by 3 by units: how each unit of `state` moves with the input of each of its gates."""


@dataclass(eq=False, repr=False)
class Network(Part, kind="jumper-network"):
    words: WordTable
    filters: File
    """A graph from `windows`, each its vectors end to end, to `responses`, narrowest filters first."""
    widths: int
    filter_bias: Floats
    input_weights: Floats
    """Features by gates, which are in the order reset, update, new."""
    input_bias: Floats
    state_weights: Floats
    state_bias: Floats
    decision_weights: Floats | None
    """Questions by actions by gates, where questions see each other's decisions."""
    policy_weights: Floats
    """Features and then units, by questions by actions."""
    policy_bias: Floats

    @property
    def units(self) -> int:
        return len(self.state_weights)

    @property
    def features(self) -> int:
        return len(self.filter_bias)

    @cached_property
    def _session(self) -> "InferenceSession":
        return open_session(self.filters.data)

    def responses(self, pieces: Sequence[list[int]]) -> list[Floats]:
        """For each piece, its tokens by features, before the bias."""
        vectors, windows, counts = self.words.look_up(pieces, self.widths)
        joined = vectors[windows].reshape(len(windows), -1)
        (responses,) = self._session.run(None, {"windows": joined})
        ends = counts.cumsum().tolist()
        return [responses[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def pool(self, responses: Sequence[Floats]) -> Floats:
        return np.maximum(np.array([each.max(axis=0) for each in responses]) + self.filter_bias, 0)

    def step(self, features: Floats, before: Floats, decisions: Ints) -> Step:
        inputs = features @ self.input_weights + self.input_bias
        if self.decision_weights is not None:
            inputs += self.decision_weights[np.arange(decisions.shape[1]), decisions].sum(axis=1)
        recalled = before @ self.state_weights + self.state_bias
        units = self.units
        gates = sigmoid(inputs[:, :-units] + recalled[:, :-units])
        reset, update = gates[:, :units], gates[:, units:]
        new = np.tanh(inputs[:, -units:] + reset * recalled[:, -units:])
        state = new + update * (before - new)

        by_new = (1 - update) * (1 - new * new)
        by_reset = by_new * recalled[:, -units:] * reset * (1 - reset)
        slopes = np.stack([by_reset, (before - new) * update * (1 - update), by_new], axis=1)
        weights = self.policy_weights.reshape(len(self.policy_weights), -1)
        logits = np.concatenate([features, state], axis=1) @ weights
        return Step(state, logits.reshape(-1, *self.policy_bias.shape) + self.policy_bias, slopes)

    def slope(self, step: Step, text: int, question: int, action: int) -> Floats:
        """The gradient of log π(action) by the features, over 1 − π(action), which may round to 0."""
        rivals = step.logits[text, question].copy()
        rivals[action] = -np.inf
        weights = self.policy_weights[:, question]
        slope = weights[:, action] - weights @ softmax(rivals)
        through_gates = (step.gate_slopes[text] * slope[self.features :]).ravel()
        return slope[: self.features] + self.input_weights @ through_gates
