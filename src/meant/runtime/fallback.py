"""Hands the texts that one model rejects to a second, such as an `llm` model."""

import math
import os
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, Self

from meant.core.context import NO_CONTEXT, Context
from meant.core.errors import UsageError
from meant.core.prediction import Prediction, SubRequest
from meant.core.progress import log
from meant.core.text import is_blank
from meant.runtime.costly import CostlyPredictor, Pace
from meant.runtime.inputs import Input, checked_batches
from meant.runtime.model import Model
from meant.runtime.predictor import DEFAULT_TOP

DEFAULT_TIMEOUT = 5.0
_LOCAL_PACE = Pace(texts=32, workers=1)
_FAILURES_IN_A_ROW = 3  # after these, the rest of a batch is not asked
_SECONDS_BETWEEN_WARNINGS = 60

Question = tuple[str, Context]
Predict = Callable[[list[Input]], list[Prediction]]


class Fallback:
    """A second model, and how long to wait for it. It is safe to call from several threads at once.

    A call stops waiting once `timeout` seconds pass without an answer from the second model.
    """

    def __init__(self, model: Model, timeout: float | None = None) -> None:
        timeout = DEFAULT_TIMEOUT if timeout is None else timeout
        if not 0 < timeout <= 3600:
            raise UsageError(f"The fallback's timeout is {timeout:g}. Give seconds, over 0 and up to 3600.")
        self.model, self.timeout = model, timeout
        self._pace = _LOCAL_PACE
        if isinstance(model.predictor, CostlyPredictor):
            # A missing endpoint or extra is a mistake to report now, and not a failure to ride out.
            model.predictor.prepare(model.endpoint)
            self._pace = model.predictor.pace._replace(texts=1)  # so that the timeout is for one answer
        self._turns = threading.Semaphore(self._pace.workers)
        self._warned_at = -math.inf

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.timeout)

    @staticmethod
    def wants(prediction: Prediction, context: Context = NO_CONTEXT) -> bool:
        """Whether the text was rejected. Blank texts, refusals and replies that fill a slot were not."""
        if prediction.intent is not None or prediction.negated or is_blank(prediction.text):
            return False
        if any(slot.name in (context.expected_slots or ()) for slot in prediction.slots):
            return False
        return not any(request.intent or request.negated for request in prediction.requests or ())

    def complete(
        self,
        predictions: Sequence[Prediction],
        contexts: Sequence[Context] | None = None,
        *,
        first_id: str,
        top: int = DEFAULT_TOP,
        predict: Predict | None = None,
    ) -> list[Prediction]:
        """The first model's predictions, with the second's in place of the rejected ones. It never raises.

        Each gets its `model`. `contexts` has one for each prediction. `predict` stands in for the second
        model's `predict_many`, for a caller that stores answers.
        """
        questions: dict[int, Question] = {}
        for row, prediction in enumerate(predictions):
            prediction.model = first_id
            context = contexts[row] if contexts else NO_CONTEXT
            if self.wants(prediction, context) and (fitted := self._fitted(context)):
                questions[row] = prediction.text, fitted
        completed = list(predictions)
        if questions:
            split = any(predictions[row].requests is not None for row in questions)
            predict = predict or (lambda inputs: self.model.predict_many(inputs, top=top, split=split))
            answers = dict(self._ask(list(dict.fromkeys(questions.values())), predict))
            for row, question in questions.items():
                if question in answers:
                    completed[row] = self._merged(predictions[row], answers[question])
        return completed

    def _fitted(self, context: Context) -> Context | None:
        """The context without names that the second model lacks. None if it knows no allowed intent."""
        if context.expected_slots:
            slots = tuple(name for name in context.expected_slots if name in self.model.summary.slots)
            context = replace(context, expected_slots=slots or None)
        if context.intents is None:
            return context
        intents = tuple(name for name in context.intents if name in self.model.intents)
        return replace(context, intents=intents) if intents else None

    def _merged(self, first: Prediction, second: Prediction) -> Prediction:
        """The second answer in the shape of the first, whose slots stay if the second model finds none."""
        merged = replace(second, slots=second.slots or first.slots, model=self.model.id)
        if merged.labels is None:
            merged.labels = first.labels
        if first.intents is not None and merged.intents is None:
            merged.intents = [merged.intent] if merged.intent else []
        if first.requests is not None and len(merged.requests or ()) < 2:
            whole = SubRequest(
                0, len(first.text), merged.intent, merged.confidence, merged.slots, merged.negated
            )
            merged.requests = [whole]
        return merged

    def _ask(self, questions: list[Question], predict: Predict) -> Iterator[tuple[Question, Prediction]]:
        """The answers that come in time. Daemon threads do the asking, so a stuck one holds up nothing."""
        groups = self._pace.groups(questions)
        waiting, abandoned = iter(groups), threading.Event()
        outcomes: queue.SimpleQueue[list[tuple[Question, Prediction]] | BaseException] = queue.SimpleQueue()

        def work() -> None:
            for group in waiting:
                while not self._turns.acquire(timeout=self.timeout):
                    if abandoned.is_set():
                        return
                try:
                    if abandoned.is_set():
                        return
                    answers = predict(as_inputs(group))
                    outcomes.put(list(zip(group, answers, strict=True)))
                except BaseException as error:  # a panic of the tokenizer is no Exception
                    outcomes.put(error)
                finally:
                    self._turns.release()

        failures = 0
        try:
            for _ in groups[: self._pace.workers]:
                threading.Thread(target=work, daemon=True).start()
            for _ in groups:
                outcome = outcomes.get(timeout=self.timeout)
                if not isinstance(outcome, BaseException):
                    failures = 0
                    yield from outcome
                    continue
                self._warn(f"failed: {str(outcome).rstrip('.')}.")
                if (failures := failures + 1) >= self._pace.workers + _FAILURES_IN_A_ROW:
                    return
        except queue.Empty:
            self._warn(f"gave no answer for {self.timeout:g} s (--fallback-timeout).")
        finally:
            abandoned.set()

    def _warn(self, problem: str) -> None:
        if time.monotonic() - self._warned_at >= _SECONDS_BETWEEN_WARNINGS:
            self._warned_at = time.monotonic()
            log.warning("The fallback model %s The first model's answers stand.", problem)


class ModelWithFallback(Model):
    """A model whose `predict` and `predict_many` hand rejected texts on. All else is the first model's."""

    first: Model
    fallback: Fallback

    @classmethod
    def of(cls, first: Model, fallback: Fallback) -> Self:
        model = cls(**{each.name: getattr(first, each.name) for each in fields(first) if each.init})
        model.first, model.fallback, model.endpoint = first, fallback, first.endpoint
        return model

    @property
    def id(self) -> str:
        return self.first.id

    def predict(self, text: str, **options: Any) -> Prediction:
        return self.predict_many([text], **options)[0]

    def predict_many(
        self, texts: Iterable[Input], *, top: int = DEFAULT_TOP, **options: Any
    ) -> list[Prediction]:
        defaults, completed = Context.of(options, strict=False), []
        for batch in checked_batches(texts):
            predictions = self.first.predict_many(as_inputs(batch), top=top, **options)
            contexts = [context.over(defaults) for _, context in batch]
            completed += self.fallback.complete(predictions, contexts, first_id=self.id, top=top)
        return completed

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Saves the first model alone."""
        self.first.save(folder)


def models_in(model: Model) -> list[Model]:
    """The model that answers first, and its fallback if it has one."""
    return [model.first, model.fallback.model] if isinstance(model, ModelWithFallback) else [model]


def as_inputs(questions: Iterable[Question]) -> list[Input]:
    return [
        text if context is NO_CONTEXT else {"text": text, "context": context} for text, context in questions
    ]
