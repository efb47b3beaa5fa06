"""Sends each request's work down the lane that suits it."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from meant.analysis.explanation import explain_text
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.prediction import Prediction
from meant.runtime.costly import CostlyPredictor
from meant.server.batching import Lane, is_small
from meant.server.metrics import PREDICTIONS, WAITING_TEXTS
from meant.server.shelf import Served, Shelf

_WAITING_ANALYSES = 32


@dataclass(slots=True)
class Predicting:
    served: Served
    top: int
    reject: float | None = None
    intents: frozenset[str] | None = None
    early: bool = False

    def __call__(self, texts: list[str]) -> list[Prediction]:
        predictions = self.served.model.predict_many(
            texts, top=self.top, reject=self.reject, intents=self.intents, early=self.early
        )
        for intent, count in Counter(prediction.intent for prediction in predictions).items():
            PREDICTIONS.labels(self.served.name, intent or OUT_OF_SCOPE).inc(count)
        return predictions


class Service:
    """A large request, a slow model or the workbench never stands in front of a small request."""

    def __init__(self, shelf: Shelf, most_waiting: int) -> None:
        self.shelf = shelf
        # A batch uses every core itself, and a second thread would only halve the batches.
        self._small = {name: Lane(1, most_waiting) for name in shelf.served}
        self._large = Lane(1, most_waiting)
        self._remote: dict[tuple[str, int], Lane] = {}
        self._most_waiting = most_waiting
        self._explaining = Lane(1, _WAITING_ANALYSES)
        self._viewing = Lane(1, _WAITING_ANALYSES)
        WAITING_TEXTS.set_function(self._waiting_texts)

    def predict(self, work: Predicting, texts: list[str]) -> asyncio.Future[Sequence[Prediction]]:
        return self._lane(work.served, texts).submit(work, texts)

    async def explain(self, served: Served, text: str, reject: float | None, top: int) -> dict[str, Any]:
        (explanation,) = await self._explaining.submit(
            lambda _: [explain_text(served.model, text, served.neighbours, reject, top)], [text]
        )
        return explanation.to_dict()

    async def views(self, served: Served) -> dict[str, Any]:
        (views,) = await self._viewing.submit(lambda _: [served.views], [""])
        return views

    def _lane(self, served: Served, texts: list[str]) -> Lane:
        predictor = served.model.predictor
        if not (predictor.remote and isinstance(predictor, CostlyPredictor)):
            return self._small[served.name] if is_small(texts) else self._large
        # Several texts make their own calls side by side. Requests stay apart, so that a text which the
        # endpoint refuses fails no other client's.
        key = served.name, predictor.pace.workers if len(texts) == 1 else 1
        if key not in self._remote:
            self._remote[key] = Lane(key[1], self._most_waiting, merges=False)
        return self._remote[key]

    def _waiting_texts(self) -> int:
        return sum(
            lane.waiting_texts for lane in (*self._small.values(), self._large, *self._remote.values())
        )
