import pytest

import meant
from benchmarks.simulation import orders

SMALL = {"widths": 2, "filters": 16, "epochs": 12, "learning_rate": 0.01, "dropout": 0.1}


@pytest.fixture(scope="session")
def shop():
    """Three questions, and an intent that follows the colour."""
    rows = [row | {"intent": row["labels"]["colour"]} for row in orders(300, seed=0)]
    return meant.train(rows, method="jumper", settings=SMALL)


@pytest.fixture(scope="session")
def questions_only():
    return meant.train(orders(300, seed=0), method="jumper", settings=SMALL)
