"""Requests that arrive while the model is busy share its next batch. A lone one starts at once."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from meant.core.limits import MAX_REQUEST_BYTES
from meant.server.metrics import BATCH_TEXTS
from meant.server.refusal import overloaded

Work = Callable[[list[str]], Sequence[Any]]
"""One result a text. Requests whose work compares equal may share a call."""

_LONGEST_WAIT_SECONDS = 5
_BATCH_CHARACTERS = 10_000
_BATCH_TEXTS = 128


@dataclass(slots=True)
class _Job:
    work: Work
    texts: list[str]
    characters: int
    arrived: float
    results: asyncio.Future[Sequence[Any]]


class Lane:
    """A queue with its own threads. Call it from the event loop only."""

    def __init__(self, threads: int, most_waiting: int, merges: bool = True) -> None:
        self._pool = ThreadPoolExecutor(threads)
        self._idle = threads
        self._most_waiting = most_waiting
        self._merges = merges
        self._waiting: deque[_Job] = deque()
        self._waiting_characters = 0
        self.waiting_texts = 0

    def submit(self, work: Work, texts: list[str]) -> asyncio.Future[Sequence[Any]]:
        loop = asyncio.get_running_loop()
        job = _Job(work, texts, sum(map(len, texts)), time.monotonic(), loop.create_future())
        if self._waiting and (
            self.waiting_texts + len(texts) > self._most_waiting
            or self._waiting_characters + job.characters > MAX_REQUEST_BYTES
            or job.arrived - self._waiting[0].arrived > _LONGEST_WAIT_SECONDS
        ):
            raise overloaded()
        if not self._waiting:
            loop.call_soon(self._start)  # not now: requests read in this turn of the loop can then join
        self._waiting.append(job)
        self.waiting_texts += len(texts)
        self._waiting_characters += job.characters
        return job.results

    def _start(self) -> None:
        loop = asyncio.get_running_loop()
        while self._idle and self._waiting:
            self._idle -= 1
            self._pool.submit(self._compute, loop, self._take())

    def _take(self) -> list[_Job]:
        """The oldest job, and as many like it as a batch has room for."""
        first = self._waiting.popleft()
        batch = [first]
        others: list[_Job] = []
        texts, characters = len(first.texts), first.characters
        while self._merges and self._waiting and len(others) < _BATCH_TEXTS:
            job = self._waiting[0]
            if texts + len(job.texts) > _BATCH_TEXTS or characters + job.characters > _BATCH_CHARACTERS:
                break
            self._waiting.popleft()
            if job.work == first.work:
                batch.append(job)
                texts += len(job.texts)
                characters += job.characters
            else:
                others.append(job)
        self._waiting.extendleft(reversed(others))
        self.waiting_texts -= texts
        self._waiting_characters -= characters
        BATCH_TEXTS.observe(texts)
        return batch

    def _compute(self, loop: asyncio.AbstractEventLoop, batch: list[_Job]) -> None:
        outcome: Sequence[Any] | Exception
        try:
            outcome = batch[0].work([text for job in batch for text in job.texts])
        except Exception as error:
            outcome = error
        loop.call_soon_threadsafe(self._finish, batch, outcome)

    def _finish(self, batch: list[_Job], outcome: Sequence[Any] | Exception) -> None:
        self._idle += 1
        self._start()
        position = 0
        for job in batch:
            if job.results.cancelled():
                pass
            elif isinstance(outcome, Exception):
                job.results.set_exception(outcome)
            else:
                job.results.set_result(outcome[position : position + len(job.texts)])
            position += len(job.texts)


def is_small(texts: Sequence[str]) -> bool:
    """Anything larger would hold up the requests behind it."""
    return len(texts) <= _BATCH_TEXTS and sum(map(len, texts)) <= _BATCH_CHARACTERS
