"""Where training runs, in what precision, and from what seed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch


@cache
def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def has_bf16(device: torch.device) -> bool:
    """Only in hardware: emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_bf16(device))


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Build and train networks inside this. The caller's own random state is put back after it."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield
