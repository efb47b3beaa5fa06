"""One run of bulk prediction, from checking its inputs and output to the last row written."""

import os
import stat
import sys
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from meant.bulk import folders, pipeline
from meant.bulk.formats.base import Columns, OutputFormat
from meant.bulk.formats.json_lines import JsonLines
from meant.bulk.formats.table import Table
from meant.bulk.options import PredictOptions
from meant.core.errors import UsageError, require_extra
from meant.core.progress import log, progress
from meant.core.text import counted
from meant.data.files import suffix_of
from meant.data.output import check_writable, is_special, replacing
from meant.data.texts import Texts
from meant.runtime.costly import CostlyPredictor
from meant.runtime.fallback import Predict, models_in
from meant.runtime.model import Model

_CALLS_A_WORKER = 4


@dataclass(frozen=True)
class Job:
    model: Model
    source: str | list[str]
    """A file, a folder or `-`, or else the texts themselves."""
    output: Path | None
    """None is standard output."""
    options: PredictOptions
    as_json: bool = False
    """Writes JSON Lines of the predictions alone, whatever the output's name."""
    text_column: str | None = None
    ray: str | None = None
    printed_as: OutputFormat = JsonLines()  # noqa: RUF009 (it is frozen)
    """The format of standard output."""

    def run(self) -> int:
        """Returns the number of predictions written."""
        reader = self._checked_reader()
        with ExitStack() as stack:
            advance = stack.enter_context(progress("Predicting", None)) if self.output else _no_bar
            predict: Predict = partial(self.options.predict, self.model)
            open_output: pipeline.OpenOutput = replacing
            if self.output and self._is_resumable(self.output):
                from meant.bulk.resume import resuming, spooling

                predict = stack.enter_context(resuming(self.output, self.model, self.options, advance))
                open_output, advance = spooling, _no_bar
            if self.output and self._folder:
                open_output = stack.enter_context(folders.drafting(self.output))
            stack.enter_context(pipeline.collecting_seldom())
            work, stdout = partial(pipeline.predict_batch, self.model, predict), sys.stdout
            if self.ray is None:
                results = (work(batch) for batch in reader.read())
            else:
                from meant.bulk.cluster import connected

                stack.enter_context(connected(self.ray))
                from meant.bulk.distributed import distributed_map

                results = distributed_map(work, reader.read)
            done = pipeline.write(stack.enter_context(closing(results)), open_output, stdout, advance)
        if self.output:
            log.info("Wrote %s to %s.", counted(done, "prediction"), self.output)
        return done

    @property
    def _folder(self) -> Path | None:
        source = self.source
        return Path(source) if isinstance(source, str) and source != "-" and Path(source).is_dir() else None

    def _is_resumable(self, output: Path) -> bool:
        is_costly = any(isinstance(each.predictor, CostlyPredictor) for each in models_in(self.model))
        return is_costly and self.ray is None and (self._folder is not None or not is_special(output))

    def _checked_reader(self) -> pipeline.BatchReader:
        """Refuses all that it can before anything is started or paid for."""
        name, texts = (self.source, None) if isinstance(self.source, str) else ("", self.source)
        if texts is None and not name:
            raise UsageError("The input's name is empty. Name a file or a folder.")
        columns = Columns.of(self.model, self.options.request(self.model), (self.options.top or 1) > 1)
        if self.ray is not None:
            self._check_ray(name or "-")
        outputs = {name: self.output}
        if name and self._folder:
            outputs = folders.outputs_of(self._folder, self.output, self.as_json)
        elif self.output:
            check_writable(self.output, [name] if name else [])
        elif name:
            _refuse_reading_stdout(name)
        # Slow answers go a few at a time, so that a failure takes few with it.
        pace = self.model.predictor.pace if isinstance(self.model.predictor, CostlyPredictor) else None
        reader = pipeline.BatchReader(
            outputs,
            partial(_choose_format, columns, self.as_json, self.printed_as),
            self.text_column,
            texts,
            most_rows=pace and _CALLS_A_WORKER * pace.texts * pace.workers,
        )
        if self._folder or self.ray is not None:
            reader.check(quietly=self.ray is None)
        return reader

    def _check_ray(self, name: str) -> None:
        if name == "-" or (is_special(Path(name)) and not self._folder):
            raise UsageError(
                "--ray reads a file or folder, named by --input. Its address is HOST:PORT or auto."
            )
        require_extra("ray", "--ray")
        if any(each.predictor.remote for each in models_in(self.model)):
            raise UsageError(
                "An llm model waits on its endpoint, and --ray would only hand its examples to the cluster. "
                "Leave --ray out: the model's concurrency setting makes requests side by side."
            )


def _choose_format(
    columns: Columns, as_json: bool, printed_as: OutputFormat, source: str, rows: Texts, output: Path | None
) -> OutputFormat:
    if output is None:
        return printed_as
    suffix = suffix_of(output)
    if suffix in (".xlsx", ".xls"):
        raise UsageError(f"predict does not write {suffix}. Name a .csv, .tsv or .jsonl file.")
    if suffix == ".parquet":
        from meant.bulk.formats.parquet import Parquet

        if as_json:
            raise UsageError(f"--json asks for JSON Lines, and {output} names Parquet. Drop one of them.")
        return Parquet.extending(source, columns)
    if suffix in (".csv", ".tsv") and not as_json:
        return Table(rows.columns, columns, suffix)
    return JsonLines(keeps_columns=not as_json)


def _refuse_reading_stdout(source: str) -> None:
    """`predict -i FILE >> FILE` would read its own answers without end."""
    is_same = False
    with suppress(OSError, ValueError):  # a missing input is reported when it is opened
        printed = os.fstat(sys.stdout.fileno())
        read = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
        is_same = stat.S_ISREG(printed.st_mode) and os.path.samestat(printed, read)
    if is_same:
        name = "standard input" if source == "-" else source
        raise UsageError(f"Standard output goes to {name}, which is also an input. Name another output.")


def _no_bar(_rows: int) -> None:
    pass
