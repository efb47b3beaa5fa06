"""Cuts a stream into batches that are large enough to be fast and small enough to bound memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_MOST_ITEMS = 4096
_MOST_CHARACTERS = 200_000


def batches(
    items: Iterable[Item], characters: Callable[[Item], int], due: Callable[[], bool] | None = None
) -> Iterator[list[Item]]:
    """A batch also ends when `due` says that it should not wait for more."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += characters(item)
        if len(batch) == _MOST_ITEMS or size >= _MOST_CHARACTERS or (due and due()):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
