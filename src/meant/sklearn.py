"""The same model as a scikit-learn estimator."""

import operator
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from meant.api.training import train
from meant.core.dataset import OUT_OF_SCOPE, Example
from meant.core.errors import DataError, UsageError
from meant.data.cells import is_missing


class IntentClassifier(ClassifierMixin, BaseEstimator):
    """Classifies texts. The parameters are those of `meant.train`, and `model_` is the trained Model.

    `out_of_scope` is the label that stands for null, in `y` and in predictions. scikit-learn's metrics take
    no None among labels, so by default it is "out-of-scope" for text labels and -1 for numbers. Booleans
    leave no room for one, so by default every text then gets an answer.
    """

    def __init__(
        self,
        method: str = "fast",
        encoder: str | None = None,
        reject: float | None = None,
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        out_of_scope: Any = "auto",
        tag: str | None = None,
        precision: float | None = None,
    ) -> None:
        self.method = method
        self.encoder = encoder
        self.reject = reject
        self.seed = seed
        self.settings = settings
        self.out_of_scope = out_of_scope
        self.tag = tag
        self.precision = precision

    def fit(self, X: Any, y: Any, *, X_val: Any = None, y_val: Any = None, unlabelled: Any = None) -> Self:
        """`X_val` and `y_val` are what `meant.train` calls `dev`. A missing label is out of scope."""
        labels = _labels(X, y)
        self._learn_classes([label for label in labels if not is_missing(label)])
        always_answers = self.classes_.dtype == bool and self.out_of_scope == "auto"
        if always_answers and self.reject:
            raise UsageError("The labels are True and False, so reject needs a label in out_of_scope.")
        self.model_ = train(
            self._examples(X, labels),
            method=self.method,
            encoder=self.encoder,
            reject=0 if always_answers else self.reject,
            dev=None if X_val is None else self._examples(X_val, _labels(X_val, y_val)),
            seed=self.seed,
            settings=self.settings,
            unlabelled=None if unlabelled is None else _texts(unlabelled),
            tag=self.tag,
            precision=self.precision,
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Labels of the type that `y` had. A rejection whose label has another makes the dtype object."""
        check_is_fitted(self)
        columns = self._columns()
        chosen = [columns.get(each.intent, -1) for each in self.model_.predict_many(_texts(X), top=1)]
        if self.classes_.dtype == bool and self.out_of_scope == "auto":
            return self.classes_[np.maximum(chosen, 0).astype(int)]  # a blank text or a refusal has none
        return (_appended(self.classes_, self.null_label_) if -1 in chosen else self.classes_)[chosen]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. Unlike scikit-learn's own, it takes an `out_of_scope` of any type, and missing labels."""
        predicted = self.predict(X).tolist()
        expected = [self.null_label_ if is_missing(label) else label for label in _labels(X, y)]
        return float(np.average(list(map(operator.eq, predicted, expected)), weights=sample_weight))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows sum to 1. If out of scope is one of `classes_`, it has what the intents leave over."""
        check_is_fitted(self)
        predictions = self.model_.predict_many(_texts(X), top=len(self.classes_))
        columns = self._columns()
        is_null = [label == self.null_label_ for label in self.classes_.tolist()]
        probabilities = np.zeros((len(predictions), len(self.classes_)))
        for row, prediction in zip(probabilities, predictions, strict=True):
            for entry in prediction.ranking:
                row[columns[entry.intent]] += entry.confidence
            if prediction.intent is None:
                row *= prediction.confidence
            row[is_null] += max(1 - row.sum(), 0)
        probabilities += 1e-9  # blank text ranks nothing
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def _columns(self) -> dict[str | None, int]:
        return {str(label): column for column, label in enumerate(self.classes_.tolist())}

    def _learn_classes(self, labels: list[Any]) -> None:
        is_auto = self.out_of_scope == "auto"
        intents = [label for label in labels if is_auto or label != self.out_of_scope]
        if len({isinstance(label, str) for label in intents}) > 1:
            raise DataError("y mixes strings and numbers. Give labels of one type.")
        self.classes_ = np.unique(intents)
        check_classification_targets(intents)
        self.null_label_ = self.out_of_scope
        if is_auto:
            is_number = self.classes_.dtype.kind in "biuf"
            self.null_label_ = min(0, int(self.classes_.min(initial=0))) - 1 if is_number else OUT_OF_SCOPE
        elif len(intents) < len(labels):
            classes = _appended(self.classes_, self.null_label_)
            self.classes_ = classes if classes.dtype == object else np.sort(classes)

    def _examples(self, X: Any, labels: list[Any]) -> list[Example]:
        """A label that training did not have is out of scope too."""
        names = {label: str(label) for label in self.classes_.tolist() if label != self.null_label_}
        return [
            Example(text, None if is_missing(label) else names.get(label))
            for text, label in zip(_texts(X), labels, strict=True)
        ]


def _appended(classes: np.ndarray, label: Any) -> np.ndarray:
    """NumPy would turn numbers into strings beside a string, and booleans into numbers."""
    kinds = {classes.dtype.kind, np.asarray(label).dtype.kind}
    is_alike = len(kinds) == 1 or (kinds <= set("iuf") and float(label).is_integer())
    return np.array([*classes.tolist(), label], dtype=None if is_alike else object)


def _labels(X: Any, y: Any) -> list[Any]:
    if y is None:
        raise DataError("IntentClassifier requires y to be passed, but the target y is None.")
    check_consistent_length(X, y)
    return list(column_or_1d(np.asarray(y, dtype=object), warn=True))


def _texts(X: Any) -> list[str]:
    texts = np.asarray(X, dtype=object)
    if texts.ndim == 0 or texts.size != len(texts):
        raise DataError(f"X has the shape {texts.shape}. Give one column of texts.")
    return ["" if is_missing(text) else text for text in texts.ravel()]
