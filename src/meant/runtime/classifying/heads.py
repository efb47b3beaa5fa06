"""Heads: from a text's vector to a score for each intent."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from meant.core.arrays import Floats
from meant.runtime.encoding.encoder import Encoded
from meant.runtime.encoding.session import in_blocks, open_session
from meant.runtime.storage.part import File, Part

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_TEXTS_A_RUN = 32


class Head(Part):
    def scores(self, encoded: Encoded) -> Floats:
        """Texts by intents. Further columns, such as one for out of scope, are the scope rule's to read."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class LinearHead(Head, kind="linear-head"):
    weights: Floats
    bias: Floats

    def scores(self, encoded: Encoded) -> Floats:
        return encoded.vectors @ self.weights + self.bias


@dataclass(eq=False, repr=False)
class GraphHead(Head, kind="graph-head"):
    graph: File
    """From unit `vectors` to `scores`."""

    @cached_property
    def _session(self) -> "InferenceSession":
        return open_session(self.graph.data)

    def scores(self, encoded: Encoded) -> Floats:
        session, vectors = self._session, encoded.vectors
        return in_blocks(
            lambda rows: session.run(None, {"vectors": vectors[rows]})[0], len(vectors), _TEXTS_A_RUN
        )
