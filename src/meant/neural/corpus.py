"""Texts made ready for a backbone: tokenised, and passed through its frozen layers once."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from meant.core.arrays import Bools, Ints
from meant.core.progress import progress
from meant.core.text import canonical
from meant.neural.backbone import Backbone, Tokens
from meant.neural.device import mixed_precision

_MOST_KEPT_NUMBERS = 1_000_000_000  # 2 GB; past that, frozen layers are computed for every batch
_TOKENS_A_PASS = 2048


class Corpus:
    def __init__(self, backbone: Backbone, texts: Sequence[str], max_tokens: int, keep: bool = True) -> None:
        """Without `keep`, nothing is computed ahead: for texts that are read only once."""
        self.backbone = backbone
        opening, closing = backbone.conventions.opening, backbone.conventions.closing
        room = min(max_tokens, backbone.longest - len(opening) - len(closing))
        read = [canonical(text) for text in texts]
        encodings = backbone.tokenizer.encode_batch_fast(read, add_special_tokens=False)
        self.sequences = [each.ids[:room] for each in encodings]
        self.lengths = [len(opening) + len(ids) + len(closing) for ids in self.sequences]
        self._ids = np.array(
            [each for ids in self.sequences for each in (*opening, *ids, *closing)], np.int64
        )
        self._bounds = np.cumsum([0, *self.lengths])
        self._kept: Tensor | None = None
        if keep and backbone.frozen and len(self._ids) * backbone.token_width <= _MOST_KEPT_NUMBERS:
            self._kept = self._frozen_states()

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, positions: Sequence[int] | Ints, noise: Callable[[Ints], Ints] | None = None) -> Tokens:
        """`noise` changes token ids."""
        places, mask = self._places(positions)
        tensor = self.backbone.tensor
        if noise:
            return self.backbone.enter(tensor(noise(self._ids[places])), tensor(mask))
        if self._kept is None:
            return self.backbone.enter(tensor(self._ids[places]), tensor(mask))
        return Tokens(self._kept[tensor(places)].float(), tensor(mask))

    @torch.no_grad()
    def map(self, compute: Callable[[Tokens], Tensor]) -> Tensor:
        """One row for each text, in order. There must be a text."""
        passes = list(self.passes())
        results = torch.cat([compute(self.take(positions)).float() for positions in passes])
        return results[self.backbone.tensor(np.argsort(np.concatenate(passes)))]

    def passes(self) -> Iterator[Ints]:
        """All positions, the longest texts first, in groups of a bounded size."""
        waiting = np.argsort(self.lengths, kind="stable")[::-1]
        while len(waiting):
            positions, waiting = np.split(waiting, [max(_TOKENS_A_PASS // self.lengths[waiting[0]], 1)])
            yield positions

    def _places(self, positions: Sequence[int] | Ints) -> tuple[Ints, Bools]:
        """Texts by tokens: where each token lies among all, and whether it is real."""
        starts, ends = self._bounds[:-1][positions, None], self._bounds[1:][positions, None]
        places = starts + np.arange((ends - starts).max())
        return np.minimum(places, ends - 1), places < ends

    def _frozen_states(self) -> Tensor:
        backbone = self.backbone
        kept = torch.empty(len(self._ids), backbone.token_width, dtype=torch.float16, device=backbone.device)
        with progress("Encoding", len(self)) as advance, mixed_precision(backbone.device):
            for positions in self.passes():
                places, mask = self._places(positions)
                real = self.take(positions).states.flatten(0, 1)[backbone.tensor(np.flatnonzero(mask))]
                kept[backbone.tensor(places[mask])] = real.half()
                advance(len(positions))
        return kept
