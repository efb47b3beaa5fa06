"""The three forms in which `predict` writes: lines for people, JSON Lines, and tables."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from typer import style

from meant.cli.display import to_json
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.errors import UsageError
from meant.core.prediction import Prediction
from meant.core.progress import log
from meant.core.text import counted, printable

if TYPE_CHECKING:
    from meant.data.texts import Row, Texts
    from meant.runtime.model import Model

Writer = Callable[[Sequence["Row"], Sequence[Prediction]], None]

_WIDEST_INTENT = 32
_LONGEST_TEXT = 300


def choose_writer(
    model: "Model", rows: "Texts", stream: TextIO, output: Path | None, as_json: bool, ranks: int, early: bool
) -> Writer:
    """`ranks` is how many intents to show where a ranking is not always written."""
    suffix = Path(output.name.lower().removesuffix(".gz")).suffix if output else ""
    if suffix in (".xlsx", ".xls", ".parquet"):
        raise UsageError(f"predict does not write {suffix}. Name a .csv, .tsv or .jsonl file.")
    if suffix in (".csv", ".tsv") and not as_json:
        return _table_writer(model, rows.columns, stream, suffix, ranks, early)
    line: Callable[[Prediction], str] = lambda prediction: to_json(prediction.to_dict())  # noqa: E731
    if not (as_json or output):
        width = min(max(map(len, [OUT_OF_SCOPE, *model.intents])), _WIDEST_INTENT)
        coloured = stream.isatty() and not os.environ.get("NO_COLOR")
        line = partial(_line, width=width, ranks=ranks, paint=style if coloured else lambda text, **_: text)
    return lambda _rows, predictions: stream.writelines(line(prediction) + "\n" for prediction in predictions)


def _line(prediction: Prediction, width: int, ranks: int, paint: Callable[..., str]) -> str:
    name = " + ".join(prediction.intents or [prediction.intent or OUT_OF_SCOPE])
    line = paint(printable(name).ljust(width), fg="green" if prediction.intent else "yellow", bold=True)
    line += f"  {prediction.confidence:.2f}  {_marked(prediction, paint)}"
    notes = [f"{question}={value}" for question, value in (prediction.labels or {}).items()]
    if ranks > 1:
        notes += [f"{entry.intent} {entry.confidence:.2f}" for entry in prediction.ranking]
    if prediction.read is not None:
        notes.append(f"read {prediction.read:,} of {len(prediction.text):,} characters")
    if evidence := prediction.evidence:
        notes.append(f'evidence "{prediction.text[evidence.start : evidence.end][:_LONGEST_TEXT]}"')
    return line + (paint(printable(f"  ({', '.join(notes)})"), dim=True) if notes else "")


def _marked(prediction: Prediction, paint: Callable[..., str]) -> str:
    """Slots are marked as Rasa marks them: `[NYC](city: New York)`."""
    text, shown, position = prediction.text, [], 0
    for slot in prediction.slots:
        name = slot.name + (f"/{slot.role}" if slot.role else "")
        name += "" if slot.value == slot.text else f": {slot.value}"
        shown += [
            printable(text[position : slot.start]),
            paint(printable(f"[{slot.text}]({name})"), fg="cyan"),
        ]
        position = slot.end
    rest = text[position : position + _LONGEST_TEXT] + ("..." if len(text) > position + _LONGEST_TEXT else "")
    return "".join(shown) + printable(rest)


def _table_writer(
    model: "Model", columns: Sequence[str], stream: TextIO, suffix: str, ranks: int, early: bool
) -> Writer:
    from meant.data.cells import intent_cell
    from meant.data.output import TableWriter

    wanted = {
        "confidence": True,
        "ranking": ranks > 1,
        "slots": bool(model.summary.slots),
        "labels": bool(model.summary.questions),
        "read": early or model.predictor.always_early,
        "evidence": early or model.predictor.always_early,
    }
    members = [member for member, shown in wanted.items() if shown]
    table = TableWriter(
        stream, [*columns, *(_unused(name, columns) for name in ("intent", *members))], suffix
    )

    def cells(row: "Row", prediction: Prediction) -> list[Any]:
        result = prediction.to_dict()
        intent = intent_cell(prediction.intents or prediction.intent)
        return [*map(row.cells.get, columns), intent, *map(result.get, members)]

    def write(rows: Sequence["Row"], predictions: Sequence[Prediction]) -> None:
        if not wanted["read"] and (cut := sum(each.read is not None for each in predictions)):
            log.warning("Read only the start of %s. With --json, read says how much.", counted(cut, "text"))
        for row, prediction in zip(rows, predictions, strict=True):
            table.write(cells(row, prediction))

    return write


def _unused(name: str, columns: Sequence[str]) -> str:
    taken = {column.strip().lower() for column in columns}
    while name in taken:
        name = f"predicted_{name}"
    return name
