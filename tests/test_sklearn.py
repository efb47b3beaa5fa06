import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import InputTags, estimator_checks

from meant.sklearn import IntentClassifier


@pytest.fixture(scope="module")
def frame(toy_rows):
    return pd.DataFrame(toy_rows)


def test_works_in_a_pipeline_under_cross_validation(frame):
    pipeline = make_pipeline(FunctionTransformer(lambda texts: texts.str.upper()), IntentClassifier())
    assert cross_val_score(pipeline, frame.text, frame.intent, cv=3, scoring="f1_macro").mean() > 0.6


def test_probabilities_follow_the_classes_and_survive_pickling(frame):
    fitted = clone(IntentClassifier(reject=0)).fit(frame[["text"]], frame.intent)
    probabilities = pickle.loads(pickle.dumps(fitted)).predict_proba(["play a tune", ""])
    assert fitted.classes_[probabilities[0].argmax()] == "music"
    assert probabilities.sum(axis=1) == pytest.approx([1, 1])


def test_labels_keep_their_type_and_null_has_a_label(frame):
    texts = ["play a tune", "sdkjfh"]
    numbered = IntentClassifier().fit(frame.text, np.arange(18) // 6)
    assert numbered.predict(texts).tolist() == [1, -1]
    assert IntentClassifier().fit(frame.text, frame.intent).predict(texts).tolist() == [
        "music",
        "out-of-scope",
    ]
    named = IntentClassifier(out_of_scope="weather").fit(frame.text, frame.intent)
    assert named.model_.intents == ["alarm", "music"]
    assert named.classes_[named.predict_proba(["will it rain today"]).argmax()] == "weather"


def test_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        IntentClassifier().predict(["hello"])


def quick(**parameters):
    return IntentClassifier(method="tfidf", **parameters)


@pytest.mark.parametrize(
    "classes",
    [
        [False, True],
        [3, 7],
        [-1, 1],
        [0.0, 2.0],
        np.uint64([1, 2]),
        ["7", "07"],
        [" a", "a"],
        ["é", "e\u0301"],
    ],
    ids=repr,
)
def test_predictions_have_the_type_of_the_labels(frame, classes):
    y = np.array(classes)[(frame.intent == "music").to_numpy(int)]
    fitted = quick().fit(frame.text, y)
    predicted = fitted.predict([*frame.text, "sdkjfh", ""]).tolist()
    assert predicted[: len(y)] == y.tolist()
    assert {type(label) for label in predicted} == {type(y.tolist()[0])}
    assert y.dtype == bool or predicted[-1] not in y
    assert accuracy_score(y, fitted.predict(frame.text)) == fitted.score(frame.text, y) == 1


@pytest.mark.parametrize("null", ["none", None])
def test_a_null_label_of_another_type_leaves_numbers_as_numbers(frame, null):
    texts, y = [*frame.text, "sdkjfh"], [*(np.arange(18) // 6).tolist(), null]
    for rows in (18, 19):
        fitted = quick(out_of_scope=null).fit(texts[:rows], y[:rows])
        assert fitted.predict(texts).tolist() == y
        assert fitted.score(texts, y) == 1
        assert fitted.predict_proba(texts).shape == (19, len(fitted.classes_))


@pytest.mark.parametrize(
    ("y", "words"), [(np.linspace(0, 1, 18), "continuous"), ([1, "a"] * 9, "one type"), (None, "y is None")]
)
def test_a_target_that_is_no_class_is_refused(frame, y, words):
    with pytest.raises(ValueError, match=words):
        quick().fit(frame.text, y)


def test_training_keywords_reach_the_model(frame):
    held_out = {"X_val": ["play a tune", "will it snow"], "y_val": ["music", "weather"]}
    assert quick(tag="v2").fit(frame.text, frame.intent, **held_out).model_.summary.tag == "v2"


CHECKS = """
estimator_cloneable estimator_repr no_attributes_set_in_init parameters_default_constructible
get_params_invariance set_params do_not_raise_errors_in_init_or_set_params mixin_order valid_tag_types
estimators_unfitted fit_score_takes_y estimators_overwrite_params estimators_fit_returns_self
dont_overwrite_parameters dict_unchanged estimators_pickle fit_idempotent fit_check_is_fitted
pipeline_consistency classifiers_classes classifiers_regression_target classifiers_one_label
supervised_y_2d requires_y_none classifier_data_not_an_array methods_subset_invariance
methods_sample_order_invariance
"""


class OnNumbers(IntentClassifier):
    """scikit-learn's checks make up rows of numbers. This spells each row as a text."""

    def fit(self, X, y):
        return super().fit(spelled(X), y)

    def predict(self, X):
        return super().predict(spelled(X))

    def predict_proba(self, X):
        return super().predict_proba(spelled(X))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags()
        return tags


def spelled(X):
    rows = (np.asarray(X, dtype=float) * 2).round().astype(int)
    return [" ".join(chr(0x4E00 + 64 * at + value % 64) for at, value in enumerate(row)) for row in rows]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "check",
    CHECKS.split(),
)
def test_scikit_learns_own_checks(check):
    getattr(estimator_checks, f"check_{check}")("IntentClassifier", OnNumbers(method="tfidf", reject=0))
