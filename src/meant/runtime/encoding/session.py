"""ONNX Runtime and the cores that it runs on, set up in one place."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from threading import current_thread
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from meant.core.arrays import Floats

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Job = TypeVar("Job")
Result = TypeVar("Result")

THREADS = "MEANT_THREADS"
"""The environment variable for a process that shares its machine's cores, as a Ray worker does."""

BOUNDED_PAIRS = "meant, bounded pairs"
"""The producer's name in a graph whose int8 weights cannot make a sum of two products overflow."""

_HEADER_BYTES = 64  # the producer's name follows the format's version
_WORKER = "meant-core"  # such a thread has its core already, and starts no more
_TOKENS_A_BATCH = 192  # a layer's activations then stay in one core's cache


# An ONNX graph of one node, c = MatMulInteger(a: uint8, b: int8). Writing it would need the onnx package.
_PRODUCT_GRAPH = bytes.fromhex(
    "08083a3e0a180a01610a0162120163220d4d61744d756c496e74656765721201675a090a"
    "016112040a0208025a090a016212040a02080362090a016312040a02080642040a001011"
)


def open_session(graph: bytes) -> "InferenceSession":
    """A session that computes on its caller's thread; `on_all_cores` supplies the threads."""
    is_bounded = BOUNDED_PAIRS.encode() in graph[:_HEADER_BYTES]
    return _open(graph, unsigned_weights=not is_bounded and products_saturate())


@cache
def products_saturate() -> bool:
    """x86 without VNNI clips sums of unsigned-by-signed bytes. Unsigned weights are exact, but slower."""
    inputs = {"a": np.full((4, 16), 255, np.uint8), "b": np.full((16, 16), 127, np.int8)}
    (product,) = _open(_PRODUCT_GRAPH, unsigned_weights=False).run(None, inputs)
    return bool((product != 16 * 255 * 127).any())


@cache
def _runtime() -> ModuleType:
    """With no telemetry, and one pool of working memory for all sessions."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read at import
    import onnxruntime as ort

    ort.disable_telemetry_events()
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    with suppress(RuntimeError):  # the host program has registered its own
        ort.create_and_register_allocator(memory, ort.OrtArenaCfg({"arena_extend_strategy": 0}))
    return ort


def _open(graph: bytes, unsigned_weights: bool) -> "InferenceSession":
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it keeps a plan for every shape that it meets
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned_weights)))
    # A graph can name outside files as its weights. Nothing can lie under the null device.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        enable_fallback=0,  # it would print to standard output, and try the same again
        disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is ten times slower than its halves
    )


def cores() -> int:
    if (asked := os.environ.get(THREADS, "")).isdecimal() and int(asked):
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def on_all_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Results in the order of `jobs`. Only work that releases the interpreter lock gains."""
    if len(jobs) < 2 or cores() == 1 or current_thread().name.startswith(_WORKER):
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(min(cores(), len(jobs)), _WORKER) as pool:
        return list(pool.map(work, jobs))


def in_blocks(work: Callable[[slice], Floats], rows: int, size: int) -> Floats:
    """The results for blocks of `size` rows, computed on all cores and joined."""
    if rows <= size:
        return work(slice(None))
    return np.concatenate(on_all_cores(work, [slice(start, start + size) for start in range(0, rows, size)]))


def equal_length_batches(lengths: Iterable[int]) -> list[list[int]]:
    """Groups positions by exact length: with no padding, no text can change another's answer."""
    groups: dict[int, list[int]] = {}
    for position, length in enumerate(lengths):
        groups.setdefault(length, []).append(position)
    batches = []
    for length, positions in sorted(groups.items(), reverse=True):
        size = max(1, _TOKENS_A_BATCH // max(length, 1))
        batches += [positions[start : start + size] for start in range(0, len(positions), size)]
    return batches
