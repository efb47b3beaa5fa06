import asyncio
import threading

import pytest

from meant.core.context import Context
from meant.server import batching
from meant.server.batching import BatchQueue
from meant.server.caller import Caller
from meant.server.errors import HttpError
from meant.server.registry import ModelRegistry
from meant.server.service import PredictCall, Service
from meant.server.settings import Settings


class Shouting:
    """Work that waits to be let go, and remembers its batches."""

    def __init__(self):
        self.batches, self.started, self.go = [], threading.Event(), threading.Event()

    def __call__(self, texts):
        self.started.set()
        self.go.wait(60)
        self.batches.append(texts)
        if "boom" in texts:
            raise ValueError("boom")
        return [text.upper() for text in texts]


def submit(queue, work, *texts, gone=False):
    return queue.submit(work, texts, sum(map(len, texts)), lambda: gone)


async def busy_queue(work, **options):
    queue = BatchQueue(1, **{"max_waiting": 10} | options)
    first = submit(queue, work, "a")
    assert await asyncio.to_thread(work.started.wait, 60)  # a lone request starts with no company
    return queue, first


def test_requests_that_wait_share_a_batch_with_their_like():
    async def scene():
        work, other = Shouting(), Shouting()
        queue, first = await busy_queue(work)
        rest = [submit(queue, work, "b", "c"), submit(queue, other, "x"), submit(queue, work, "d")]
        work.go.set(), other.go.set()
        assert await asyncio.gather(first, *rest) == [["A"], ["B", "C"], ["X"], ["D"]]
        assert (work.batches, other.batches) == ([["a"], ["b", "c", "d"]], [["x"]])

    asyncio.run(scene())


@pytest.mark.parametrize("merges", [True, False])
def test_a_failure_stays_with_its_own_request_and_a_gone_client_is_skipped(merges):
    async def scene():
        work = Shouting()
        queue, first = await busy_queue(work, merges=merges)
        rest = [submit(queue, work, "gone", gone=True), submit(queue, work, "boom"), submit(queue, work, "b")]
        work.go.set()
        _, gone, failed, fine = await asyncio.gather(first, *rest, return_exceptions=True)
        assert (gone.status_code, type(failed), fine) == (499, ValueError, ["B"])
        assert work.batches == [["a"], *[["boom", "b"]] * merges, ["boom"], ["b"]]

    asyncio.run(scene())


@pytest.mark.parametrize("patience", [60, -1], ids=["too many", "too slow"])
def test_a_queue_refuses_at_once_and_recovers(monkeypatch, patience):
    async def scene():
        work = Shouting()
        queue, first = await busy_queue(work, max_waiting=1 if patience > 0 else 10)
        second = submit(queue, work, "b")
        with pytest.raises(HttpError) as refusal:
            submit(queue, work, "c")
        work.go.set()
        await asyncio.gather(first, second)
        assert (refusal.value.status_code, await submit(queue, work, "d")) == (503, ["D"])

    monkeypatch.setattr(batching, "_MAX_WAIT_SECONDS", patience)
    asyncio.run(scene())


def test_requests_with_different_contexts_share_a_batch_and_a_full_queue_is_not_ready(
    toy_folder, monkeypatch
):
    settings = Settings({"toy": toy_folder}, max_waiting=3)
    service, intents, sizes = (
        Service(settings, ModelRegistry(settings), None),
        ["music", "alarm", "weather"],
        [],
    )
    served = service.registry.get()
    predict_many = served.model.predict_many

    def counting(texts, **options):
        sizes.append(len(texts))
        return predict_many(texts, **options)

    async def is_ready():
        return service.is_ready()

    async def scene():
        caller = Caller(None, lambda: False)
        asked = [[("play some jazz", Context(intents=(intent,)))] for intent in intents]
        *answers, was_ready = await asyncio.gather(
            *(service.predict(PredictCall(served, 1), items, caller) for items in asked), is_ready()
        )
        assert [each.ranking[0].intent for (each,) in answers] == intents
        assert (sizes, was_ready, service.is_ready()) == ([3], False, True)

    monkeypatch.setattr(served.model, "predict_many", counting)
    asyncio.run(scene())
