"""Spreads prediction over Ray Data's workers.

One task on this machine reads, the workers predict and render, and the command writes in order.
So the workers need no disk, and a task that runs twice cannot write a row twice.
"""

import gc
import logging
import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import chdir
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow
import ray
from ray.data import DataContext, Datasource, ExecutionResources, ReadTask
from ray.data.block import BlockMetadata
from ray.data.exceptions import ExecutionTimeoutError
from threadpoolctl import threadpool_limits

from meant.bulk.cluster import last_line
from meant.bulk.pipeline import GC_THRESHOLD
from meant.core.errors import MeantError
from meant.core.progress import log
from meant.runtime.encoding.session import THREADS

Work = Callable[[Any], Any]

_BYTES_UNDER_WAY = 32 * 1024**2
_BYTES_A_WORKER = 8 * 1024**2


def distributed_map(work: Work, read: Callable[[], Iterable[Any]]) -> Generator[Any]:
    """`map(work, read())`. `work` is sent once to each worker; `read` runs on this machine, and may rerun."""
    logging.getLogger("ray.data").disabled = True
    logging.getLogger("ray.data").handlers = [logging.NullHandler()]
    context = DataContext.get_current()
    context.enable_progress_bars = False
    context.target_max_block_size = 1  # each item is then a block, and so a task
    context.execution_options.preserve_order = True
    workers = ray.cluster_resources().get("CPU", 0)
    if not workers:
        log.warning("The cluster has no CPU to give yet. Waiting for a node that has.")
    context.execution_options.resource_limits = ExecutionResources.for_limits(
        object_store_memory=_BYTES_UNDER_WAY + workers * _BYTES_A_WORKER
    )
    try:
        # Tasks, not a pool of actors: an actor whose node is lost holds its block until a core comes free.
        results = ray.data.read_datasource(_Reader(read), num_cpus=0, override_num_blocks=1).map_batches(
            _work_on, fn_args=(ray.put(work), version("meant")), batch_format="pyarrow", num_cpus=1
        )
        blocks = results.iter_batches(batch_size=None, batch_format="pyarrow")
        for expected, (number, result) in enumerate(item for block in blocks for item in _items(block)):
            if number != expected:
                raise MeantError(f"Ray gave batch {number} where {expected} was due. Run the command again.")
            if isinstance(result, MeantError):
                raise result
            yield result
    except ExecutionTimeoutError:
        raise MeantError("Ray stopped making progress. Check that the cluster has a free CPU.") from None
    except ray.exceptions.RayError as error:
        raise MeantError(
            f"A Ray task failed: {last_line(error)} Each node needs the same meant, with the ray extra."
        ) from None


class _Reader(Datasource):
    def __init__(self, read: Callable[[], Iterable[Any]]) -> None:
        super().__init__()
        self._blocks = partial(_blocks, read, Path.cwd())

    @property
    def supports_distributed_reads(self) -> bool:
        return False

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, *_args: Any, **_kwargs: Any) -> list[ReadTask]:
        unknown = BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None)
        return [ReadTask(self._blocks, unknown)]


def _blocks(read: Callable[[], Iterable[Any]], folder: Path) -> Iterator[pyarrow.Table]:
    """A user's mistake travels as an item, so that it arrives in its turn and in its own words."""
    number = 0
    try:
        with chdir(folder):
            for item in read():
                yield _block([(number, item)])
                number += 1
    except MeantError as error:
        yield _block([(number, error)])


def _work_on(block: pyarrow.Table, shipped: "ray.ObjectRef[Work]", sender: str) -> pyarrow.Table:
    def result(item: Any) -> Any:
        try:
            return item if isinstance(item, MeantError) else _received(shipped, sender)(item)
        except MeantError as error:
            return error

    return _block([(number, result(item)) for number, item in _items(block)])


@cache
def _received(shipped: "ray.ObjectRef[Work]", sender: str) -> Work:
    """Runs once in each worker. Ray gives it one core, and it keeps to that."""
    if version("meant") != sender:
        raise MeantError(f"A Ray node has meant {version('meant')}, and this one {sender}. Install the same.")
    os.environ |= {THREADS: "1", "TOKENIZERS_PARALLELISM": "false"}
    threadpool_limits(1)
    pyarrow.set_cpu_count(1)
    gc.set_threshold(GC_THRESHOLD)
    return ray.get(shipped)


def _block(items: list[Any]) -> pyarrow.Table:
    """Items are opaque to Ray, which would otherwise infer types and turn `007` into 7."""
    return pyarrow.table({"item": pyarrow.array(map(pickle.dumps, items), pyarrow.large_binary())})


def _items(block: pyarrow.Table) -> list[Any]:
    return [pickle.loads(item) for item in block["item"].to_pylist()] if len(block) else []
