"""The README's headline figures."""

from benchmarks.tables import table
from benchmarks.tables.benchmarks import (
    MESSAGE_COLUMNS,
    SPEED_COLUMNS,
    ratio,
    robustness_rows,
    small_bot_rows,
    speed_cell,
    speeds,
)


def real_messages() -> str:
    return table(["Set", "Model", *MESSAGE_COLUMNS.values()], robustness_rows(MESSAGE_COLUMNS), 2)


def headline() -> str:
    ours, peer = (speeds().get(name, {}) for name in ("fast", "ST+LR"))
    rows = [
        ["banking77, 9,003 rows", title, speed_cell(ours, key), speed_cell(peer, key), ratio(ours, peer, key)]
        for key, (title, _) in SPEED_COLUMNS.items()
        if key != "train-10 seconds"
    ]
    return table(["Bot", "Figure", "`fast`", "ST+LR", "Ratio"], rows + small_bot_rows(), 2)
