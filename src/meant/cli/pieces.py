"""The steps of `predict`: read batches, answer and render each, write the pieces. Ray runs the same ones."""

import gc
import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from meant.cli.results import Form, Forms, Piece
from meant.core.batches import batches
from meant.core.prediction import Prediction
from meant.core.progress import log
from meant.core.text import counted
from meant.data.records import Record
from meant.data.texts import Row, Texts, open_texts

Answer = Callable[[list[str]], list[Prediction]]
OpenOutput = Callable[[Path], AbstractContextManager[TextIO]]


class Target(NamedTuple):
    path: Path | None
    """None is standard output."""
    form: Form


class Batch(NamedTuple):
    target: Target
    texts: list[str]
    rows: list[Record]


@dataclass(frozen=True)
class Inputs:
    outputs: dict[str, Path | None]
    """Each input, with the place of its results."""
    forms: Forms
    text_column: str | None
    typed: list[str] | None
    """Texts from the command line, which stand in for a file."""
    most_rows: int | None
    """A batch's, where the usual number is too many."""

    def check(self, quietly: bool) -> None:
        """Refuses a wrong column or format in the last file before hours are spent on the others.

        Do it `quietly` where reading will give the same warnings.
        """
        log.disabled = quietly
        try:
            for source, output in self.outputs.items():
                with self._open(source) as rows:
                    self.forms.choose(source, rows, output)
        finally:
            log.disabled = False

    def read(self) -> Iterator[Batch]:
        """Each input starts with an empty batch, so that one with no rows has its output too."""
        for source, output in self.outputs.items():
            with self._open(source) as rows:
                target = Target(output, self.forms.choose(source, rows, output))
                yield Batch(target, [], [])
                for batch in batches(rows, lambda row: len(row.text), self._due(source)):
                    cells = [row.cells for row in batch] if target.form.keeps_columns else [{}] * len(batch)
                    yield Batch(target, [row.text for row in batch], cells)

    def _open(self, source: str) -> AbstractContextManager[Texts]:
        if not self.typed:
            return open_texts(source, text_column=self.text_column)
        return nullcontext(
            Texts((Row(text, {"text": text}) for text in self.typed), lambda: ["text"], "text")
        )

    def _due(self, source: str) -> Callable[[], bool] | None:
        pauses = _input_pauses if source == "-" else None
        if (most := self.most_rows) is None:
            return pauses
        seen = count(1)
        return lambda: next(seen) % most == 0 or bool(pauses and pauses())


def _input_pauses() -> bool:
    """A person or a program on standard input may be waiting for the answers so far."""
    return sys.stdin.isatty() or (os.name == "posix" and not select.select([sys.stdin], [], [], 0)[0])


def collect_seldom() -> None:
    """A batch is thousands of small objects, which the collector would go over again and again."""
    gc.set_threshold(50_000)


def answered(answer: Answer, batch: Batch) -> tuple[Target, Piece]:
    target, texts, rows = batch
    return target, target.form.render(rows, answer(texts)) if texts else Piece(None, 0)


def write(
    results: Iterable[tuple[Target, Piece]],
    open_output: OpenOutput,
    stdout: TextIO,
    advance: Callable[[int], None],
) -> int:
    """Returns the number of rows."""
    rows = cut = 0

    def bodies(group: Iterable[tuple[Target, Piece]]) -> Iterator[Any]:
        nonlocal rows, cut
        for _, piece in group:
            if piece.rows:
                yield piece.body
                rows, cut = rows + piece.rows, cut + piece.cut
                advance(piece.rows)

    for (path, form), group in groupby(results, itemgetter(0)):
        with open_output(path) if path else nullcontext(stdout) as stream:
            form.write(bodies(group), stream)
    if cut:
        log.warning("Read only the start of %s. With --json, read says how much.", counted(cut, "text"))
    return rows
