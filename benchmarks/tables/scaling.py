"""The tables of docs/guides/scaling.md."""

from benchmarks.common import recorded
from benchmarks.tables import table

_FORMATS = {"csv": "CSV", "jsonl": "JSON Lines", "parquet": "Parquet"}


def _runs(name: str) -> list[tuple[int, dict[str, float]]]:
    """Each size at which `name` is recorded, with its figures."""
    runs = ((*run.split(", "), figures) for run, figures in recorded("streaming").items())
    return sorted((int(size.split()[0]), figures) for kind, size, figures in runs if kind == name)


def streaming() -> str:
    rows = [
        [shown, f"{count:,}", f"{each['seconds']:.1f}", f"{each['rows a second']:,}", each["peak MB"]]
        for name, shown in _FORMATS.items()
        for count, each in _runs(name)
    ]
    return table(["Format", "Rows", "Seconds", "Rows a second", "Peak MB"], rows)


def ray_overhead() -> str:
    rows = [
        [
            name,
            f"{count:,}",
            *(f"{each[key]:.1f}" for key in ("start-up seconds", "seconds", "microseconds a row")),
        ]
        for name in ("one process", "local Ray")
        for count, each in _runs(name)
    ]
    return table(["Run", "Rows", "Start-up, s", "In all, s", "Each row, µs"], rows)
