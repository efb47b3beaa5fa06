import pytest

import meant


@pytest.fixture(scope="session")
def traffic_file(bank_file):
    return bank_file.with_name("traffic.txt")


@pytest.fixture(scope="session")
def traffic(traffic_file):
    return traffic_file.read_text("utf-8").splitlines()


@pytest.fixture(scope="session")
def spelling_model(toy_rows):
    """A model with no encoder."""
    return meant.train(toy_rows, method="tfidf")
