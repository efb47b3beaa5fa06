import pytest

import meant
from meant.analysis.overlap import trained_on
from meant.data import read


@pytest.fixture(scope="module")
def spelling(bank_file):
    return meant.train(bank_file, method="tfidf")


@pytest.mark.parametrize("name", ["bank", "spelling"])
def test_tells_training_rows_from_others(name, request, bank_file, bank_test_file, caplog):
    model = request.getfixturevalue(name)
    assert meant.evaluate(model, bank_test_file).trained_on == 0
    assert "trained on" not in caplog.text
    result = meant.evaluate(model, bank_file)
    assert result.trained_on == result.examples
    assert "was trained on all of these" in caplog.text


def test_tells_row_by_row(bank, bank_file, bank_test_file):
    seen, unseen = ([each.text for each in read(path).examples[:30]] for path in (bank_file, bank_test_file))
    assert trained_on(bank, [*unseen, *seen, ""]).tolist() == [False] * 30 + [True] * 30 + [False]


def test_a_model_that_cannot_tell_says_nothing(toy_rows, caplog):
    assert meant.evaluate(meant.train(toy_rows, method="embedding"), toy_rows).trained_on is None
    assert "trained on" not in caplog.text
