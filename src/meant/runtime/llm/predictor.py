"""One request a text, with the nearest examples in its prompt."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar

import numpy as np

from meant.core.arrays import Floats
from meant.core.progress import log
from meant.core.text import canonical, counted
from meant.runtime.costly import CostlyPredictor, Pace, run_together
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.llm.address import Address, find_address
from meant.runtime.llm.client import Client
from meant.runtime.llm.prompt import answer_schema, write_messages
from meant.runtime.llm.reply import LabelReader
from meant.runtime.predictor import Request, Scores
from meant.runtime.storage.part import Part

MOST_CONCURRENCY = 64
USUAL_CONFIDENCE = 0.8
"""Shown where the server gives no log probabilities. It is a constant, not a measurement."""

_ANSWER_TOKENS = 32  # beside the label; a model that rambles on is paid for no more
_REASONING_TOKENS = 4096


@dataclass(eq=False, repr=False)
class Examples(Part, kind="prompt-examples"):
    texts: list[str]
    intents: list[str | None]
    shown: int
    encoder: Encoder | None = None
    """None where all examples fit in every prompt."""
    vectors: Floats | None = None

    def nearest(self, text: str, intents: set[str | None]) -> list[tuple[str, str | None]]:
        """The nearest comes last, next to the question."""
        rows = np.flatnonzero([intent in intents for intent in self.intents])
        if self.encoder and self.vectors is not None:
            cosines = self.vectors @ self.encoder.encode(self.encoder.tokenize([text])).vectors[0]
            rows = rows[np.argsort(cosines[rows], kind="stable")[-self.shown :]]
        return [(self.texts[row], self.intents[row]) for row in rows]


@dataclass(eq=False, repr=False)
class LanguageModel(CostlyPredictor, kind="language-model"):
    remote: ClassVar[bool] = True

    labels: dict[str, str]
    """Each intent, in the model's order, with its description or an empty string."""
    examples: Examples
    model: str | None
    concurrency: int
    timeout: float
    characters: int

    def __post_init__(self) -> None:
        self._clients: dict[Address, Client] = {}
        self._connecting = threading.Lock()
        self._reader = LabelReader(self.labels)
        self._needs_room = False
        self._warned: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle takes no connection, and so no key."""
        saved = (self.labels, self.examples, self.model, self.concurrency, self.timeout, self.characters)
        return type(self), saved

    @property
    def pace(self) -> Pace:
        return Pace(1, min(self.concurrency, MOST_CONCURRENCY))

    def origin(self, endpoint: str | None) -> str:
        return find_address(endpoint).url

    def prepare(self, endpoint: str | None) -> None:
        self._client(endpoint)

    def check(self) -> None:
        """Makes no request."""
        if len(self.examples.texts) != len(self.examples.intents) or self.concurrency < 1:
            raise ValueError("its examples or settings do not fit together")
        self.examples.nearest("hello", {None, *self.labels})

    def saving_notice(self) -> str | None:
        if not self.examples.texts:
            return None
        return (
            f"holds {counted(len(self.examples.texts), 'example sentence')} in plain text, and predicting "
            "sends some of them to the endpoint. Share it only as you would share the training data."
        )

    def score(self, texts: Sequence[str], request: Request) -> Scores:
        client = self._client(request.endpoint)
        columns = {label: column for column, label in enumerate(self.labels)}
        allowed = request.narrow(np.ones((len(texts), len(columns)))) > 0
        may_abstain = request.threshold > -np.inf
        questions = [
            (canonical(text[: self.characters]), tuple(compress(self.labels, mask)))
            for text, mask in zip(texts, allowed.tolist(), strict=True)
        ]

        def ask(question: tuple[str, tuple[str, ...]]) -> tuple[str | None, float]:
            text, offered = question
            return self._ask(client, text, {name: self.labels[name] for name in offered}, may_abstain)

        distinct = list(dict.fromkeys(questions))
        found = run_together(ask, distinct, self.pace.workers)
        answers = dict(zip(distinct, found, strict=True))

        probabilities = np.full((len(texts), len(columns)), -1.0)
        for row, question in enumerate(questions):
            label, confidence = answers[question]
            if label is not None and label in question[1]:
                probabilities[row, columns[label]] = confidence
        lengths: list[Any] = [self.characters if len(text) > self.characters else None for text in texts]
        if any(lengths):
            self._warn(
                f"Only the first {self.characters:,} characters of a text are sent (--set characters=)."
            )
        return Scores(probabilities, probabilities.max(axis=1), {"read": lengths})

    def _ask(
        self, client: Client, text: str, offered: dict[str, str], may_abstain: bool
    ) -> tuple[str | None, float]:
        examples = self.examples.nearest(text, {*offered, None} if may_abstain else {*offered})
        question = write_messages(text, offered, examples, may_abstain), answer_schema(offered, may_abstain)
        enough = _ANSWER_TOKENS + max(len(label.encode()) for label in offered)
        needs_room = self._needs_room
        reply = client.complete(*question, enough + needs_room * _REASONING_TOKENS)
        label = self._reader.label_in(reply)
        if label is None and reply.cut_off and not needs_room:
            reply = client.complete(*question, enough + _REASONING_TOKENS)
            label = self._reader.label_in(reply)
            # A model that only rambles is not given the room at once for every later text.
            self._needs_room |= not (reply.cut_off and reply.answer)
        if label is None:
            if reply.cut_off:
                self._warn("A reply was cut off before it gave a label. Such texts get a null intent.")
            if reply.filtered:
                self._warn("The server's content filter blocked a text. Such texts get a null intent.")
            return None, 0.0
        probability = reply.probability(label)
        return label, USUAL_CONFIDENCE if probability is None else probability

    def _client(self, endpoint: str | None) -> Client:
        address = find_address(endpoint)
        with self._connecting:
            if address not in self._clients:
                self._clients[address] = Client(address, self.model, self.timeout)
            return self._clients[address]

    def _warn(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            log.warning(warning)
