"""Jumper's network in torch, and its rollouts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from meant.neural.backbone import to_numpy
from meant.neural.jumper.settings import JumperSettings
from meant.neural.onnx_export import export_graph
from meant.runtime.jumper.network import NO_ACTION, WAIT, Network
from meant.runtime.jumper.words import WordTable
from meant.runtime.storage.part import File

Text = list[list[int]]
"""Each piece's tokens."""

_PIECES_AT_ONCE = 8


class Rollouts(NamedTuple):
    log_policy: Tensor
    """Steps by texts by rollouts by questions by actions. Rollouts that cannot differ are held once."""
    actions: Tensor
    """Steps by texts by rollouts by questions."""
    counted: Tensor
    """Like `actions`: true up to and including the jump, or the text's last piece."""
    answers: Tensor
    """Texts by rollouts by questions."""
    encoded: Tensor
    """Steps by texts: whether that piece went through the network."""
    last: Tensor
    """Steps by texts: whether that is the text's last piece."""


class Filters(nn.Module):
    """From each window's vectors, end to end, to every filter's response. A narrow one sees its start."""

    def __init__(self, size: int, widths: int, count: int) -> None:
        super().__init__()
        self.window = size * widths
        self.layers = nn.ModuleList(nn.Linear(size * width, count, False) for width in range(1, widths + 1))

    def forward(self, windows: Tensor) -> Tensor:
        return torch.cat([layer(windows[:, : layer.in_features]) for layer in self.layers], dim=1)

    def export(self) -> File:
        random = np.random.default_rng(0)
        samples = [{"windows": random.standard_normal((rows, self.window), np.float32)} for rows in (2, 3)]
        return export_graph(self, samples, ["responses"])


class TorchNetwork(nn.Module):
    absent: Tensor

    def __init__(
        self, words: WordTable, values: Sequence[int], pieces: float, settings: JumperSettings
    ) -> None:
        """`values` is how many each question has. Untrained, it jumps after about so many `pieces`."""
        super().__init__()
        self.words, self.settings = words, settings
        self.sharing = settings.sharing and len(values) > 1
        absent = torch.arange(1 + max(1, *values)) > torch.tensor(values)[:, None]
        self.register_buffer("absent", absent)
        self.features = settings.widths * settings.filters
        self.filters = Filters(words.vectors.shape[1], settings.widths, settings.filters)
        self.filter_bias = nn.Parameter(torch.zeros(self.features))
        self.controller = nn.GRU(self.features + self.sharing * absent.numel(), settings.units)
        self.policy = nn.Linear(self.features + settings.units, absent.numel())
        self.dropout = nn.Dropout(settings.dropout)
        with torch.no_grad():
            self.controller.get_parameter("weight_ih_l0").normal_(std=self.features**-0.5 / 2)
            self.policy.bias.view(absent.shape)[:, WAIT] += torch.log1p(torch.tensor(values) * (pieces - 1))

    def encode(self, pieces: Sequence[list[int]]) -> Tensor:
        """Pieces by features."""
        device = self.absent.device
        found = self.words.look_up(pieces, self.settings.widths)
        owners = torch.from_numpy(np.arange(len(pieces)).repeat(found[2])).to(device)
        vectors, windows = (torch.from_numpy(array).to(device) for array in found[:2])
        if self.training and self.settings.noise:
            vectors[:-1] += self.settings.noise * torch.randn_like(vectors[:-1])
        if self.training and self.settings.word_dropout:
            vectors *= torch.rand(len(vectors), 1, device=device) >= self.settings.word_dropout
        if torch.is_autocast_enabled(device.type):
            vectors = vectors.to(torch.get_autocast_dtype(device.type))
        responses = self.filters(nn.functional.embedding(windows, vectors).flatten(1))
        return torch.relu(_pool(responses, owners, len(pieces)).float() + self.filter_bias)

    def roll_out(self, texts: Sequence[Text], rollouts: int, jumping: bool = True) -> Rollouts:
        """Samples actions in training, and takes the likeliest otherwise.

        Pieces are encoded a few at a time, and only while some rollout is still reading their text.
        """
        device = self.absent.device
        lengths = torch.tensor([len(text) for text in texts], device=device)
        answers = torch.full((len(texts), rollouts, len(self.absent)), WAIT, device=device)
        stride = 1 if self.sharing else _PIECES_AT_ONCE  # shared decisions are the next step's input
        state, done = None, 0
        parts: list[tuple[Tensor, ...]] = []
        while live := ((answers == WAIT).flatten(1).any(1) & (lengths > done)).nonzero()[:, 0].tolist():
            block, present = self._encode_block(texts, live, done)
            done += len(block)
            for features, encoded in zip(block.split(stride), present.split(stride), strict=True):
                log_policy, state = self.control(features, state, answers)
                if jumping:
                    actions = self._act(log_policy.detach(), rollouts)
                else:
                    actions = answers.expand(len(features), *answers.shape)
                jumps = (actions != WAIT).long()
                counted = (answers == WAIT) & encoded[..., None, None] & (jumps.cumsum(dim=0) == jumps)
                answers = answers + (actions * counted).sum(dim=0)
                parts.append((log_policy, actions, counted, encoded))
        log_policy, actions, counted, encoded = map(torch.cat, zip(*parts, strict=True))
        last = torch.arange(1, 1 + done, device=device)[:, None] == lengths
        return Rollouts(log_policy, actions, counted, answers, encoded, last)

    def control(self, features: Tensor, state: Tensor | None, answers: Tensor) -> tuple[Tensor, Tensor]:
        """From steps by texts by features to those steps' `log_policy`, and the controller's new state."""
        steps, texts = features.shape[:2]
        inputs = features
        if self.sharing:
            features = features.repeat_interleave(answers.shape[1], dim=1)
            decided = nn.functional.one_hot(answers, self.absent.shape[1]).view(*features.shape[:2], -1)
            inputs = torch.cat([features, decided], dim=2)
        # The controller counts, and needs its digits.
        with torch.autocast(features.device.type, enabled=False):
            states, last = self.controller(inputs, state)
            logits = self.policy(torch.cat([features, states], dim=2)).view(
                steps, texts, -1, *self.absent.shape
            )
        return logits.masked_fill(self.absent, NO_ACTION).log_softmax(dim=-1), last

    def export(self) -> Network:
        gru = dict(self.controller.named_parameters())
        shape, inputs = self.absent.shape, gru["weight_ih_l0"].T
        return Network(
            words=self.words,
            filters=self.filters.export(),
            widths=self.settings.widths,
            filter_bias=to_numpy(self.filter_bias),
            input_weights=to_numpy(inputs[: self.features]),
            input_bias=to_numpy(gru["bias_ih_l0"]),
            state_weights=to_numpy(gru["weight_hh_l0"].T),
            state_bias=to_numpy(gru["bias_hh_l0"]),
            decision_weights=to_numpy(inputs[self.features :].unflatten(0, shape)) if self.sharing else None,
            policy_weights=to_numpy(self.policy.weight.T.unflatten(1, shape) * ~self.absent),
            policy_bias=to_numpy(self.policy.bias.view(shape).masked_fill(self.absent, NO_ACTION)),
        )

    def _encode_block(self, texts: Sequence[Text], live: list[int], first: int) -> tuple[Tensor, Tensor]:
        """Steps by texts by features, and which of those places hold a piece."""
        pieces = {
            (step, row): piece
            for row in live
            for step, piece in enumerate(texts[row][first : first + _PIECES_AT_ONCE])
        }
        features = self.dropout(self.encode(list(pieces.values())))
        places = tuple(torch.tensor(list(pieces), device=features.device).T)
        present = features.new_zeros((1 + max(pieces)[0], len(texts)), dtype=torch.bool)
        present[places] = True
        return features.new_zeros(*present.shape, self.features).index_put(places, features), present

    def _act(self, log_policy: Tensor, rollouts: int) -> Tensor:
        if not self.training:
            return log_policy.argmax(dim=-1).expand(-1, -1, rollouts, -1)
        uniform = ~self.absent / (~self.absent).sum(dim=1, keepdim=True)
        totals = torch.lerp(log_policy.exp(), uniform, self.settings.exploration).cumsum(dim=-1)
        draws = torch.rand(*totals.shape[:2], rollouts, len(self.absent), 1, device=totals.device)
        return (totals < draws * totals[..., -1:]).sum(dim=-1)


def _pool(responses: Tensor, owners: Tensor, pieces: int) -> Tensor:
    """Each feature's greatest response among the tokens of each piece."""
    index = owners[:, None].expand_as(responses)
    lowest = responses.new_full((pieces, responses.shape[1]), -torch.inf)
    return lowest.scatter_reduce(0, index, responses, "amax")
