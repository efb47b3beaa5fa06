import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import meant
from meant.analysis.comparison import Result, _choose
from meant.analysis.intervals import clearly_worse, macro_f1_interval, share_interval
from meant.analysis.splitting import split_examples
from meant.core.dataset import Dataset, Example
from meant.core.errors import DataError, UsageError
from meant.core.prediction import Prediction, Ranked
from meant.core.text import repeat_key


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
    chosen, why = _choose(results, answers, closed=True)
    assert (chosen, reason in why) == (choice, True)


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


READ_BACK = """
import json, mlflow, pandas
run = mlflow.search_runs(experiment_names=["meant"], output_format="list")[0]
model = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model")
curves = [name for name in run.data.metrics if name.startswith("training/")]
print(json.dumps({
    "accuracy": run.data.metrics["accuracy"],
    "epochs": run.data.params["epochs"],
    "steps": [each.step for each in mlflow.MlflowClient().get_metric_history(run.info.run_id, curves[0])],
    "intents": [model.predict(each)[0]["ranking"][0]["intent"]
                for each in (["play some jazz"], pandas.DataFrame({"id": [1], "text": ["play some jazz"]}))],
}))
"""


def test_mlflow_gets_runs_curves_and_a_model_that_loads(run, toy_rows, tmp_path):
    data, store = tmp_path / "toy.jsonl", f"sqlite:///{tmp_path}/store/mlflow.db"
    data.write_text("\n".join(map(json.dumps, toy_rows)))
    done = run("compare", data, "--methods", "finetune:epochs=2", "--mlflow", store, "--json", cwd=tmp_path)
    (result,) = json.loads(done.stdout)["results"]
    env = os.environ | {"MLFLOW_TRACKING_URI": store, "MLFLOW_DISABLE_TELEMETRY": "true"}
    read = subprocess.run([sys.executable, "-c", READ_BACK], env=env, capture_output=True, text=True)
    assert read.returncode == 0, done.stderr + read.stderr
    assert json.loads(read.stdout) == {
        "accuracy": result["accuracy"],
        "epochs": "2",
        "steps": [1, 2],
        "intents": ["music", "music"],
    }
    assert {path.name for path in tmp_path.iterdir()} == {"toy.jsonl", "store"}
    assert not [*tmp_path.rglob("*.pkl")]
