"""What meant says while it works. Notes and warnings go to the `meant` logger; bars to a terminal."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("meant")


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances a bar, which shows only where standard error is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _steps: None
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(description, total=total)
        yield lambda steps: bars.advance(task, steps)
