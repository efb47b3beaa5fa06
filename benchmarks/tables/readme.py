"""The README's headline figures."""

from benchmarks.tables import table
from benchmarks.tables.benchmarks import SPEED_COLUMNS, lead_over, speeds


def headline() -> str:
    rows = (
        [title, show(speeds()["fast"][key]), show(speeds()["ST+LR"][key]), lead_over("ST+LR", key)]
        for key, (title, show) in SPEED_COLUMNS.items()
    )
    return table(["banking77", "meant", "ST+LR", "Lead"], rows)
