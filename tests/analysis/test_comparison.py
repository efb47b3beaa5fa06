import os
import sys
from contextlib import chdir

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import meant
from meant.analysis.intervals import clearly_worse, macro_f1_interval, share_interval
from meant.analysis.recommendation import recommend
from meant.analysis.result import Result
from meant.analysis.splitting import split_examples
from meant.core.dataset import Dataset, Example
from meant.core.errors import DataError, UsageError
from meant.core.prediction import Prediction, Ranked
from meant.core.text import repeat_key
from tests.llm.fake import FakeServer


def pairs_of(right, texts=None):
    return [
        (Example(text, "ab"[row % 2]), Prediction(text, found, 0.9, [Ranked(found, 0.9)], []))
        for row, (text, is_right) in enumerate(zip(texts or map(str, range(len(right))), right, strict=True))
        for found in ["ab"[(row + (not is_right)) % 2]]
    ]


ROWS = st.builds(
    Example, st.text("aAb ", min_size=1, max_size=3).filter(str.strip), st.sampled_from(["x", "y", None])
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(ROWS, min_size=6), st.integers(0, 9))
def test_a_split_loses_no_row_and_no_intent_and_keeps_repeats_together(examples, seed):
    try:
        train, test = split_examples(examples, None, seed)
    except DataError:
        assume(False)
    assert len(train) + len(test) == len(examples)
    assert {repeat_key(each.text) for each in train}.isdisjoint(repeat_key(each.text) for each in test)
    assert Dataset(train).intents == Dataset(examples).intents
    assert set(split_examples(examples[::-1], None, seed)[1]) == set(test)


def test_given_and_marked_test_rows_are_used_and_their_texts_not_learned():
    rows = [Example("Hi ", "a"), Example("yo", "a"), Example("hey", "a", split="test")]
    assert split_examples(rows, [Example("hi", "a")], 0) == ([rows[1]], [Example("hi", "a")])
    assert split_examples(rows, None, 0) == (rows[:2], rows[2:])
    with pytest.raises(DataError, match="also a test text"):
        split_examples(rows[:2], rows[:2], 0)


def test_intervals_match_the_textbook_and_do_not_shrink_with_repeats():
    right = [True] * 80 + [False] * 20
    assert share_interval(0.8, pairs_of(right)) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    assert macro_f1_interval(0.8, pairs_of(right), 0) == pytest.approx((0.715, 0.87), abs=0.02)
    assert share_interval(0.8, pairs_of(right) * 5) == share_interval(0.8, pairs_of(right))
    assert macro_f1_interval(0.8, pairs_of(right) * 5, 0) == pytest.approx((0.715, 0.87), abs=0.02)
    assert macro_f1_interval(1, pairs_of([True] * 5), 0) is None
    best = np.ones(100, bool)
    assert [clearly_worse(np.arange(100) >= lost, best, pairs_of(right)) for lost in (0, 5, 6)] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("mistakes", "slot_f1", "choice", "reason"),
    [
        (1, None, "quick", "as fast"),
        (1, 0.9, "best", "cannot tell"),
        (4, None, "best", "cannot tell"),
        (30, None, "best", "chance"),
    ],
)
def test_speed_wins_only_where_it_costs_nothing(mistakes, slot_f1, choice, reason):
    results = [Result("best", slot_f1=slot_f1, texts_per_second=10), Result("quick", texts_per_second=90)]
    answers = {"best": pairs_of([True] * 200), "quick": pairs_of(np.arange(200) >= mistakes)}
    chosen, why = recommend(results, answers, closed=True)
    assert (chosen, reason in why) == (choice, True)


@pytest.mark.parametrize(("mistakes", "choice"), [(2, "with slots"), (12, "best")])
def test_slots_are_given_up_only_for_a_clear_gain(mistakes, choice):
    results = [Result("best", texts_per_second=10), Result("with slots", slot_f1=0.9, texts_per_second=9)]
    answers = {"best": pairs_of([True] * 40), "with slots": pairs_of(np.arange(40) >= mistakes)}
    assert recommend(results, answers, closed=True)[0] == choice


def test_one_failure_loses_nothing_else(bank_file, bank_test_file, tmp_path):
    broken = f"embedding:encoder={tmp_path}"
    comparison = meant.compare(bank_file, test=bank_test_file, methods=[broken, "tfidf"])
    finished, failed = comparison.results
    assert (comparison.choice, failed.method, failed.accuracy) == ("tfidf", broken, None)
    assert str(tmp_path) in failed.error
    alone = meant.evaluate(meant.train(bank_file, method="tfidf"), bank_test_file)
    assert (finished.accuracy, finished.out_of_scope_recall) == (alone.accuracy, alone.out_of_scope.recall)


def test_shots_limits_the_examples_that_a_method_sees(toy_rows, tmp_path):
    comparison = meant.compare(
        toy_rows, methods="tfidf,tfidf:shots=2,fast:shots=0", report=tmp_path / "all.html"
    )
    seen = {model["name"]: model["examples"] for model in comparison.models}
    assert seen == {"tfidf": 15, "tfidf:shots=2": 6, "fast:shots=0": 0}


def test_mistakes_in_asking_stop_it_before_training(bank_file, tmp_path):
    for methods in ("tfidf,fats", "tfidf:colour=red", "tfidf:shots=few", " ,"):
        with pytest.raises(UsageError):
            meant.compare(bank_file, methods=methods)
    copy = tmp_path / "bank.yml"
    copy.write_bytes(bank_file.read_bytes())
    with pytest.raises(UsageError, match="also an input"):
        meant.compare([copy], report=copy)


def test_the_command_shows_a_table_and_a_choice(run, bank_file):
    shown = run("compare", bank_file).stdout
    assert all(each in shown for each in ("fast", "tfidf", "embedding", "Macro F1", "Size", "Choose "))


@pytest.fixture(scope="module")
def tracked(toy_rows, tmp_path_factory):
    """A store that a comparison was logged to, from a folder that holds a project of the user's."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("pyproject.toml", "uv.lock"):
        (folder / name).write_text("# private")
    store, before = f"sqlite:///{folder}/store/mlflow.db", dict(os.environ)
    with chdir(folder), FakeServer() as server:
        comparison = meant.compare(
            toy_rows, methods="finetune:epochs=2,llm", mlflow=store, endpoint=server.url
        )
    left = (os.environ.keys() - before.keys()) & {"MLFLOW_ALLOW_FILE_STORE", "MLFLOW_UV_AUTO_DETECT"}
    return folder, store, comparison, left


def test_mlflow_gets_runs_curves_and_a_model_that_loads(tracked, monkeypatch, request):
    import mlflow
    import pandas

    _, store, comparison, _ = tracked
    mlflow.set_tracking_uri(store)
    request.addfinalizer(lambda: mlflow.set_tracking_uri(None))
    monkeypatch.setattr(sys, "path", sys.path.copy())  # loading puts the logged source on it
    runs = {
        run.info.run_name: run for run in mlflow.search_runs(experiment_names=["meant"], output_format="list")
    }
    assert {name: run.data.metrics["accuracy"] for name, run in runs.items()} == {
        result.method: result.accuracy for result in comparison.results
    }
    run = runs["finetune:epochs=2"]
    assert run.data.params["epochs"] == "2"
    curve = next(name for name in run.data.metrics if name.startswith("training/"))
    assert [each.step for each in mlflow.MlflowClient().get_metric_history(run.info.run_id, curve)] == [1, 2]
    model = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model")
    for texts in (["play some jazz"], pandas.DataFrame({"id": [1], "text": ["play some jazz"]})):
        assert model.predict(texts)[0]["ranking"][0]["intent"] == "music"


def test_mlflow_gets_no_example_no_pickle_and_no_file_of_the_users(tracked, toy_rows):
    folder, _, _, variables_left = tracked
    assert {path.name for path in folder.iterdir()} == {"pyproject.toml", "uv.lock", "store"}
    stored = [path for path in (folder / "store").rglob("*") if path.is_file()]
    word_tables = [path for path in stored if path.suffix == ".toml" and "/meant/values/" in path.as_posix()]
    assert [path for path in stored if path.suffix in (".pkl", ".lock", ".toml")] == word_tables
    manifests = [path.read_text() for path in stored if path.name == "meant.json"]
    assert len(manifests) == 1
    assert not [row for row in toy_rows if row["text"] in manifests[0]]
    assert not variables_left
