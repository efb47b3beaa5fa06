"""A trained model: a predictor, rescorers, a decider, and refiners, which run in that order."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from meant.core.arrays import Bools, Floats
from meant.core.context import NO_CONTEXT, Context
from meant.core.errors import MeantError, ModelError, UsageError
from meant.core.prediction import Prediction
from meant.core.progress import log
from meant.core.text import canonical, is_blank
from meant.runtime.deciding.decider import Decider, check_reject
from meant.runtime.deciding.refiner import Refiner
from meant.runtime.deciding.rescorer import Rescorer
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.inputs import Input, checked_batches, checked_input
from meant.runtime.long_texts.reader import EarlyPredictor, Reader
from meant.runtime.messages.splitting import Splitter, add_requests, for_parts
from meant.runtime.predictor import DEFAULT_TOP, Predictor, Request, Scores
from meant.runtime.storage.folder import blaming, damaged, load_folder, save_folder
from meant.runtime.storage.packing import content_hash, pack
from meant.runtime.storage.part import Part
from meant.runtime.summary import Summary


@dataclass(eq=False, repr=False)
class Model(Part, kind="model"):
    """A trained model. It is safe to call from several threads at once."""

    intents: list[str]
    predictor: Predictor
    decider: Decider
    summary: Summary
    rescorers: list[Rescorer] = field(default_factory=list)
    refiners: list[Refiner] = field(default_factory=list)
    splitter: Splitter = field(default_factory=Splitter)
    endpoint: str | None = field(default=None, init=False)
    """Where an `llm` model sends texts. It is never saved."""
    unverified_source: Path | None = field(default=None, init=False)
    """The folder that it was loaded from, if no checksum covered its manifest."""

    def __repr__(self) -> str:
        return f"<meant.Model: {self.summary.method}, {len(self.intents)} intents>"

    @cached_property
    def id(self) -> str:
        """A hash of the model's content: the same in every process and for every copy."""
        return content_hash(pack(self))

    @property
    def encoder(self) -> Encoder | None:
        """The sentence encoder inside, if the method has one. Of a cascade's two, it is the second."""
        return next(reversed(list(self.predictor.parts(Encoder))), None)

    def predict(
        self,
        text: str,
        *,
        top: int = DEFAULT_TOP,
        reject: float | None = None,
        intents: Collection[str] | None = None,
        early: bool = False,
        split: bool = False,
        now: str | datetime | None = None,
        timezone: str | None = None,
        locale: str | None = None,
        expected_slots: Collection[str] | None = None,
    ) -> Prediction:
        """Answers one text. `top` is the length of the ranking, and `split` lists each request in the text.

        `intents`, `now`, `timezone`, `locale` and `expected_slots` are the text's context.
        """
        context = _context(now, timezone, locale, expected_slots, intents)
        request = self.request(top=top, reject=reject, early=early, split=split, context=context)
        return self._predict_batch([checked_input(text)], request)[0]

    def predict_many(
        self,
        texts: Iterable[Input],
        *,
        top: int = DEFAULT_TOP,
        reject: float | None = None,
        intents: Collection[str] | None = None,
        early: bool = False,
        split: bool = False,
        now: str | datetime | None = None,
        timezone: str | None = None,
        locale: str | None = None,
        expected_slots: Collection[str] | None = None,
    ) -> list[Prediction]:
        """Answers each text, in order. It is much faster than `predict` in a loop, with the same answers.

        A text may be given as `{"text": ..., "context": {...}}`. The keywords are every text's defaults.
        """
        context = _context(now, timezone, locale, expected_slots, intents)
        request = self.request(top=top, reject=reject, early=early, split=split, context=context)
        return [each for batch in checked_batches(texts) for each in self._predict_batch(batch, request)]

    def embed(self, texts: Iterable[str]) -> Floats:
        """The encoder's unit vectors, one row for each text."""
        if (encoder := self.encoder) is None:
            raise UsageError(
                f"This {self.summary.method} model has no encoder, and so no vectors. A fast model has them."
            )
        return encoder.vectors([canonical(text) for batch in checked_batches(texts) for text, _ in batch])

    def reader(self, *, top: int = DEFAULT_TOP, reject: float | None = None) -> Reader:
        """Reads one live text: `feed` it chunks until it returns a prediction, or `finish` it."""
        request, predictor = self.request(top=top, reject=reject, early=True), self.predictor
        if not isinstance(predictor, EarlyPredictor) or not (reading := predictor.start_reading(request)):
            raise UsageError(
                f"This {self.summary.method} model cannot decide before a text ends. Call predict with the "
                "whole text, or train with the fast or the jumper method."
            )

        def decide(text: str, scores: Scores | None) -> Prediction:
            if scores is None:
                return self._blank(text, request)
            return self.decide([text], self._rescored([text], scores, request), request)[0]

        return Reader(reading, predictor.cutter(), decide)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Replaces a model that is there, and nothing else. A failure leaves the folder as it was."""
        save_folder(self, Path(folder))
        if notice := self.predictor.saving_notice():
            log.warning("%s %s", folder, notice)

    def request(
        self,
        *,
        top: int = DEFAULT_TOP,
        reject: float | None = None,
        early: bool = False,
        split: bool = False,
        context: Context = NO_CONTEXT,
    ) -> Request:
        """Checks the options of a call, and the context that its texts have by default."""
        check_reject(reject)
        if top < 1:
            raise UsageError(f"top is {top}. Ask for a ranking of at least 1.")
        if early and not isinstance(self.predictor, EarlyPredictor):
            raise UsageError(
                f"A {self.summary.method} model cannot decide early. The fast and jumper methods can."
            )
        self.check_context(context)
        contexts = [context.over(self._own_context)]
        threshold = self.decider.threshold(reject)
        return Request(
            contexts, self._allowed(contexts), threshold, top, early, split, endpoint=self.endpoint
        )

    def check_context(self, context: Context) -> None:
        """Refuses a context that names an intent or a slot which the model lacks."""
        if context.intents is not None:
            if unknown := sorted(set(context.intents).difference(self.intents)):
                raise UsageError(
                    f"The model has no intent {unknown[0]!r}. Narrow it to intents that it knows."
                )
            if not context.intents:
                raise UsageError(
                    "The list of intents to choose from is empty. Name at least one, or leave it out."
                )
        for slot in context.expected_slots or ():
            if slot not in self.summary.slots:
                known = (
                    f"Its slots: {', '.join(self.summary.slots)}." if self.summary.slots else "It has none."
                )
                raise UsageError(f"The model has no slot {slot!r:.60} to expect. {known}")

    def score(self, texts: Sequence[str], request: Request, steps: int | None = None) -> Scores:
        """The predictor's scores of texts that are not blank, revised by the first `steps` rescorers."""
        return self._rescored(texts, self.predictor.score(texts, request), request, steps)

    def decide(
        self, texts: Sequence[str], scores: Scores, request: Request, steps: int | None = None
    ) -> list[Prediction]:
        """Decides on the scores, and refines the answers with the first `steps` refiners."""
        predictions = self.decider.decide(self.intents, texts, scores, request)
        for step, refiner in enumerate(self.refiners[:steps]):
            refiner.refine(predictions, request, partial(self._answer, steps=step))
        return predictions

    def _answer(self, texts: Sequence[str], request: Request, steps: int | None = None) -> list[Prediction]:
        return self.decide(texts, self.score(texts, request), request, steps) if texts else []

    def _rescored(
        self, texts: Sequence[str], scores: Scores, request: Request, steps: int | None = None
    ) -> Scores:
        if request.early:  # a live text and a whole one must get the same answer
            texts = [text[: scores.get("read", row)] for row, text in enumerate(texts)]
            request = replace(request, early=False)
        for step, rescorer in enumerate(self.rescorers[:steps] if request.rescore else ()):
            rescorer.rescore(texts, scores, request, partial(self.score, steps=step))
        return scores

    def _predict_batch(self, batch: Sequence[tuple[str, Context]], request: Request) -> list[Prediction]:
        """Computes each distinct text and context once."""
        filled = [(text, context) for text, context in dict.fromkeys(batch) if not is_blank(text)]
        if any(context is not NO_CONTEXT for _, context in filled):
            contexts = [context.over(request.context(0)) for _, context in filled]
            for context in set(contexts):
                self.check_context(context)
            request = replace(request, contexts=contexts, allowed=self._allowed(contexts))
        with _doubting(self.unverified_source) if self.unverified_source else nullcontext():
            texts = [text for text, _ in filled]
            answers = self._answer(texts, request)
            if request.split:
                parts = for_parts(request, self.decider)
                add_requests(
                    answers, self.splitter.cuts(texts, parts, self.score, self.decider), parts, self._answer
                )
        if len(filled) == len(batch):
            return answers
        found = dict(zip(filled, answers, strict=True))
        unused = found.copy()

        def answer(pair: tuple[str, Context]) -> Prediction:
            if pair not in found:
                return self._blank(pair[0], request)
            # A repeat gets an object of its own, since callers may change it.
            return unused.pop(pair, None) or Prediction.from_dict(found[pair].to_dict())

        return list(map(answer, batch))

    def _blank(self, text: str, request: Request) -> Prediction:
        blank = Prediction(text, None, 0.0, [], [], labels=dict.fromkeys(self.summary.questions) or None)
        blank.intents = [] if self.decider.multi_label else None
        blank.read = len(text) if request.early or self.predictor.always_early else None
        blank.requests = [] if request.split else None
        return blank

    @cached_property
    def _own_context(self) -> Context:
        return _context(None, self.summary.timezone, self.summary.locale, None, None)

    def _allowed(self, contexts: Sequence[Context]) -> Bools | None:
        if all(context.intents is None for context in contexts):
            return None
        wanted = {context.intents for context in contexts}
        masks = {names: np.isin(self.intents, names or self.intents) for names in wanted}
        return np.array([masks[context.intents] for context in contexts])


def load_model(folder: Path) -> Model:
    model, is_verified = load_folder(folder)
    if not isinstance(model, Model):
        raise damaged(folder, TypeError(f"it holds a lone {model.kind}"))
    model.unverified_source = None if is_verified else folder
    with nullcontext() if is_verified else blaming(folder):
        model.request()
        if (scores := model.predictor.check()) and scores.probabilities.shape[1] != len(model.intents):
            raise ValueError("its scores do not match its intents")
    return model


def _context(
    now: object, timezone: object, locale: object, expected_slots: object, intents: object
) -> Context:
    if now is timezone is locale is expected_slots is intents is None:
        return NO_CONTEXT
    return Context.of(
        {
            "now": now,
            "timezone": timezone,
            "locale": locale,
            "expected_slots": expected_slots,
            "intents": intents,
        }
    )


@contextmanager
def _doubting(folder: Path) -> Iterator[None]:
    """Names both causes of an error in a model whose manifest may have been edited."""
    try:
        yield
    except (MeantError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic of the tokenizer is no Exception
        raise ModelError(
            f"Predicting with {folder} failed ({type(error).__name__}: {error!s:.300}). If its files are as "
            "meant saved them, this is a fault in meant."
        ) from error
