"""Runs each request's work in the queue that suits it, then the fallback, the metrics and the log."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from fastapi import Request, Response

from meant.core.context import NO_CONTEXT, Context
from meant.core.prediction import Prediction
from meant.runtime.costly import CostlyPredictor
from meant.runtime.fallback import Fallback
from meant.server import metrics
from meant.server.batching import BatchQueue, is_small
from meant.server.caller import Caller, caller_of
from meant.server.registry import ModelRegistry, ServedModel
from meant.server.responses import JsonResponse
from meant.server.settings import Settings
from meant.server.traffic_log import TrafficLog

Result = TypeVar("Result")
TextInContext = tuple[str, Context]

_MAX_WAITING_ANALYSES = 32
_MAX_WAITING_FOR_FALLBACK = 256


@dataclass(slots=True)
class PredictCall:
    """A model and the options of a call to it. Requests with equal ones share a batch."""

    served: ServedModel
    top: int
    reject: float | None = None
    early: bool = False
    split: bool = False

    def __call__(self, items: list[TextInContext]) -> list[Prediction]:
        inputs = [
            text if context is NO_CONTEXT else {"text": text, "context": context} for text, context in items
        ]
        predictions = self.served.model.predict_many(
            inputs, top=self.top, reject=self.reject, early=self.early, split=self.split
        )
        for prediction in predictions:
            prediction.model = self.served.id
        return predictions


class Service:
    """What the routes call. A large request, a slow model or the workbench never delays a small request."""

    def __init__(self, settings: Settings, registry: ModelRegistry, log: TrafficLog | None) -> None:
        self.settings, self.registry, self._log = settings, registry, log
        # A batch uses every core itself, and a second thread would only halve the batches.
        self._small = {name: BatchQueue(1, settings.max_waiting) for name in registry.served}
        self._large = BatchQueue(1, settings.max_waiting)
        self._remote: dict[tuple[str, int], BatchQueue] = {}
        self._analyses: dict[str, BatchQueue] = {}
        self._fallback_threads = ThreadPoolExecutor(_MAX_WAITING_FOR_FALLBACK)
        self._waiting_for_fallback = 0

    def model_for(self, caller: Caller, name: str | None = None) -> ServedModel:
        """The model of this name, or the default one. The reply's header then has its id."""
        served = self.registry.get(name)
        caller.model_id = served.id
        return served

    def is_ready(self) -> bool:
        """Whether every model would take a small request now."""
        return all(queue.has_room(1, 1) for queue in self._small.values())

    async def predict(
        self, call: PredictCall, items: Sequence[TextInContext], caller: Caller, logged: bool = True
    ) -> Sequence[Prediction]:
        characters = sum(len(text) for text, _ in items)
        queue = self._queue_for(call.served, len(items), characters)
        predictions = await queue.submit(call, items, characters, caller.has_gone)
        if self.registry.fallback:
            predictions = await self._with_fallback(self.registry.fallback, call, items, predictions, caller)
        metrics.count_predictions(call.served.name, predictions)
        if self._log and logged:
            self._log.add(predictions, [context for _, context in items], caller.request_id)
        return predictions

    async def analyse(self, queue_name: str, work: Callable[[], Result], caller: Caller) -> Result:
        """Runs slow work on a thread, one piece at a time for each `queue_name`."""
        if queue_name not in self._analyses:
            self._analyses[queue_name] = BatchQueue(1, _MAX_WAITING_ANALYSES, merges=False)
        results: Sequence[Any] = await self._analyses[queue_name].submit(
            lambda _: [work()], [None], 0, caller.has_gone
        )
        return results[0]

    async def reply(
        self, request: Request, queue_name: str, work: Callable[[ServedModel], Any], name: str | None = None
    ) -> Response:
        """Replies with the JSON that slow work makes of the model of this name."""
        caller = caller_of(request)
        served = self.model_for(caller, name)
        return JsonResponse(await self.analyse(queue_name, lambda: work(served), caller))

    def _queue_for(self, served: ServedModel, texts: int, characters: int) -> BatchQueue:
        predictor = served.model.predictor
        if not (predictor.remote and isinstance(predictor, CostlyPredictor)):
            return self._small[served.name] if is_small(texts, characters) else self._large
        # Several texts make their own calls side by side. Requests stay apart, since a batch that fails
        # would be paid for twice.
        key = served.name, predictor.pace.workers if texts == 1 else 1
        if key not in self._remote:
            self._remote[key] = BatchQueue(key[1], self.settings.max_waiting, merges=False)
        return self._remote[key]

    async def _with_fallback(
        self,
        fallback: Fallback,
        call: PredictCall,
        items: Sequence[TextInContext],
        predictions: Sequence[Prediction],
        caller: Caller,
    ) -> Sequence[Prediction]:
        """Asks the fallback about the rejected texts. Each request waits on a thread of its own."""
        contexts = [context for _, context in items]
        rejected = [row for row, context in enumerate(contexts) if fallback.wants(predictions[row], context)]
        if not rejected or caller.has_gone():
            return predictions
        completed = predictions
        if self._waiting_for_fallback < _MAX_WAITING_FOR_FALLBACK:
            ask = partial(fallback.complete, predictions, contexts, first_id=call.served.id, top=call.top)
            self._waiting_for_fallback += 1
            try:
                completed = await asyncio.get_running_loop().run_in_executor(self._fallback_threads, ask)
            finally:
                self._waiting_for_fallback -= 1
        for row in rejected:
            metrics.FALLBACKS.labels("unanswered" if completed[row] is predictions[row] else "answered").inc()
        return completed
