"""Micro-batching: requests that arrive while the model is busy share its next batch."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from meant.core.limits import MAX_REQUEST_BYTES
from meant.server.errors import HttpError, overloaded
from meant.server.metrics import BATCH_TEXTS, WAITING_TEXTS

Work = Callable[[list[Any]], Sequence[Any]]
"""Gives one result for each item. Requests whose work compares equal may share a call."""

_MAX_WAIT_SECONDS = 5
_BATCH_CHARACTERS = 10_000
_BATCH_TEXTS = 128
_TURNS_BETWEEN_BATCHES = 4
"""Turns of the event loop, in which the replies go out and the clients' next requests come in.

Without them, busy clients fall into two groups that take turns, and every batch is half the size.
"""


@dataclass(slots=True)
class _Job:
    work: Work
    items: Sequence[Any]
    characters: int
    has_gone: Callable[[], bool]
    arrived: float
    results: asyncio.Future[Sequence[Any]]


_Outcome = Sequence[Any] | Exception


class BatchQueue:
    """A bounded queue with its own threads. A lone request starts at once. Call it from the event loop."""

    def __init__(self, threads: int, max_waiting: int, merges: bool = True) -> None:
        self._pool = ThreadPoolExecutor(threads)
        self._idle_threads = threads
        self._max_waiting = max_waiting
        self._merges = merges
        self._waiting: deque[_Job] = deque()
        self._waiting_characters = 0
        self._waiting_items = 0

    def submit(
        self, work: Work, items: Sequence[Any], characters: int, has_gone: Callable[[], bool]
    ) -> asyncio.Future[Sequence[Any]]:
        """Queues one request, or refuses it with a 503. It is dropped if its client goes before its turn."""
        loop = asyncio.get_running_loop()
        job = _Job(work, items, characters, has_gone, time.monotonic(), loop.create_future())
        if not self.has_room(len(items), characters):
            raise overloaded()
        if not self._waiting:
            loop.call_soon(self._start)  # not now: requests read in this turn of the loop can then join
        self._waiting.append(job)
        self._count(len(items), characters)
        return job.results

    def has_room(self, items: int, characters: int) -> bool:
        return not self._waiting or (
            self._waiting_items + items <= self._max_waiting
            and self._waiting_characters + characters <= MAX_REQUEST_BYTES
            and time.monotonic() - self._waiting[0].arrived <= _MAX_WAIT_SECONDS
        )

    def _count(self, items: int, characters: int) -> None:
        self._waiting_items += items
        self._waiting_characters += characters
        WAITING_TEXTS.inc(items)

    def _start(self) -> None:
        loop = asyncio.get_running_loop()
        while self._idle_threads and self._waiting:
            if batch := self._take_batch():
                self._idle_threads -= 1
                self._pool.submit(self._compute, loop, batch)

    def _take_batch(self) -> list[_Job]:
        """The oldest job and as many like it as a batch has room for, without those whose client has gone."""
        first = self._waiting.popleft()
        taken = [first]
        others: list[_Job] = []
        items, characters = len(first.items), first.characters
        while self._merges and self._waiting and len(others) < _BATCH_TEXTS:
            job = self._waiting[0]
            if not is_small(items + len(job.items), characters + job.characters):
                break
            self._waiting.popleft()
            if job.work == first.work:
                taken.append(job)
                items += len(job.items)
                characters += job.characters
            else:
                others.append(job)
        self._waiting.extendleft(reversed(others))
        self._count(-items, -characters)
        batch = []
        for job in taken:
            if job.has_gone():
                _settle(job, HttpError(499, "The client closed the connection."))
            else:
                batch.append(job)
        return batch

    def _compute(self, loop: asyncio.AbstractEventLoop, batch: list[_Job]) -> None:
        BATCH_TEXTS.observe(sum(len(job.items) for job in batch))
        loop.call_soon_threadsafe(self._finish, batch, _outcomes(batch))

    def _finish(self, batch: list[_Job], outcomes: list[_Outcome]) -> None:
        for job, outcome in zip(batch, outcomes, strict=True):
            _settle(job, outcome)
        self._free_thread(_TURNS_BETWEEN_BATCHES)

    def _free_thread(self, after_turns: int) -> None:
        if after_turns:
            asyncio.get_running_loop().call_soon(self._free_thread, after_turns - 1)
        else:
            self._idle_threads += 1
            self._start()


def is_small(texts: int, characters: int) -> bool:
    """Whether so much fits one batch. Anything larger would hold up the requests behind it."""
    return texts <= _BATCH_TEXTS and characters <= _BATCH_CHARACTERS


def _outcomes(batch: list[_Job]) -> list[_Outcome]:
    """Each job's results or error. After a batch fails its jobs run alone, so that one fails no other."""
    try:
        results = iter(batch[0].work([item for job in batch for item in job.items]))
        return [[next(results) for _ in job.items] for job in batch]
    except BaseException as error:  # a panic of the tokenizer is no Exception, and would stall the queue
        if len(batch) > 1:
            return [_outcomes([job])[0] for job in batch]
        return [error if isinstance(error, Exception) else RuntimeError().with_traceback(error.__traceback__)]


def _settle(job: _Job, outcome: _Outcome) -> None:
    if job.results.cancelled():
        return
    if isinstance(outcome, Exception):
        job.results.set_exception(outcome)
    else:
        job.results.set_result(outcome)
