"""The steps of a job: read batches, predict and render each, write the chunks. Ray runs the same ones."""

import gc
import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from meant.bulk.formats.base import Chunk, OutputFormat
from meant.core.batches import batches
from meant.core.errors import DataError, UsageError
from meant.core.progress import log
from meant.core.text import counted
from meant.data.files import suffix_of
from meant.data.records import Record
from meant.data.texts import Row, Texts, open_texts
from meant.runtime.fallback import Predict, as_inputs
from meant.runtime.inputs import Input
from meant.runtime.model import Model

OpenOutput = Callable[[Path], AbstractContextManager[TextIO]]

# A batch is thousands of small objects, which the garbage collector would go over again and again.
GC_THRESHOLD = 50_000


class Target(NamedTuple):
    path: Path | None
    """None is standard output."""
    format: OutputFormat


class Batch(NamedTuple):
    target: Target
    inputs: list[Input]
    rows: list[Record]
    source: str
    first_row: int
    """Its number in the source, from 1."""


@dataclass(frozen=True)
class BatchReader:
    outputs: dict[str, Path | None]
    """Each input, with the place of its results."""
    choose_format: Callable[[str, Texts, Path | None], OutputFormat]
    text_column: str | None
    texts: list[str] | None
    """Texts from the command line, which stand in for a file."""
    most_rows: int | None
    """A batch's, where the usual number is too many."""

    def check(self, quietly: bool) -> None:
        """Refuses a wrong column or format in the last file before hours are spent on the others.

        Do it `quietly` where reading will give the same warnings.
        """
        was_disabled, log.disabled = log.disabled, log.disabled or quietly
        try:
            for source, output in self.outputs.items():
                with self._open(source) as rows:
                    self.choose_format(source, rows, output)
        finally:
            log.disabled = was_disabled

    def read(self) -> Iterator[Batch]:
        """Each input starts with an empty batch, so that one with no rows has its output too."""
        for source, output in self.outputs.items():
            with self._open(source) as rows:
                target, number = Target(output, self.choose_format(source, rows, output)), 1
                yield Batch(target, [], [], source, number)
                for batch in batches(rows, lambda row: len(row.text), self._due(source)):
                    inputs = as_inputs([(row.text, row.context) for row in batch])
                    cells = [row.cells for row in batch] if target.format.keeps_columns else [{}] * len(batch)
                    yield Batch(target, inputs, cells, source, number)
                    number += len(batch)

    def _open(self, source: str) -> AbstractContextManager[Texts]:
        if not self.texts:
            return open_texts(source, text_column=self.text_column)
        rows = (Row(text, {"text": text}) for text in self.texts)
        return nullcontext(Texts(rows, lambda: ["text"], "text"))

    def _due(self, source: str) -> Callable[[], bool] | None:
        pauses = _input_pauses if source == "-" else None
        if (most := self.most_rows) is None:
            return pauses
        seen = count(1)
        return lambda: next(seen) % most == 0 or bool(pauses and pauses())


def _input_pauses() -> bool:
    """A person or a program on standard input may be waiting for the answers so far."""
    return sys.stdin.isatty() or (os.name == "posix" and not select.select([sys.stdin], [], [], 0)[0])


@contextmanager
def collecting_seldom() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def predict_batch(model: Model, predict: Predict, batch: Batch) -> tuple[Target, Chunk]:
    if not batch.inputs:
        return batch.target, Chunk(None, 0)
    _check_contexts(model, batch)
    return batch.target, batch.target.format.render(batch.rows, predict(batch.inputs))


def _check_contexts(model: Model, batch: Batch) -> None:
    """The model would refuse them too, but could not say in which row."""
    for number, given in enumerate(batch.inputs, batch.first_row):
        try:
            if not isinstance(given, str):
                model.check_context(given["context"])
        except UsageError as error:
            is_line = suffix_of(batch.source) in (".jsonl", ".ndjson")
            place = f":{number}" if is_line else f", row {number} of its data"
            raise DataError(f"{batch.source}{place}: {error}") from None


def write(
    results: Iterable[tuple[Target, Chunk]],
    open_output: OpenOutput,
    stdout: TextIO,
    advance: Callable[[int], None],
) -> int:
    """Writes each chunk to its target, and returns the number of rows."""
    rows = truncated = 0

    def bodies(group: Iterable[tuple[Target, Chunk]]) -> Iterator[Any]:
        nonlocal rows, truncated
        for _, chunk in group:
            if chunk.rows:
                yield chunk.body
                rows, truncated = rows + chunk.rows, truncated + chunk.truncated
                advance(chunk.rows)

    for target, group in groupby(results, itemgetter(0)):
        with open_output(target.path) if target.path else nullcontext(stdout) as stream:
            target.format.write(bodies(group), stream)
    if truncated:
        log.warning("Read only the start of %s. With --json, read says how much.", counted(truncated, "text"))
    return rows
