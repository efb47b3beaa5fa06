import asyncio
import threading

import pytest

from meant.server import batching
from meant.server.batching import Lane
from meant.server.refusal import Refusal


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


async def busy_lane(work, **options):
    lane = Lane(1, **{"most_waiting": 10} | options)
    first = lane.submit(work, ["a"])
    assert await asyncio.to_thread(work.started.wait, 60)  # a lone request starts with no company
    return lane, first


def test_requests_that_wait_share_a_batch_with_their_like():
    async def scene():
        work, other = Shouting(), Shouting()
        lane, first = await busy_lane(work)
        rest = [lane.submit(work, ["b", "c"]), lane.submit(other, ["x"]), lane.submit(work, ["d"])]
        work.go.set(), other.go.set()
        assert await asyncio.gather(first, *rest) == [["A"], ["B", "C"], ["X"], ["D"]]
        assert (work.batches, other.batches, lane.waiting_texts) == ([["a"], ["b", "c", "d"]], [["x"]], 0)

    asyncio.run(scene())


def test_a_lane_that_does_not_merge_keeps_a_failure_to_its_own_request():
    async def scene():
        work = Shouting()
        lane, first = await busy_lane(work, merges=False)
        rest = [lane.submit(work, ["boom"]), lane.submit(work, ["b"])]
        work.go.set()
        _, failed, fine = await asyncio.gather(first, *rest, return_exceptions=True)
        assert (type(failed), fine) == (ValueError, ["B"])

    asyncio.run(scene())


@pytest.mark.parametrize("patience", [60, -1], ids=["too many", "too slow"])
def test_a_lane_refuses_at_once_and_recovers(monkeypatch, patience):
    async def scene():
        work = Shouting()
        lane, first = await busy_lane(work, most_waiting=1 if patience > 0 else 10)
        second = lane.submit(work, ["b"])
        with pytest.raises(Refusal) as refusal:
            lane.submit(work, ["c"])
        work.go.set()
        await asyncio.gather(first, second)
        assert (refusal.value.status, await lane.submit(work, ["d"])) == (503, ["D"])

    monkeypatch.setattr(batching, "_LONGEST_WAIT_SECONDS", patience)
    asyncio.run(scene())
