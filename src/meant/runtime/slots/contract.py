"""The contract of a slot tagger, which shares the classifier's one encoder pass."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from meant.core.arrays import Bools, Floats, Ints
from meant.core.prediction import Slot
from meant.runtime.predictor import Request
from meant.runtime.storage.part import Part

if TYPE_CHECKING:
    from tokenizers import Encoding


class Tagger(Part):
    layers: list[int]
    """The encoder layers whose token states it reads, counted from 1."""

    def tag(
        self,
        texts: Sequence[str],
        normalized: Sequence[str],
        tokens: Sequence["Encoding"],
        states: Sequence[Floats],
        probabilities: Floats,
        request: Request,
    ) -> list[list[Slot]]:
        """Slots of each text's best intent. `tokens` are of `normalized`, the `canonical` form of `texts`."""
        raise NotImplementedError

    def could_tag(self, normalized: Sequence[str], intents: Ints, request: Request) -> Bools:
        """False for a text that has no slot under that intent, whatever the encoder makes of it."""
        raise NotImplementedError
