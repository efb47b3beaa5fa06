"""Predictors whose answers take money or minutes, and threads that do not throw such answers away."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from meant.core.progress import log
from meant.runtime.predictor import Predictor

Job = TypeVar("Job")
Result = TypeVar("Result")

_GRACE_SECONDS = 10


class Pace(NamedTuple):
    texts: int
    """How many texts go in one call."""
    workers: int
    """How many calls may be under way at once."""

    def groups(self, items: list[Job]) -> list[list[Job]]:
        """The items of each call."""
        return [items[start : start + self.texts] for start in range(0, len(items), self.texts)]


class CostlyPredictor(Predictor):
    """`meant predict` keeps each answer of such a predictor on disk as it comes."""

    @property
    def pace(self) -> Pace:
        raise NotImplementedError

    def origin(self, endpoint: str | None) -> str | None:
        """What, outside the model's folder, its answers come from."""
        return None

    def prepare(self, endpoint: str | None) -> None:
        """Does the slow part of a first call, and raises if no call could succeed. It sends nothing."""


def run_together(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> list[Result]:
    """Results in the order of `jobs`.

    After a failure or an interrupt no job starts, and those under way may end. An interrupt waits only a
    little for them: unlike an executor's threads, these cannot hold up the exit.
    """
    if len(jobs) < 2:
        return [work(job) for job in jobs]
    results: list[Any] = [None] * len(jobs)
    failures: list[BaseException] = []
    waiting = iter(range(len(jobs)))

    def serve(ended: threading.Event) -> None:
        try:
            while not failures and (index := next(waiting, None)) is not None:
                results[index] = work(jobs[index])
        except BaseException as error:
            failures.append(error)
        finally:
            ended.set()

    ends = []
    try:
        for _ in jobs[:workers]:
            ends.append(threading.Event())
            threading.Thread(target=serve, args=ends[-1:], daemon=True).start()
        for ended in ends:
            ended.wait()
    except BaseException as interrupt:
        failures.append(interrupt)
        log.info("Waiting up to %d s for the answers under way.", _GRACE_SECONDS)
        deadline = time.monotonic() + _GRACE_SECONDS
        for ended in ends:
            ended.wait(deadline - time.monotonic())
        raise
    if failures:
        raise failures[0]
    return results
