import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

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
