"""The tables of docs/how-it-works/best.md."""

from benchmarks.common import recorded
from benchmarks.papers import Run
from benchmarks.tables import percent, table
from benchmarks.tables.benchmarks import SETS
from benchmarks.tables.papers import ours
from meant.neural.settings import LARGER


def intents() -> str:
    def row(key: str, name: str, published: str) -> list[str]:
        data = key.removesuffix("/train").replace("/", ":")
        small, default = ours(Run("best", data)), ours(Run("best", data, encoder=LARGER))
        accuracies = [percent(run["accuracy"]) for run in (recorded("accuracy")[f"{key} fast"], small)]
        if not default:
            return [name, published, *accuracies, "not run", ""]
        return [
            name,
            published,
            *accuracies,
            percent(default["accuracy"]),
            f"{default['core_seconds'] / 60:.0f}",
        ]

    header = ["`fast`", "`best`, small encoder", "`best`", "Its core-minutes"]
    return table(["Intent accuracy", "Highest published", *header], (row(key, *SETS[key]) for key in SETS), 2)
