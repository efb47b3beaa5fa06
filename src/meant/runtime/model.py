"""A trained model: a predictor and a decider."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from meant.core.arrays import Bools
from meant.core.batches import batches
from meant.core.errors import DataError, MeantError, UsageError
from meant.core.limits import MAX_TEXT_CHARACTERS
from meant.core.prediction import Prediction, Ranked
from meant.core.progress import log
from meant.core.text import is_blank
from meant.runtime.decider import Decider, check_reject, likely_intents
from meant.runtime.folder import damaged, load_folder, save_folder
from meant.runtime.part import Part
from meant.runtime.predictor import EXTRAS, Predictor, Request, Scores
from meant.runtime.reader import EarlyPredictor, Reader
from meant.runtime.summary import Summary

DEFAULT_TOP = 3
_HIGHEST_NULL_CONFIDENCE = 0.49


@dataclass(eq=False, repr=False)
class Model(Part, kind="model"):
    """Safe to call from several threads at once."""

    intents: list[str]
    predictor: Predictor
    decider: Decider
    summary: Summary
    endpoint: str | None = field(default=None, init=False)
    """Where an `llm` model sends texts. It is never saved."""
    source: Path | None = field(default=None, init=False)
    """The folder that it was loaded from."""

    def __repr__(self) -> str:
        return f"<meant.Model: {self.summary.method}, {len(self.intents)} intents>"

    def predict(
        self,
        text: str,
        *,
        top: int = DEFAULT_TOP,
        reject: float | None = None,
        intents: Collection[str] | None = None,
        early: bool = False,
    ) -> Prediction:
        """`top` is the length of the ranking, and `intents` narrows the answer to those."""
        return self.predict_many([text], top=top, reject=reject, intents=intents, early=early)[0]

    def predict_many(
        self,
        texts: Iterable[str],
        *,
        top: int = DEFAULT_TOP,
        reject: float | None = None,
        intents: Collection[str] | None = None,
        early: bool = False,
    ) -> list[Prediction]:
        """One prediction a text, in order. Much faster than `predict` in a loop, with the same answers."""
        _check_top(top)
        request = self.request(reject=reject, intents=intents, early=early)
        predictions = []
        for batch in checked_batches(texts):
            filled = [text for text in batch if not is_blank(text)]
            with self.blaming_folder():
                scores = self.predictor.score(filled, request) if filled else None
                answers = self.decide(filled, scores, request, top) if scores else []
            if len(filled) < len(batch):
                remaining = iter(answers)
                answers = [self._blank(text, early) if is_blank(text) else next(remaining) for text in batch]
            predictions += answers
        return predictions

    def reader(self, *, top: int = DEFAULT_TOP, reject: float | None = None) -> Reader:
        """Reads one live text: `feed` it chunks until it returns a prediction, or `finish` it."""
        _check_top(top)
        return Reader(self, self.request(reject=reject, early=True), top)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Replaces a model that is there, and nothing else. A failure leaves the folder as it was."""
        save_folder(self, Path(folder))
        if notice := self.predictor.saving_notice():
            log.warning("%s %s", folder, notice)

    def request(
        self, *, reject: float | None = None, intents: Collection[str] | None = None, early: bool = False
    ) -> Request:
        check_reject(reject)
        if early and not isinstance(self.predictor, EarlyPredictor):
            raise UsageError(
                f"A {self.summary.method} model cannot decide early. The fast and jumper methods can."
            )
        allowed = None if intents is None else self._allowed(intents)
        return Request(allowed, early, threshold=self.decider.threshold(reject), endpoint=self.endpoint)

    def decide(self, texts: Sequence[str], scores: Scores, request: Request, top: int) -> list[Prediction]:
        probabilities = request.narrow(scores.probabilities)
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, :top]
        confidences = probabilities[np.arange(len(texts))[:, None], order].astype(float)
        accepted = scores.scope >= request.threshold
        # A null answer says that the best intent is probably wrong, so its confidence must say so too.
        ceilings = np.where(accepted, 1, _HIGHEST_NULL_CONFIDENCE)[:, None]
        confidences = (confidences * (ceilings / np.maximum(confidences[:, :1], ceilings))).round(6)

        names, predictions = self.intents, []
        for text, best, shown, answered in zip(
            texts, order.tolist(), confidences.tolist(), accepted.tolist(), strict=True
        ):
            ranking = [
                Ranked(names[index], share) for index, share in zip(best, shown, strict=True) if share >= 0
            ]
            first = ranking[0] if ranking else None
            intent = first.intent if first and answered else None
            predictions.append(Prediction(text, intent, first.confidence if first else 0.0, ranking, []))

        for member in EXTRAS:
            for prediction, value in zip(predictions, getattr(scores, member) or (), strict=False):
                setattr(prediction, member, value)
        if self.decider.multi_label:
            for prediction, row in zip(predictions, probabilities, strict=True):
                found = np.argsort(-row, kind="stable")[: likely_intents(row).sum()]
                prediction.intents = [] if prediction.intent is None else [names[index] for index in found]
        return predictions

    @contextmanager
    def blaming_folder(self) -> Iterator[None]:
        """Parts that do not fit together may show it only on some text."""
        try:
            yield
        except (MeantError, MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic of the tokenizer is no Exception
            if self.source is None:
                raise
            raise damaged(self.source, error) from error

    def _blank(self, text: str, early: bool) -> Prediction:
        intents: list[str] | None = [] if self.decider.multi_label else None
        read = len(text) if early or self.predictor.always_early else None
        return Prediction(
            text, None, 0.0, [], [], intents, dict.fromkeys(self.summary.questions) or None, read
        )

    def _allowed(self, intents: Collection[str]) -> Bools:
        wanted = {intents} if isinstance(intents, str) else set(intents)
        if unknown := sorted(wanted.difference(self.intents)):
            raise UsageError(f"The model has no intent {unknown[0]!r}. Narrow it to intents that it knows.")
        if not wanted:
            raise UsageError(
                "The list of intents to choose from is empty. Name at least one, or leave it out."
            )
        return np.array([intent in wanted for intent in self.intents])


def load_model(folder: Path) -> Model:
    model = load_folder(folder)
    if not isinstance(model, Model):
        raise damaged(folder, TypeError(f"it holds a lone {model.kind}"))
    model.source = folder
    with model.blaming_folder():
        model.request()
        if (scores := model.predictor.check()) and scores.probabilities.shape[1] != len(model.intents):
            raise ValueError("its scores do not match its intents")
    return model


def _check_top(top: int) -> None:
    if top < 1:
        raise UsageError(f"top is {top}. Ask for a ranking of at least 1.")


def checked_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    if isinstance(texts, str):
        raise UsageError("predict_many takes several texts. For one, call predict.")
    if hasattr(texts, "columns"):  # it would iterate over its columns' names
        raise DataError('Got a table where texts belong. Give its column of texts, such as frame["text"].')
    return batches(texts, _checked_length)


def _checked_length(text: str) -> int:
    if not isinstance(text, str):
        raise DataError(f"A text must be a string, and {text!r:.40} is a {type(text).__name__}.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise DataError(
            f"A text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Split it."
        )
    return len(text)
